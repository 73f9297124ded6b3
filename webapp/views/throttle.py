"""Slows the guessing of passwords by refusing attempts, never by sleeping in a server thread."""

import math
import threading
import time

from flask import Flask, current_app, request, session
from limits import RateLimitItem, parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from duckseg.errors import UserError
from duckseg.messages import Message, plural
from webapp.corpus.storage.names import normalized
from webapp.corpus.team import people
from webapp.views.context import db

_FOR_A_NAME_FROM_ONE_PLACE = parse("5/minute"), parse("20/hour")
_FROM_ONE_ADDRESS = parse("60/minute")
_FOR_A_NAME = parse("100/hour")
_HASHES_AT_ONCE = threading.Semaphore(3)


class TooManyAttempts(UserError):
    status = 429


def install(app: Flask) -> None:
    app.extensions["throttle"] = MovingWindowRateLimiter(MemoryStorage())


def account_with(name: str, password: str) -> people.Account | None:
    """`people.with_password` under the limits on attempts.

    A browser that has signed in under the name before is counted apart, so no stranger can lock it out.
    """
    limiter = current_app.extensions["throttle"]
    key, address = normalized(name).lower()[:100], request.remote_addr or ""
    is_known = session.get("known_as", "").lower() == key != ""
    own = [(limit, "known" if is_known else address, key) for limit in _FOR_A_NAME_FROM_ONE_PLACE]
    shared = [] if is_known else [(_FROM_ONE_ADDRESS, "address", address), (_FOR_A_NAME, "name", key)]
    for limit, *keys in own + shared:
        if not limiter.hit(limit, *keys):
            raise TooManyAttempts(
                Message("Too many attempts. Try again in {limit}.", limit=_wait(limit, keys))
            )
    if not _HASHES_AT_ONCE.acquire(blocking=False):
        raise TooManyAttempts(Message("Many people are signing in just now. Try again."))
    try:
        account = people.with_password(db(), name, password)
    finally:
        _HASHES_AT_ONCE.release()
    for limit, *keys in own if account else ():
        limiter.clear(limit, *keys)
    return account


def _wait(limit: RateLimitItem, keys: list[str]) -> str:
    seconds = current_app.extensions["throttle"].get_window_stats(limit, *keys).reset_time - time.time()
    return plural("a minute", "{n} minutes", max(1, math.ceil(seconds / 60)))
