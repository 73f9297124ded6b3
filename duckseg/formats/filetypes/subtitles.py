"""SRT and WebVTT: a line for each subtitle, with its time as its reference."""

import html
import re
from collections import Counter

from pysubs2 import SSAFile
from pysubs2.time import ms_to_str

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.flow import Flow
from duckseg.formats.common.markup import left_out_note
from duckseg.formats.common.source import Results, Source
from duckseg.formats.limits import MAX_SUBTITLES
from duckseg.messages import Message
from duckseg.text.forms import LETTERS

_TIMING = re.compile(r"\s*[\d:]+[.,]\d+\s*-->\s*[\d:]+[.,]\d+")
_BLANK_LINES = re.compile(r"\n\s*\n")
_TAG = re.compile(r"<rt>[^<]*|</?[A-Za-z\d][^<>\n]*>|\{\\[^{}\n]*\}")
_NOT_SPOKEN = ("WEBVTT", "STYLE", "REGION")
_STOP_FIRST = re.compile(f"^[.,?!](?=[{LETTERS}])", re.MULTILINE)


def read(source: Source) -> Results:
    text, left_out = source.lines().getvalue(), Counter[str]()
    if text.count("-->") > MAX_SUBTITLES:
        raise TooLarge(Message("the file has more than {most:,} subtitles; split it", most=MAX_SUBTITLES))
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = [_cue(block, is_vtt, left_out) for block in _BLANK_LINES.split(text.strip())]
    subtitles = SSAFile.from_string(
        "\n\n".join(filter(None, cues)), "vtt" if is_vtt else "srt", keep_html_tags=True
    )
    if not subtitles:
        raise UserError(
            Message("the file has no subtitles with times, such as 00:00:01,000 --> 00:00:02,000")
        )
    flow = Flow()
    for subtitle in subtitles:
        flow.refer(ms_to_str(subtitle.start))
        for line in html.unescape(subtitle.text.replace("\\N", "\n")).splitlines():
            # A dash opens another speaker's turn.
            flow.end_line() if line.lstrip("\u200f\u202b ").startswith(("-", "–")) else flow.space()
            flow.write(line)
        flow.end_line()
    document = source.document(flow.text())
    document.references, document.notes = flow.references, left_out_note(left_out)
    if len(_STOP_FIRST.findall(document.text)) > len(subtitles) / 5:
        document.notes.append(
            Message("Punctuation stands at the start of its lines, as old players need. It stays so.")
        )
    yield document


def _cue(block: str, is_vtt: bool, left_out: Counter[str]) -> str:
    """The block from its times on. pysubs2 would take comments and names of cues for speech."""
    lines = block.split("\n")
    first = next((number for number, line in enumerate(lines) if _TIMING.match(line)), None)
    if first is not None:
        # It drops a last line that is a number, as the next subtitle's, so each gets one to drop.
        return _TAG.sub("", "\n".join(lines[first:])) + "\n\n0"
    if block and not (is_vtt and block.startswith(_NOT_SPOKEN)):
        left_out[Message("comments") if block.startswith("NOTE") else Message("passages without a time")] += 1
    return ""
