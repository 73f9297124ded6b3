"""`duck encoder`: sets up all that the method `thorough` needs."""

import importlib
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import click

from duckseg.errors import UserError
from duckseg.methods.thorough import installation, loading
from duckseg.model import shipped_model
from webapp.cli.progress import Progress

_IN_EXTRA = "extra == 'encoder'"


@click.command("encoder")
@click.option(
    "--from",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help=f"Take it from this folder, which has {', '.join(installation.SHA256)}, and not from the hub.",
)
def command(folder: Path | None) -> None:
    """Set up the encoder of the method thorough.

    This installs the extra duckseg[encoder] with pip, if it is missing, and downloads XLM-RoBERTa base
    (1.1 GB) from huggingface.co. It goes into $DUCK_ENCODER, or else your user data folder.
    """
    if not installation.has_packages():
        _install_packages()
    with Progress("Checking the encoder"):
        is_there = not installation.wrong_files(installation.home())
    if folder and not is_there:
        with Progress(f"Copying the encoder from {folder}"):
            installation.copy_from(folder)
    elif not is_there:
        click.echo(f"Downloading {installation.NAME} (1.1 GB) from the model hub...", err=True)
        installation.download()
    with Progress("Loading the encoder"):
        loading.load(shipped_model().adapter)
    click.echo(f"The encoder is ready, in {installation.home()}. The method thorough can now be used.")


def _install_packages() -> None:
    listed = (each.replace('"', "'").partition(";") for each in metadata.requires("duckseg") or ())
    wanted = [requirement.strip() for requirement, _, marker in listed if _IN_EXTRA in marker]
    click.echo(f"Installing {', '.join(wanted)} with pip...", err=True)
    pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", *wanted]
    failed = subprocess.run(pip, check=False).returncode
    importlib.invalidate_caches()
    if failed or not installation.has_packages():
        raise UserError(
            "pip could not install the extra duckseg[encoder]. Install it in the way that you installed"
            " DUCK, and run `duck encoder` again."
        )
