"""Failures that the user can act on. Pages, the API and commands show their message as it is."""


class UserError(Exception):
    """A mistake in the input or the request. `status` is the HTTP status that answers it."""

    status = 400


class Forbidden(UserError):
    status = 403


class NotFound(UserError):
    status = 404


class Conflict(UserError):
    status = 409


class TooLarge(UserError):
    status = 413
