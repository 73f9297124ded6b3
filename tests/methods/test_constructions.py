import numpy as np
import pytest

from duckseg.candidates.affixes import affixes_for
from duckseg.candidates.vocabulary import Batch, Vocabulary
from duckseg.methods.best.constructions import Construction, constructions
from duckseg.text.document import cuts_of


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        ("לכתוב", Construction.INFINITIVE),
        ("ו|לתת", Construction.INFINITIVE),
        ("להחזיר|ו", Construction.INFINITIVE | Construction.OTHER_SUFFIX),
        ("ש|לפני", Construction.FROZEN_EXPRESSION),
        ("ב|תוך", Construction.FROZEN_EXPRESSION),
        ("של|נו", Construction.SUFFIXED_PREPOSITION),
        ("ל|בית|ם", Construction.OTHER_SUFFIX),
        *((reading, 0) for reading in ("לימודים", "לאומית", "לא", "ל|ילד", "ה|בית", "2024")),
    ],
)
def test_a_reading_shows_its_constructions(reading, expected):
    vocabulary = Vocabulary([reading.replace("|", "")], affixes_for())
    choice = vocabulary.patterns[0].cuts.index(cuts_of(reading.split("|")))
    assert constructions(Batch(vocabulary, np.array([0])), np.array([choice])).tolist() == [expected]
