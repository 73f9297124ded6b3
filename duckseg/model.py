"""A model as a value: everything that the methods need, to load, save and pass around."""

import hashlib
import io
import json
import zipfile
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from duckseg.candidates.affix_checks import checked_lists
from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.context.levels import LEVELS, Levels, checked_levels
from duckseg.errors import TooLarge, UserError
from duckseg.languages import HEBREW
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.duck.fitted import FittedWeights, own_weights_file
from duckseg.methods.hmm.counts import HmmCounts
from duckseg.methods.ranker.model import Ranker
from duckseg.util.arrays import Floats
from duckseg.util.files import Files, json_file

SHIPPED = HEBREW / "model"
_FORMAT = 1
_MOST_BYTES = 200_000_000
_ENDINGS = (".json", ".npz")


class Model:
    """Named files of JSON and arrays. Each part is parsed when first used, which keeps the start quick."""

    def __init__(self, files: Files) -> None:
        self.files = files

    @cached_property
    def affixes(self) -> Affixes:
        return affixes_for(checked_lists(json.loads(self.files["affixes.json"])))

    @cached_property
    def duck(self) -> FittedWeights:
        return FittedWeights.read(self.files)

    @cached_property
    def hmm(self) -> HmmCounts:
        return HmmCounts.read(self.files)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker.read(self.files)

    @cached_property
    def reranker(self) -> Reranker:
        return Reranker.read(self.files)

    @cached_property
    def levels(self) -> Levels:
        """Where it looks for witnesses, unless told otherwise."""
        return checked_levels(json.loads(self.files["model.json"]).get("levels", LEVELS))

    @cached_property
    def ranker_version(self) -> str:
        """Changes whenever the ranker would give other priors, which makes stored ones stale."""
        digest = hashlib.sha256(self.files["ranker.json"])
        digest.update(self.files["ranker.npz"])
        return digest.hexdigest()[:12]

    def with_files(self, files: Files) -> "Model":
        """This model with the parts that these files hold replaced."""
        return Model({**self.files, **files})

    def adapted(self, affixes: Affixes, levels: Levels, weights: Floats, reranker: Reranker) -> "Model":
        """This model with a project's affix lists, levels, DUCK weights and reranker."""
        return self.with_files(
            {
                "model.json": json_file({"format": _FORMAT, "levels": levels}),
                "affixes.json": json_file(affixes.lists),
                **own_weights_file(affixes, levels, weights),
                **reranker.files(),
            }
        )

    def to_bytes(self) -> bytes:
        """A zip archive of its files. It has no dates, so the same model always makes the same bytes."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, file in sorted(self.files.items()):
                packing = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(name), file, packing)
        return content.getvalue()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one file, or fills a folder that exists."""
        if Path(path).is_dir():
            for name, content in self.files.items():
                Path(path, name).write_bytes(content)
        else:
            Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, source: str | PathLike[str] | BinaryIO, name: str = "") -> "Model":
        """Reads what `save` wrote, and checks every part. `name` stands for the source in messages."""
        name = name or str(source)
        try:
            is_folder = isinstance(source, str | PathLike) and Path(source).is_dir()
            model = cls(_in_folder(Path(str(source))) if is_folder else _in_archive(source, name))
            if json.loads(model.files["model.json"])["format"] > _FORMAT:
                raise UserError(f"{name}: this model is from a newer DUCK. Upgrade to use it.")
            for part in ("affixes", "duck", "hmm", "ranker", "reranker", "levels"):
                getattr(model, part)
        except UserError:
            raise
        except OSError as error:
            raise UserError(f"{name}: {error.strerror or error}.") from None
        except Exception as error:
            raise UserError(f"{name}: not a DUCK model, or a damaged one ({error!r}).") from None
        return model


def _in_folder(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in _ENDINGS}


def _in_archive(source: str | PathLike[str] | BinaryIO, name: str) -> Files:
    with zipfile.ZipFile(source) as archive:
        members = [each for each in archive.infolist() if each.filename.endswith(_ENDINGS)]
        if sum(each.file_size for each in members) > _MOST_BYTES:
            raise TooLarge(f"{name}: a model has at most {_MOST_BYTES // 10**6} MB.")
        return {Path(each.filename).name: archive.read(each) for each in members}


@cache
def shipped_model() -> Model:
    return Model(_in_folder(SHIPPED))
