"""Keeps a long-lived process from holding on to memory that it has freed. Only glibc needs telling."""

import ctypes
import platform

_M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """Makes all threads use one malloc arena. Call it before threads start.

    Each thread would otherwise keep all that its largest request took.
    """
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def hand_back() -> None:
    """Returns freed memory to the system."""
    if _glibc:
        _glibc.malloc_trim(0)
