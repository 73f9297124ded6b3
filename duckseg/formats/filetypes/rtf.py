"""Rich text: its body, with tracked changes accepted."""

import re

from striprtf.striprtf import rtf_to_text

from duckseg.errors import UserError
from duckseg.formats.common.isolation import isolated
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.html import tidy
from duckseg.formats.limits import MAX_MARKUP_BYTES, MAX_RTF_SECONDS, MEGABYTE
from duckseg.messages import Message, joined

_LEFT_OUT = {
    Message("comments"): rb"\\annotation\b",
    Message("footnotes"): rb"\\footnote\b",
    Message("hidden text"): rb"\\v\b",
    Message("page headers and footers"): rb"\\(?:header|footer)[lrf]?\b",
    Message("pictures"): rb"\\pict\b",
    Message("text boxes"): rb"\\shptxt\b",
    Message("tracked deletions"): rb"\\deleted\b",
}
_CONTROLS = re.compile(r"\\[^a-z]|(\{?(?:\\[a-z]+-?\d* ?[\r\n]*)+)")
_RIGHT_TO_LEFT = re.compile(r"\\rtlch\b(?!.*\\ltrch)", re.DOTALL)
_SECOND_FONT = re.compile(r"\\af(\d+)")
_UNSEEN = re.compile(r"\\(?:v|deleted|listtext)\b")
_HIDDEN_STRETCH = re.compile(r"(?<!\\)\\v\b[^{}]*?\\v0 ?")
_CELL = re.compile(r"\\(?:nest)?cell\b")


def read(source: Source) -> Results:
    data = source.data(MAX_MARKUP_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(b"{\\rtf"):
        raise UserError(Message("this is not RTF; open it in a word processor and save it as .docx"))
    document = source.document(isolated(_text, data, MAX_RTF_SECONDS * (1 + len(data) // MEGABYTE)))
    if left_out := [name for name, pattern in _LEFT_OUT.items() if re.search(pattern, data)]:
        document.notes.append(
            Message(
                "Left out: {names}. A .docx keeps its footnotes and text boxes.", names=joined(", ", left_out)
            )
        )
    yield document


def _text(data: bytes) -> str:
    try:
        rtf = data.decode()
    except UnicodeDecodeError:  # Bytes beyond ASCII are in the font's encoding, as escaped ones are.
        rtf = re.sub("[\x80-\xff]", lambda match: f"\\'{ord(match[0]):x}", data.decode("latin-1"))
    # striprtf would write each link's address after it.
    rtf = _CONTROLS.sub(_plainer, _HIDDEN_STRETCH.sub("", rtf)).replace("HYPERLINK ", "HYPERLINK\\~")
    try:
        text = rtf_to_text(rtf)  # type: ignore[no-untyped-call]
        return tidy(text.encode("utf-16", "surrogatepass").decode("utf-16"))
    except (ValueError, TypeError, LookupError):
        raise UserError(
            Message("the RTF is damaged; open it in a word processor and save it as .docx")
        ) from None


def _plainer(match: re.Match[str]) -> str:
    """A run of control words, with what striprtf does not know said in words that it does."""
    if not match[1]:
        return match[0]
    controls = _CELL.sub(r"\\par", match[1])
    if controls.startswith("{") and _UNSEEN.search(controls):
        return "{\\*" + controls[1:]
    fonts = _SECOND_FONT.findall(controls)
    # Word names the font of right-to-left text, and so its encoding, by \af.
    if fonts and _RIGHT_TO_LEFT.search(controls):
        return re.sub(r"\\(?:a?f\d+|plain)", lambda _: f"\\f{fonts[-1]}", controls)
    return controls
