"""`best`, in two stages, so that a decision never waits for the heavy one.

`prior` reads the text alone, and the store keeps its result. `Blend` adds what changes as people work.
"""

from webapp.engine.ranker.blend import Blend, Signals, shipped_blend
from webapp.engine.ranker.lost_spaces import two_word_readings
from webapp.engine.ranker.method import best
from webapp.engine.ranker.model import model_version
from webapp.engine.ranker.refitting import Refit, refit
from webapp.engine.ranker.scoring import prior

__all__ = [
    "Blend",
    "Refit",
    "Signals",
    "best",
    "model_version",
    "prior",
    "refit",
    "shipped_blend",
    "two_word_readings",
]
