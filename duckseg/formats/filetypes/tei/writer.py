"""Writes TEI with `w` and `m`: a document's own file where it came as one, and a `teiCorpus` for several."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from more_itertools import spy

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common.export import MOST_CACHED_WORDS, Export, all_cuts, escaped
from duckseg.formats.common.markup import Element, Markup
from duckseg.formats.filetypes.tei.annotating import Edit, changed_tag, edited, edits_for
from duckseg.formats.filetypes.tei.labels import OUR_UNIT
from duckseg.formats.filetypes.tei.reader import OUR_CATEGORY, OUR_ID
from duckseg.formats.filetypes.tei.words import STATUS, tag_for
from duckseg.text.document import Cuts, Document, pieces_of

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'
_LEGEND = (
    "Each token's ana says whose cuts it has: duck:gold was decided by a person or imported as gold, "
    "duck:settled has no conceivable cut, duck:file came with an imported file and is unconfirmed, "
    "duck:machine is the model's guess, duck:unmarked is not given, "
    "and duck:excluded is no part of the corpus."
)


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    first, documents = spy(documents, 2)
    if not first:
        return
    if len(first) == 1:
        own = _annotated(first[0].document.markup, first[0], export)
        yield from [own] if own else [_DECLARATION, *_new_file(first[0], export)]
        return
    yield f"{_DECLARATION}<teiCorpus {_NAMESPACE}>\n{_header(Document('', '', 'Segmented texts'))}"
    ids: set[str] = set()
    for number, segmented in enumerate(documents, 1):
        file = segmented.document.markup
        own = _annotated(file and _within_corpus(file, ids, number), segmented, export)
        if own:  # Its own header stays as it is, so one around it has the document's id and description.
            yield f"<teiCorpus>\n{_header(segmented.document)}{own}</teiCorpus>\n"
        else:
            yield from _new_file(segmented, export)
    yield "</teiCorpus>\n"


def _annotated(file: bytes | None, segmented: Segmented, export: Export) -> str | None:
    if file is None:
        return None
    markup = Markup(file)
    edits = edits_for(markup, segmented, export.gold_only)
    return None if edits is None else edited(markup.data, edits)


def _within_corpus(file: bytes, ids: set[str], number: int) -> bytes:
    """Its root element. An id that an earlier text has is numbered, and so are the pointers to it."""
    markup = Markup(file)
    elements = {event for event in markup.events if isinstance(event, Element)}
    own = {each.get("xml:id") for each in elements} - {""}
    taken = own & ids

    def renamed(name: str, value: str) -> str:
        if name == "xml:id":
            return f"{value}.text{number}" if value in taken else value
        parts = value.split(" ")
        return " ".join(f"{p}.text{number}" if p.startswith("#") and p[1:] in taken else p for p in parts)

    ids |= own
    edits = [changed_tag(markup, each, renamed) for each in elements if each.attributes] if taken else []
    start, end = markup.starts[markup.root.opens], markup.starts[markup.root.closes + 1]
    return edited(markup.data, [Edit(0, start, ""), *edits, Edit(end, len(markup.data), "\n")]).encode()


def _header(document: Document) -> str:
    profile = f'<creation><date when="{document.date}"/></creation>' * bool(document.date)
    if document.category:
        code = f'<classCode scheme="{OUR_CATEGORY}">{escaped(document.category)}</classCode>'
        profile += f"<textClass>{code}</textClass>"
    id = f'<idno type="{OUR_ID}">{escaped(document.id)}</idno>' * bool(document.id)
    return (
        f"<teiHeader>\n<fileDesc>\n<titleStmt><title>{escaped(document.title)}</title></titleStmt>\n"
        f"<publicationStmt><publisher/>{id}</publicationStmt>\n"
        "<sourceDesc><p>Exported from DUCK.</p></sourceDesc>\n</fileDesc>\n"
        f"<encodingDesc><editorialDecl><segmentation><p>{_LEGEND}</p></segmentation></editorialDecl>"
        f"</encodingDesc>\n<profileDesc>{profile}</profileDesc>\n</teiHeader>\n"
    )


def _new_file(segmented: Segmented, export: Export) -> Iterator[str]:
    yield f'<TEI {_NAMESPACE}>\n{_header(segmented.document)}<text xml:lang="he"><body>\n<p>'
    spans, cuts, text = segmented.tokens.spans(), all_cuts(segmented), segmented.document.text
    words, statuses, references = segmented.words, segmented.statuses, segmented.references
    label, previous = "", -2

    def sentence(tokens: Sequence[int]) -> Iterator[str]:
        nonlocal label, previous
        for token in tokens:
            gap = text[spans[previous][1] : spans[token][0]] if previous == token - 1 else " "
            if token != tokens[0]:
                yield " " if gap.isspace() else escaped(gap)
            if label != (label := references[token]):
                yield f'<milestone unit="{OUR_UNIT}" n="{escaped(label)}"/>'
            previous = token
            yield _element(words[token], cuts[token], statuses[token])

    for number, (opens_paragraph, tokens) in enumerate(export.sentences(segmented)):
        opening = "" if not number else "</p>\n<p>" if opens_paragraph else "\n"
        yield f"{opening}<s>{''.join(sentence(tokens))}</s>"
    yield "</p>\n</body></text>\n</TEI>\n"


@lru_cache(MOST_CACHED_WORDS)
def _element(word: str, cuts: Cuts, status: str) -> str:
    inside = "".join(f"<m>{escaped(each)}</m>" for each in pieces_of(word, cuts)) if cuts else escaped(word)
    tag = tag_for(word, cuts)
    return f'<{tag} ana="{STATUS}{status}">{inside}</{tag}>'
