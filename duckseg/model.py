"""A model as a value: everything that the methods need, to load, save and pass around."""

import hashlib
import json
import zipfile
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from duckseg.candidates.affix_checks import checked_lists
from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.errors import TooLarge, UserError
from duckseg.languages import HEBREW
from duckseg.methods.duck.fitted import FittedWeights
from duckseg.methods.hmm.counts import HmmCounts
from duckseg.methods.ranker.blend import Blend
from duckseg.methods.ranker.model import Ranker
from duckseg.util.files import Files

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
    def blend(self) -> Blend:
        return Blend(**json.loads(self.files["blend.json"]))

    @cached_property
    def ranker_version(self) -> str:
        """Changes whenever the ranker would give other priors, which makes stored ones stale."""
        digest = hashlib.sha256(self.files["ranker.json"])
        digest.update(self.files["ranker.npz"])
        return digest.hexdigest()[:12]

    def with_files(self, files: Files) -> "Model":
        """This model with the parts that these files hold replaced."""
        return Model({**self.files, **files})

    def save(self, target: str | PathLike[str] | BinaryIO) -> None:
        """Writes one file, a zip archive, or fills a folder that exists."""
        if isinstance(target, str | PathLike) and Path(target).is_dir():
            for name, content in self.files.items():
                Path(target, name).write_bytes(content)
            return
        with zipfile.ZipFile(target, "w") as archive:
            for name, content in sorted(self.files.items()):
                # With no date in it, the same model always makes the same bytes.
                packing = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(name), content, packing)

    @classmethod
    def load(cls, source: str | PathLike[str] | BinaryIO, name: str = "") -> "Model":
        """Reads what `save` wrote, and checks every part. `name` stands for the source in messages."""
        name = name or str(source)
        try:
            is_folder = isinstance(source, str | PathLike) and Path(source).is_dir()
            model = cls(_in_folder(Path(str(source))) if is_folder else _in_archive(source, name))
            if json.loads(model.files["model.json"])["format"] > _FORMAT:
                raise UserError(f"{name}: this model is from a newer DUCK. Upgrade to use it.")
            for part in ("affixes", "duck", "hmm", "ranker", "blend"):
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
