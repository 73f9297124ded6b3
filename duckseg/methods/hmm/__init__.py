"""A hidden Markov model over the sentence, alone or with DUCK."""
