"""A whole project as one file, and that file as a project of another data folder."""
