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
from duckseg.errors import UserError
from duckseg.languages import HEBREW
from duckseg.messages import Message
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.best.varieties import Varieties
from duckseg.methods.duck.fitted import FittedWeights, own_weights_file
from duckseg.methods.hmm.counts import HmmCounts
from duckseg.methods.ranker.model import Rankers
from duckseg.methods.thorough.adapter import Adapter
from duckseg.model_checks import FORMAT, PARTS, check, unpacked
from duckseg.util.arrays import Floats, Mask
from duckseg.util.files import Files, json_file

SHIPPED = HEBREW / "model"


class Model:
    """Named files of JSON and arrays. Each part is parsed when first used, which keeps the start quick."""

    def __init__(self, files: Files) -> None:
        self.files = files

    @cached_property
    def affixes(self) -> Affixes:
        """The lists that give a form its candidates."""
        return affixes_for(checked_lists(json.loads(self.files["affixes.json"])))

    @cached_property
    def duck(self) -> FittedWeights:
        """The weights of witnesses, by level and affix."""
        return FittedWeights.read(self.files)

    @cached_property
    def hmm(self) -> HmmCounts:
        """What the `hmm` methods count on."""
        return HmmCounts.read(self.files)

    @cached_property
    def rankers(self) -> Rankers:
        """The networks of `best`, one for each variety, which only training changes."""
        return Rankers(self.files)

    @cached_property
    def varieties(self) -> Varieties:
        """Tells which variety a document is, and ranks it as that."""
        return Varieties(self.files, self.rankers)

    @cached_property
    def variety(self) -> str:
        """What it reads every document as, unless told otherwise. If empty, each one's words decide."""
        return str(json.loads(self.files["model.json"]).get("variety", ""))

    @cached_property
    def reranker(self) -> Reranker:
        """The layer of `best` that a project's decisions change."""
        return Reranker.read(self.files)

    @cached_property
    def adapter(self) -> Adapter:
        """What `thorough` adds to the pretrained encoder."""
        return Adapter.read(self.files)

    @cached_property
    def levels(self) -> Levels:
        """Where it looks for witnesses, unless told otherwise."""
        return checked_levels(json.loads(self.files["model.json"]).get("levels") or LEVELS)

    @cached_property
    def method(self) -> str:
        """What it is run by, unless told otherwise: `best`, `thorough` or `duck`."""
        return str(json.loads(self.files["model.json"]).get("method", "best"))

    @cached_property
    def ranker_version(self) -> str:
        """Changes whenever the ranker would give other priors, which makes stored ones stale."""
        digest = hashlib.sha256()
        for name in sorted(name for name in self.files if name.startswith(("ranker-", "varieties."))):
            digest.update(self.files[name])
        return digest.hexdigest()[:12]

    def in_training(self, forms: list[str], variety: str) -> Mask:
        """Whether the labels behind that variety's cuts have each form."""
        known = self.duck.in_training(forms)
        return known if variety == "modern" else known | self.varieties.remembers(variety, forms)

    def with_files(self, files: Files) -> "Model":
        """This model with the parts that these files hold replaced."""
        return Model({**self.files, **files})

    def adapted(
        self,
        method: str,
        affixes: Affixes,
        levels: Levels,
        weights: Floats,
        reranker: Reranker,
        variety: str = "",
    ) -> "Model":
        """This model with a project's method, affix lists, levels, DUCK weights, reranker and variety."""
        return self.with_files(
            {
                "model.json": json_file(
                    {"format": FORMAT, "method": method, "levels": levels, "variety": variety}
                ),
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
            files = _read(source)
            check(files, shipped_model().files)
        except OSError as error:
            raise UserError(
                Message("{name}: {strerror}.", name=name, strerror=error.strerror or error)
            ) from None
        except UserError as error:
            raise type(error)(
                Message("{name}: not a usable DUCK model: {error}.", name=name, error=error)
            ) from None
        return cls(files)

    def __reduce__(self) -> tuple[type["Model"], tuple[Files]]:
        return Model, (self.files,)  # The parsed parts hold caches, which do not pickle.

    def __repr__(self) -> str:
        return f"<Model with ranker {self.ranker_version}>"


def _read(source: str | PathLike[str] | BinaryIO) -> Files:
    if not isinstance(source, str | PathLike):
        return _in_archive(source)
    if Path(source).is_dir():
        return _in_folder(Path(source))
    with Path(source).open("rb") as file:
        return _in_archive(file)


def _in_folder(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name in PARTS}


def _in_archive(file: BinaryIO) -> Files:
    try:
        return unpacked(file, PARTS.__contains__)
    except UserError:
        raise
    except Exception as error:  # `zipfile` has many ways to fail on a damaged archive.
        raise UserError(
            Message("it is another kind of file, or is cut short or damaged ({error})", error=error)
        ) from None


@cache
def shipped_model() -> Model:
    """The model that comes with the package, learnt from the IAHLT treebanks."""
    return Model(_in_folder(SHIPPED))
