"""TEI: an edition's reading text in, and the same file out with its words and cuts marked."""
