"""Knows a DUCK release among other files: it holds each sentence twice, and papers that are no text."""

from collections.abc import Iterable
from pathlib import PurePath

from duckseg.messages import Message

_SPLITS = ("train", "dev", "test")
_PAPERS = ("README.md", "guidelines.md", "rulings.csv", "weights.json")
_NOTE = Message(
    "This is a DUCK release, so only its CoNLL-U files were read: the rest repeats or describes them."
)


class Releases:
    """The releases among the files with these paths, whether zipped or unpacked."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._skipped: set[PurePath] = set()
        self._firsts: set[PurePath] = set()
        self._splits: set[PurePath] = set()
        paths = list(paths)
        marks = [PurePath(path) for path in paths if path.endswith("weights.json")]
        files = set(map(PurePath, paths)) if marks else set()
        for folder in (mark.parent for mark in marks if mark.with_name("rulings.csv") in files):
            if splits := files & {folder / f"{split}.conllu" for split in _SPLITS}:
                self._skipped |= {folder / name for name in _PAPERS}
                self._skipped |= {split.with_suffix(".tsv") for split in splits}
                self._firsts.add(min(splits))
                self._splits |= splits

    def skips(self, path: str) -> bool:
        return bool(self._skipped) and PurePath(path) in self._skipped

    def holds(self, path: str) -> bool:
        """Whether the file is one that is read of a release."""
        return bool(self._splits) and PurePath(path) in self._splits

    def note(self, path: str) -> str:
        """What to say of the skipped files, with one file of each release."""
        return _NOTE if self.holds(path) and PurePath(path) in self._firsts else ""
