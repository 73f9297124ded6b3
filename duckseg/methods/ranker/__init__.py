"""The ranker: a small network that reads the text once and gives each candidate a prior."""

from duckseg.methods.ranker.lost_spaces import two_word_readings
from duckseg.methods.ranker.scoring import prior

__all__ = ["prior", "two_word_readings"]
