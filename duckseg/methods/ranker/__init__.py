"""`best`, in two stages, so that a decision never waits for the heavy one.

`prior` reads the text alone, and the store keeps its result. `Blend` adds what changes as people work.
"""

from duckseg.methods.ranker.blend import Blend, Signals
from duckseg.methods.ranker.lost_spaces import two_word_readings
from duckseg.methods.ranker.method import best
from duckseg.methods.ranker.refitting import Refit, refit
from duckseg.methods.ranker.scoring import prior

__all__ = [
    "Blend",
    "Refit",
    "Signals",
    "best",
    "prior",
    "refit",
    "two_word_readings",
]
