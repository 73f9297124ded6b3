"""Wiki pages, and the partial labels that their links give."""
