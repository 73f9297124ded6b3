"""What follows from the documents' text: their tokens, their forms and the counts of those."""
