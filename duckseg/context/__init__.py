"""The text around a token: the levels of context, and the witnesses found at each."""
