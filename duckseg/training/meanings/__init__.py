"""Builds the table of meanings from the lexicons and the gold."""
