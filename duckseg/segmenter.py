"""The library's way in: a model with its options, which turns texts into tokens."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

from duckseg import pipeline
from duckseg.context.levels import Levels, checked_levels
from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.methods.best.varieties import checked_variety
from duckseg.methods.thorough import installation
from duckseg.model import Model, shipped_model
from duckseg.segmentation import Segmentation
from duckseg.text.document import Document

Text = str | Document
"""A `Document` adds a category and a date, for the levels of those names, and may state its variety."""


@dataclass(frozen=True)
class Segmenter:
    """A model, with the method and levels to run it by. `load` makes one."""

    model: Model
    method: str
    levels: Levels
    unknown_words: bool = False
    variety: str = ""
    """What it reads a text as, unless a `Document` states its own. If empty, each text's words decide."""

    def __post_init__(self) -> None:
        checked_variety(self.variety)
        if self.method not in pipeline.METHODS:
            methods = ", ".join(pipeline.METHODS)
            raise UserError(
                Message(
                    "There is no method '{method}'. The methods are {methods}.",
                    method=self.method,
                    methods=methods,
                )
            )
        if self.method == "thorough":
            installation.require()

    def segment(self, text: Text, context: Iterable[Text] = ()) -> Segmentation:
        """One text. `context` is more text, which only adds witnesses."""
        return self.segment_all([_document(text, "text")], context)[0]

    def segment_all(self, texts: Iterable[Text], context: Iterable[Text] = ()) -> list[Segmentation]:
        """A result for each text, in order.

        They are one corpus, as the files given to `duck segment` are, so each distinct word is analysed
        once. That is far quicker than `segment` in a loop. Each text has witnesses in the others and in
        `context`, but `best` and `thorough` heed those only if a project's model has learnt to weigh them.
        """
        results = pipeline.segment(
            _documents(texts, "texts"),
            self.method,
            self.levels,
            _documents(context, "context"),
            unknown_words=self.unknown_words,
            model=self.model,
            variety=self.variety,
        )
        return list(map(Segmentation, results))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model, for `load` and `--model`. Options given to `load` are no part of it."""
        self.model.save(path)

    __call__ = segment


def load(
    path: str | PathLike[str] | None = None,
    *,
    method: str | None = None,
    levels: str | Iterable[str] | None = None,
    unknown_words: bool = False,
    variety: str | None = None,
) -> Segmenter:
    """A segmenter with the model in that file, or else the shipped one.

    The options are those of `duck segment`; the method, levels and variety default to the model's own.
    Raises a `UserError` that names the cause if the file or an option cannot be used.
    """
    model = shipped_model() if path is None else Model.load(path)
    names = levels.split(",") if isinstance(levels, str) else levels
    return Segmenter(
        model,
        model.method if method is None else method,
        model.levels if names is None else checked_levels(names),
        unknown_words,
        model.variety if variety is None else variety,
    )


def segment(text: Text, *, variety: str | None = None) -> Segmentation:
    """Segments one text with the shipped model. For many, see `Segmenter.segment_all`."""
    return load(variety=variety).segment(text)


def _documents(texts: Iterable[Text], name: str) -> list[Document]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise TypeError(f"{name} must be an iterable of texts, not a single {type(texts).__name__}.")
    return [_document(text, f"{name}[{index}]") for index, text in enumerate(texts)]


def _document(text: object, name: str) -> Document:
    if isinstance(text, str):
        return Document(name, text)
    if isinstance(text, Document) and isinstance(text.text, str):
        return text
    found = text.text if isinstance(text, Document) else text
    raise TypeError(f"{name} must be a str, not {type(found).__name__}.")
