"""Measures a method against gold, and the one-segmentation-per-document effect."""
