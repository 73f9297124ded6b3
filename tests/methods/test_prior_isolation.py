import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods import ranker
from duckseg.model import shipped_model
from duckseg.text.document import Document
from tests.support.store import ONION, SHADE


def test_a_documents_prior_depends_on_no_other_document():
    onion, shade = Document("onion", ONION), Document("shade", SHADE)
    alone = ranker.prior(shipped_model().rankers["modern"], Corpus([onion]))
    assert np.allclose(
        ranker.prior(shipped_model().rankers["modern"], Corpus([shade, onion]))[-len(alone) :],
        alone,
        atol=1e-3,
    )
