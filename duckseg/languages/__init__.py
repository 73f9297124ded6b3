"""Each language's affix lists and shipped models, as data."""

from pathlib import Path

HEBREW = Path(__file__).parent / "hebrew"
