"""Hebrew word segmentation."""
