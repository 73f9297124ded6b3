"""Text for the user that is English as it stands, and that a page can show in another language."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from string import Formatter
from typing import Any, Self

_FORMATTER = Formatter()


class Message(str):
    """`template.format(**values)`, which remembers its template and its values.

    A value that is itself a message, or an error with one, is translated too. Any other is never translated.
    """

    template: str
    values: dict[str, str]
    """Each as it is shown."""
    number: int | None
    """What chooses among plural forms, if the message has them."""

    def __new__(cls, template: str, /, **values: object) -> Self:
        shown = {name: _shown(values[name], conversion, spec) for name, conversion, spec in _fields(template)}
        return cls._of(fill(template, shown), template, shown, None)

    @classmethod
    def _of(cls, text: str, template: str, values: dict[str, str], number: int | None) -> Self:
        message = str.__new__(cls, text)
        message.template, message.values, message.number = template, values, number
        return message

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        return self._of, (str(self), self.template, self.values, self.number)


def plural(one: str, many: str, n: int, /, **values: object) -> Message:
    """A message that depends on a number, which `{n}` shows."""
    shown = f"{n:,}"
    message = Message(one if n == 1 else many, n=shown, **values)
    return Message._of(message, one, {"n": shown, **message.values}, int(n))


def joined(separator: str, parts: Iterable[object]) -> Message:
    """Like `separator.join`, which would forget that the parts are messages."""
    values = {f"part{place}": part for place, part in enumerate(parts)}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def about(name: str, text: object) -> Message:
    """A message or an error, after the name of the file or document that it concerns."""
    return Message("{name}: {text}", name=name, text=text)


def message_of(value: object) -> str:
    """Like `str`, but keeps a message, or an error's message, translatable."""
    if isinstance(value, Exception) and len(value.args) == 1 and isinstance(value.args[0], Message):
        return value.args[0]
    return value if isinstance(value, Message) else str(value)


def fill(template: str, values: dict[str, str]) -> str:
    """The template with values that are formatted already."""
    return "".join(text + (values[name] if name else "") for text, name, _, _ in _FORMATTER.parse(template))


def packed(value: Any) -> Any:
    """Data for JSON, with its messages in a form that `unpacked` restores."""
    if isinstance(value, Message):
        return {"$message": [str(value), value.template, packed(value.values), value.number]}
    if isinstance(value, dict):
        return {key: packed(item) for key, item in value.items()}
    return [packed(item) for item in value] if isinstance(value, list | tuple) else value


def unpacked(value: dict[str, Any]) -> Any:
    """The `object_hook` that reads what `packed` made."""
    return Message._of(*value["$message"]) if "$message" in value else value


@lru_cache(1024)
def _fields(template: str) -> list[tuple[str, str | None, str]]:
    return [
        (name, conversion, spec or "") for _, name, spec, conversion in _FORMATTER.parse(template) if name
    ]


def _shown(value: object, conversion: str | None, spec: str) -> str:
    if conversion or spec:
        return format(_FORMATTER.convert_field(value, conversion), spec)
    return message_of(value)
