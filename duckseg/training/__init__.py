"""Builds a model from gold and raw text."""
