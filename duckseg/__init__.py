"""Hebrew word segmentation.

>>> import duckseg
>>> [token.pieces for token in duckseg.segment("ישבנו בבית הספר").tokens]
[('ישבנו',), ('ב', 'בית'), ('ה', 'ספר')]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckseg.errors import UserError
    from duckseg.model import Model
    from duckseg.segmentation import Candidate, Segmentation, Sentence, Token
    from duckseg.segmenter import Segmenter, load, segment
    from duckseg.text.document import Document

__all__ = [
    "Candidate",
    "Document",
    "Model",
    "Segmentation",
    "Segmenter",
    "Sentence",
    "Token",
    "UserError",
    "load",
    "segment",
]
# Each is imported when first used, so that `import duckseg` and `duck --help` do not wait for NumPy.
_MODULES = {
    "errors": ("UserError",),
    "model": ("Model",),
    "segmentation": ("Candidate", "Segmentation", "Sentence", "Token"),
    "segmenter": ("Segmenter", "load", "segment"),
    "text.document": ("Document",),
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for valid.

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = found = getattr(import_module(f"duckseg.{module}"), name)
                return found
        raise AttributeError(f"module 'duckseg' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
