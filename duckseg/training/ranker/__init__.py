"""Rebuilds the shipped model. Scoring never imports this package."""
