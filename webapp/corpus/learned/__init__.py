"""What the log adds up to: the gold, and the prefix weights."""
