"""Plain text: read as it is, and written with `|` at the cuts."""

from collections.abc import Iterable, Iterator
from itertools import compress, groupby

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common import bars
from duckseg.formats.common.export import Export, all_cuts, one_line
from duckseg.formats.common.source import Results, Source, lines_of
from duckseg.formats.common.visual import is_visual
from duckseg.formats.filetypes.csv import is_table, read_table
from duckseg.messages import Message
from duckseg.text.document import pieces_of


def read(source: Source) -> Results:
    text = source.text()
    if "\t" in text and is_table(text, "\t"):  # Excel saves its "Unicode Text" as .txt.
        yield from read_table(source, lines_of(text))
        return
    document = source.document(text)
    if is_visual(document.text):
        document.notes.append(
            Message("The words are spelled backwards (visual order). Convert the file to logical order.")
        )
    yield document


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    separator = ""
    for segmented in documents:
        if text := _complete_sentences(segmented, export) if export.gold_only else _whole(segmented):
            yield separator + text
            separator = "\n" if text.endswith("\n") else "\n\n"


def _whole(segmented: Segmented) -> str:
    cuts = all_cuts(segmented)
    starts = compress(segmented.tokens.starts.tolist(), cuts)
    offsets = [start + cut for start, own in zip(starts, filter(None, cuts), strict=True) for cut in own]
    return bars.joined(pieces_of(segmented.document.text, tuple(offsets)))


def _complete_sentences(segmented: Segmented, export: Export) -> str:
    """A sentence a line, with a space where excluded tokens were."""
    cuts, spans, text = all_cuts(segmented), segmented.tokens.spans(), segmented.document.text
    lines = []
    for _, tokens in export.sentences(segmented):
        stretches = []
        for _, adjacent in groupby(enumerate(tokens), key=lambda pair: pair[1] - pair[0]):
            run = [token for _, token in adjacent]
            start, end = spans[run[0]][0], spans[run[-1]][1]
            offsets = tuple(spans[token][0] - start + cut for token in run for cut in cuts[token])
            stretches.append(bars.joined(pieces_of(text[start:end], offsets)))
        lines.append(one_line(" ".join(stretches)) + "\n")
    return "".join(lines)
