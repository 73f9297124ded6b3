"""Loads the encoder when it is first asked something, so that no other method pays for PyTorch."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache, cached

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.methods.thorough import installation
from duckseg.methods.thorough.adapter import Adapter
from duckseg.methods.thorough.blend import Ask
from duckseg.methods.thorough.passages import Passage
from duckseg.util.arrays import Floats

_REMEMBERED_PASSAGES = 50_000


@cached(LRUCache(1), key=lambda adapter: (installation.home(), adapter.version), lock=threading.Lock())
def load(adapter: Adapter) -> Ask:
    """The encoder on this machine, with the adapter. It takes some seconds, once."""
    installation.require()
    folder = installation.home()
    if installation.wrong_files(folder):
        raise UserError(
            Message(
                "The encoder in {folder} is damaged, or is another one. Run `duck encoder` again.",
                folder=folder,
            )
        )
    try:
        from duckseg.methods.thorough.network import Encoder
    except (ImportError, OSError) as error:
        raise UserError(
            Message(
                "The encoder's packages do not load: {error}. Install duckseg[encoder] again.", error=error
            )
        ) from error
    return _remembering(Encoder.trained(folder, adapter).log_probabilities)


def _remembering(ask: Ask) -> Ask:
    """Protocols and forms repeat whole sentences, and `evaluate` reads its text twice."""
    remembered: LRUCache[int, Floats] = LRUCache(_REMEMBERED_PASSAGES)
    lock = threading.Lock()

    def answers(passages: Sequence[Passage]) -> Floats:
        keys = [passage.key() for passage in passages]
        with lock:
            found = {key: remembered[key] for key in keys if key in remembered}
            new = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in found}
            bounds = np.cumsum([passage.size for passage in new.values()], dtype=np.int64)
            found.update(zip(new, np.split(ask(list(new.values())), bounds), strict=False))
            remembered.update(found)
        return np.concatenate([np.zeros(0, np.float32), *(found[key] for key in keys)])

    return answers
