"""Learning from a project's gold, quickly and with no PyTorch: weights, affixes and error rates."""
