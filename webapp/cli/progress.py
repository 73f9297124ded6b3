"""A sign of life on a terminal, for work that runs long enough to wonder about."""

import errno
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Self, TypeVar

from duckseg.errors import UserError

_Item = TypeVar("_Item")
_QUIET_SECONDS = 0.7


class Progress:
    """Inside `with`, a spinner beside the `stage`, on standard error."""

    def __init__(self, stage: str, hidden: bool = False) -> None:
        self.stage = stage
        self._shown = ExitStack()
        self._timer = threading.Timer(_QUIET_SECONDS, self._show)
        if hidden or not sys.stderr.isatty():
            self._timer.cancel()

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        self._shown.close()

    def counted(self, verb: str, documents: Iterable[_Item], total: int) -> Iterator[_Item]:
        """Yields the documents, and shows which one is under way."""
        for number, document in enumerate(documents, 1):
            self.stage = f"{verb} document {number:,} of {total:,}"
            yield document

    def rereading(self, done: int, total: int) -> None:
        """Shows how far the encoder of `thorough` has come."""
        self.stage = f"Rereading doubtful words: {done:,} of {total:,}"

    def write(self, chunks: Iterable[str]) -> None:
        """To standard output. If that is the terminal too, the text takes the spinner's place."""
        is_terminal = sys.stdout.isatty()
        try:
            for chunk in chunks:
                if is_terminal:
                    self.__exit__()
                sys.stdout.write(chunk)
            sys.stdout.flush()  # Here a closed pipe ends the command quietly; at exit it would not.
        except OSError as error:
            if error.errno == errno.EINVAL and sys.platform == "win32":  # Its word for a closed pipe.
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            with suppress(OSError):
                sys.stdout.close()  # Or Python would try again at exit.
            raise UserError("The disk is full, so the output is incomplete.") from None

    def _show(self) -> None:
        from rich.console import Console  # Slow to import, and quick runs never need it.
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def current() -> Spinner:
            spinner.update(text=Text(self.stage))
            return spinner

        console = Console(stderr=True)
        live = Live(get_renderable=current, console=console, transient=True, redirect_stdout=False)
        self._shown.enter_context(live)
