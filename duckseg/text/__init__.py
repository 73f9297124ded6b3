"""Documents, their tokens, and the forms of words."""
