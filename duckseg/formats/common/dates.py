"""A document's date, as people and spreadsheets write it."""

import datetime
import re

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.text.forms import INVISIBLE

_TIME = r"(?:,?[T ]\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:\.0|[-/.](\d\d?)(?:[-/.](\d\d?){_TIME})?)?", re.ASCII)
_YEAR_LAST = re.compile(rf"(?:(\d\d?)[-/.])?(\d\d?)[-/.](\d{{4}}){_TIME}", re.ASCII)
_IN_WORDS = re.compile(
    rf"(?:(\d\d?)[- ])?[בל]?([a-zא-ת]{{3,9}})\.?(?: (\d\d?))?,?[- ](\d{{4}}){_TIME}", re.ASCII | re.IGNORECASE
)
_MONTH_NAMES = (
    *("january jan ינואר", "february feb פברואר", "march mar מרץ מרס מארס", "april apr אפריל", "may מאי"),
    *("june jun יוני", "july jul יולי", "august aug אוגוסט", "september sept sep ספטמבר"),
    *("october oct אוקטובר", "november nov נובמבר", "december dec דצמבר"),
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_UNSEEN = re.compile(f"[{INVISIBLE}]")


class AmbiguousDate(UserError):
    def __init__(self, date: str, year: str) -> None:
        super().__init__(
            Message("the date {date} reads both day first and month first; write it as YYYY-MM-DD", date=date)
        )
        self.year = year


def checked_date(text: str) -> str:
    """YYYY, YYYY-MM or YYYY-MM-DD; empty for no date. A date that reads two ways is refused."""
    text = " ".join(_UNSEEN.sub("", text).split())
    if not text:
        return ""
    parts = _year_month_day(text)
    try:
        date = datetime.date(*[*(parts or [0]), 1, 1][:3])
    except ValueError:
        raise UserError(
            Message("{text!r} is not a date; write YYYY, YYYY-MM or YYYY-MM-DD", text=text[:40])
        ) from None
    return "-".join(date.isoformat().split("-")[: len(parts)])


def _year_month_day(text: str) -> list[int]:
    """As many of the three as the text gives."""
    if match := _YEAR_FIRST.fullmatch(text):
        return [int(part) for part in match.groups() if part]
    if match := _YEAR_LAST.fullmatch(text):
        month_day = sorted(int(part) for part in match.groups()[:2] if part)
        if 0 < month_day[0] < month_day[-1] <= 12:
            raise AmbiguousDate(text[:40], match[3])
        return [int(match[3]), *month_day]
    if (match := _IN_WORDS.fullmatch(text)) and match[2].lower() in _MONTHS:
        day = match[1] or match[3]
        return [int(match[4]), _MONTHS[match[2].lower()], *([int(day)] if day else [])]
    return []
