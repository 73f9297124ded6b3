"""What the lexicons and the treebanks know of a candidate. It is shown to people, and no method uses it."""
