"""The database, and what all else stands on: a project's settings, its log and its jobs."""
