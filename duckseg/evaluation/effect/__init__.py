"""One segmentation per document: how often it holds, and what each context is worth."""
