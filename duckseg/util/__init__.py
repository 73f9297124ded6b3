"""Array, hashing, cache and thread helpers that know nothing of Hebrew."""
