"""A release: its contents, splits and statement, the job that makes it, and its stored archive."""
