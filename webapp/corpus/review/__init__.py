"""An annotator's work: what is shown, what can be done and undone, and the queue's order."""
