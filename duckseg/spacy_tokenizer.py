"""DUCK as a spaCy tokenizer. Each piece is a token, as in a treebank. It needs the extra duckseg[spacy]."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
from more_itertools import chunked
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from duckseg.context.levels import Levels
from duckseg.model import Model
from duckseg.segmentation import Segmentation
from duckseg.segmenter import Segmenter, load

NAME = "duckseg.Tokenizer.v1"
"""In spaCy's registry of tokenizers. The package's entry point has the same name."""
_Saved = tuple[bytes, str, Levels, bool, str]


class Tokenizer:
    """Makes a `Doc` whose text is exactly the input, with sentence starts set."""

    def __init__(self, vocab: Vocab, segmenter: Segmenter | None = None, **options: Any) -> None:
        """Without a segmenter, it gives the options to `duckseg.load` when it first needs one."""
        self.vocab, self._given, self._options = vocab, segmenter, options

    @cached_property
    def segmenter(self) -> Segmenter:
        # Late, since a saved pipeline brings its own model, and its config may name a file that is gone.
        return self._given or load(**self._options)

    def __call__(self, text: str) -> Doc:
        return self._doc(self.segmenter.segment(text))

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Segments each batch as one corpus. `nlp.pipe` does not call this, but takes what it yields."""
        if batch_size < 1:
            raise ValueError("batch_size must be at least 1.")
        for batch in chunked(texts, batch_size):
            yield from map(self._doc, self.segmenter.segment_all(batch))

    def _doc(self, segmentation: Segmentation) -> Doc:
        text = segmentation.text
        spans = [
            span
            for token in segmentation.tokens
            for span in pairwise((token.start, *(token.start + cut for cut in token.cuts), token.end))
        ]
        # Whitespace at the very start belongs to the first sentence.
        openings = {0, *(sentence.start for sentence in segmentation.sentences[1:])}
        words: list[str] = []
        spaces: list[bool] = []
        starts: list[bool | int | None] = []
        for start, end, has_space in _with_gaps(text, spans):
            words.append(text[start:end])
            spaces.append(has_space)
            starts.append(start in openings)
        return Doc(self.vocab, words, spaces, sent_starts=starts)

    def to_bytes(self, **_: object) -> bytes:
        """The options and the whole model, so that a saved pipeline cuts the same anywhere."""
        own = self.segmenter
        return msgspec.msgpack.encode(
            (own.model.to_bytes(), own.method, own.levels, own.unknown_words, own.variety)
        )

    def from_bytes(self, data: bytes, **_: object) -> "Tokenizer":
        content, method, levels, unknown_words, variety = msgspec.msgpack.decode(data, type=_Saved)
        model = Model.load(io.BytesIO(content), "The pipeline's tokenizer")
        self.segmenter = Segmenter(model, method, levels, unknown_words, variety)
        return self

    def to_disk(self, path: str | Path, **_: object) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: object) -> "Tokenizer":
        return self.from_bytes(Path(path).read_bytes())

    def __reduce__(self) -> tuple[type["Tokenizer"], tuple[Vocab, Segmenter]]:
        return Tokenizer, (self.vocab, self.segmenter)


def _with_gaps(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int, bool]]:
    """spaCy keeps one space after a token as a flag, and anything more between tokens as a token."""
    at = 0
    for start, end in spans:
        if at < start:
            yield at, start, False
        has_space = text.startswith(" ", end)
        yield start, end, has_space
        at = end + has_space
    if at < len(text):
        yield at, len(text), False


def add_to(nlp: Language, segmenter: Segmenter | None = None) -> Language:
    """Makes DUCK the pipeline's tokenizer, in its config too, so that `spacy.load` restores it."""
    nlp.tokenizer = Tokenizer(nlp.vocab, segmenter)
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": NAME}
    return nlp


def create_tokenizer(
    model: str | None = None,
    method: str | None = None,
    levels: list[str] | None = None,
    unknown_words: bool = False,
    variety: str | None = None,
) -> Callable[[Language], Tokenizer]:
    """For `[nlp.tokenizer]` in a config. `model` is a path, and the rest is as in `duckseg.load`."""
    return lambda nlp: Tokenizer(
        nlp.vocab, path=model, method=method, levels=levels, unknown_words=unknown_words, variety=variety
    )


registry.tokenizers.register(NAME, func=create_tokenizer)
