"""Whole documents and projects: importing, listing, exporting, deleting, rebuilding and backing up."""
