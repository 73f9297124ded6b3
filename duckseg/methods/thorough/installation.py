"""The pretrained encoder's files on this machine: where they are, getting them, and checking them."""

import hashlib
import os
import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.methods.thorough.adapter import Architecture

NAME = Architecture().base
REVISION = "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
SHA256 = {
    "config.json": "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579",
    "tokenizer.json": "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c",
    "model.safetensors": "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
}
"""Of each file that the adapter was tuned on. With any other encoder it would give confident nonsense."""
PACKAGES = ("torch", "transformers", "peft")
_INCOMING = "incoming"


def home() -> Path:
    """The folder that holds the encoder once it is set up."""
    return Path(os.environ.get("DUCK_ENCODER") or user_data_path("duckseg") / "encoder")


def has_packages() -> bool:
    return all(map(find_spec, PACKAGES))


def is_set_up() -> bool:
    """A quick look, which imports nothing. The files' content is checked when they are loaded."""
    return all(os.access(home() / name, os.R_OK) for name in SHA256) and has_packages()


def require() -> None:
    if not is_set_up():
        raise UserError(
            Message(
                "The method thorough needs the encoder, which is not set up on this machine."
                " Run `duck encoder` once, or use the method best."
            )
        )


def wrong_files(folder: Path) -> list[str]:
    """Those of the encoder's files that the folder lacks, or has with other content."""
    return [name for name, digest in SHA256.items() if _digest(folder / name) != digest]


def _digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def download() -> None:
    """Gets the encoder from the model hub, whose client shows a progress bar on a terminal."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The client reads it as it is imported.
    from huggingface_hub import hf_hub_download

    def fetch(name: str, target: Path) -> None:
        try:
            hf_hub_download(NAME, name, revision=REVISION, local_dir=target, token=False)
        except Exception as error:  # The client and the libraries under it share no base class.
            raise UserError(
                Message(
                    "{name} of {name2} could not be downloaded: {error}\nTry again, or get the files in"
                    " another way and give their folder to --from.",
                    name=name,
                    name2=NAME,
                    error=error,
                )
            ) from error

    _install(fetch, "the model hub")


def copy_from(folder: Path) -> None:
    """Takes the encoder from a folder with its files, as the model hub has them."""
    if missing := [name for name in SHA256 if not (folder / name).is_file()]:
        raise UserError(
            Message(
                "{folder} has no {names}. It needs {names2} of {name}.",
                folder=folder,
                names=", ".join(missing),
                names2=", ".join(SHA256),
                name=NAME,
            )
        )
    _install(lambda name, target: shutil.copyfile(folder / name, target / name), str(folder))


def _install(fetch: Callable[[str, Path], object], source: str) -> None:
    """The files move into place only once all are whole and right."""
    incoming = home() / _INCOMING
    try:
        incoming.mkdir(parents=True, exist_ok=True)
        for name in SHA256:
            fetch(name, incoming)
        if wrong := wrong_files(incoming):
            raise UserError(
                Message(
                    "{names} from {source}: not the same as in {name}, which DUCK's adapter was tuned on."
                    " It is another encoder, or was changed or cut short.",
                    names=", ".join(wrong),
                    source=source,
                    name=NAME,
                )
            )
        for name in SHA256:
            (incoming / name).replace(home() / name)
    except OSError as error:
        raise UserError(
            Message("The encoder could not be put in {home}: {error}.", home=home(), error=error)
        ) from None
    finally:
        shutil.rmtree(incoming, ignore_errors=True)
