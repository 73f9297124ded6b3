"""The ways in which a form can be cut, and a document with a probability on each."""
