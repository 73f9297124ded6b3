"""Thin commands. Each is imported only when run, so that `duck segment` never loads Flask."""

import gc
import os
import sys
from importlib import import_module

import click

from duckseg.errors import UserError

COMMANDS = {
    "serve": "Serve the review app.",
    "segment": "Segment files to standard output, with no store.",
    "evaluate": "Score a method against gold.",
    "import": "Add documents or gold to a project.",
    "export": "Write a project to standard output.",
    "project": "Move a whole project to another data folder.",
    "sheet": "Make decisions of the rows changed in an export.",
    "weights": "Print, reset or refit a project's prefix weights.",
    "model": "Export a project's model to a file.",
    "effect": "Count how often a word has one segmentation per document.",
    "encoder": "Set up the encoder of the method thorough.",
    "train": "Rebuild the shipped models from gold.",
    "user": "Manage accounts.",
    "check": "Verify the store and rebuild what is derived.",
    "backup": "Copy the store, also while it is being served.",
}
"""Each is the `command` of the module with its name."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"webapp.cli.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, name="duck")
@click.version_option(package_name="duckseg")
@click.pass_context
def duck(context: click.Context) -> None:
    """Review Hebrew word segmentation and build gold corpora."""
    if context.invoked_subcommand in ("segment", "export"):
        gc.set_threshold(200_000)  # At the usual 700, it walks their lists of words again and again.


def main() -> None:
    """The entry point of `duck`. Output is UTF-8 on every system."""
    # The matrices are small: BLAS threads would only spin against the server and the worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    duck()
