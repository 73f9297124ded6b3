import sys
import time
from io import StringIO

import pytest

from webapp.cli import progress
from webapp.cli.progress import Progress


class Terminal(StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")


def wait_for(text, stream):
    deadline = time.monotonic() + 30
    while text not in stream.getvalue():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_terminal_sees_the_stage_as_plain_text_and_the_output_stays_clean(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(sys, "stdout", output := StringIO())
    with Progress("[bold]Reading") as shown:
        wait_for("[bold]Reading", terminal)
        shown.write(shown.counted("Writing", "ab", 2))
        wait_for("Writing document 2 of 2", terminal)
    assert output.getvalue() == "ab"


def test_the_spinner_gives_way_to_output_on_the_same_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(sys, "stdout", terminal)
    with Progress("Reading") as shown:
        wait_for("Reading", terminal)
        shown.write(["בצל"])
    assert terminal.getvalue().endswith("בצל")


def test_a_log_file_gets_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", log := StringIO())
    monkeypatch.setenv("FORCE_COLOR", "1")
    with Progress("Reading"):
        time.sleep(0.3)
    assert log.getvalue() == ""
