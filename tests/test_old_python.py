"""Debian 12 has Python 3.11.2, whose `re` gets a possessive repeat of a group wrong."""

import pkgutil
import re
from importlib import import_module
from itertools import chain
from types import BuiltinMethodType

import duckseg
import webapp

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def patterns():
    packages = (pkgutil.walk_packages(each.__path__, f"{each.__name__}.") for each in (duckseg, webapp))
    for found in chain.from_iterable(packages):
        for name, value in vars(import_module(found.name)).items():
            pattern = value.__self__ if issubclass(type(value), BuiltinMethodType) else value
            if type(pattern) is re.Pattern:
                yield f"{found.name}.{name}", repr(pattern.pattern).replace("\\\\", "\\")


def test_no_pattern_repeats_a_group_possessively():
    found = dict(patterns())
    assert "duckseg.text.tokenizer._TOKEN" in found
    assert POSSESSIVE_GROUP.search("(?:ab?c)*+")
    assert [name for name, pattern in found.items() if POSSESSIVE_GROUP.search(pattern)] == []
