"""The sentences that a model reads within."""

import numpy as np

from duckseg.text.document import Break
from duckseg.util.arrays import Ints, Mask

STOPS = (".", "?", "!")


def sentence_openings(breaks: Ints, is_stop: Mask) -> Mask:
    """Files of tokens often mark no sentences, so one of `STOPS` ends one whatever the breaks say."""
    return (breaks >= Break.SENTENCE) | np.roll(is_stop, 1)
