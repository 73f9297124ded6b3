"""What the commands that run the engine on files share: options, and reading."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from duckseg.context.levels import LEVELS, checked_levels
from duckseg.formats.reading import Problem, read_paths
from duckseg.model import Model
from duckseg.pipeline import METHODS
from duckseg.text.document import VARIETIES, Document

_Command = TypeVar("_Command", bound=Callable[..., object])
PATH = click.Path(path_type=Path, allow_dash=True, readable=False)


def model_option(
    help: str = "A model file, in place of the shipped model.",
) -> Callable[[_Command], _Command]:
    """Gives the command a loaded and checked `Model`, or None."""
    return click.option(
        "--model",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        callback=lambda _context, _option, path: path and Model.load(path),
        help=help,
    )


_NO_WITNESSES = "Under best and thorough it matters only if a project's model has learnt to weigh them."
_method_option = click.option(
    "--method", type=click.Choice(list(METHODS)), help="By default best, or that of the --model."
)
_levels_option = click.option(
    "--levels",
    metavar="L,…",
    callback=lambda _context, _option, value: None if value is None else checked_levels(value.split(",")),
    help=f"Where to look for witnesses: any of {', '.join(LEVELS)}. By default all, or those of the --model."
    f" {_NO_WITNESSES}",
)
variety_option = click.option(
    "--variety",
    type=click.Choice(VARIETIES, case_sensitive=False),
    help="Read every document as this variety of Hebrew. By default each one's words decide.",
)
_context_option = click.option(
    "--context",
    type=PATH,
    multiple=True,
    help=f"More text, which only adds witnesses. May be repeated. {_NO_WITNESSES}",
)
_unknown_option = click.option(
    "--unknown-words",
    is_flag=True,
    help="Re-segment words that the language level lacks by their other forms.",
)


def scoring_options(command: _Command) -> _Command:
    """The options that say how text is scored."""
    options = model_option(), _method_option, _levels_option, variety_option, _context_option, _unknown_option
    for option in reversed(options):
        command = option(command)
    return command


def is_typed(paths: Sequence[Path]) -> bool:
    """Whether the text comes from the keyboard, where a spinner would write over it."""
    return Path("-") in paths and sys.stdin.isatty()


class Reader:
    """Reads what it can and reports the rest, so that one bad file fails alone."""

    def __init__(self) -> None:
        self.failed = False

    def read(self, paths: Sequence[Path], gold: bool = False, links: bool = False) -> list[Document]:
        """The documents that could be read. Problems and notes go to standard error."""
        documents = []
        for result in read_paths(paths, gold, links):
            if isinstance(result, Problem):
                self.failed = True
                print(f"Error: {result}", file=sys.stderr)
            else:
                documents.append(result)
                for note in result.notes:
                    print(f"Note: {result.id}: {note}", file=sys.stderr)
        return documents

    def exit_if_failed(self) -> None:
        """Ends the command with status 1 if any file could not be read."""
        if self.failed:
            raise click.exceptions.Exit(1)
