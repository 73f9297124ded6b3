"""An item of the review queue as JSON."""

from duckseg.text.document import pieces_of
from webapp.corpus.review.passages import remark_lines
from webapp.corpus.review.queue import Item
from webapp.corpus.text import references, second_opinions
from webapp.views.api_shapes import Json

_CONTEXT_TOKENS = 24


def item_json(item: Item, revision: int) -> Json:
    copy, tokens = item.copy, item.scored.token[item.places]
    return {
        "document": copy.id,
        "title": copy.header.title,
        "spans": item.spans,
        "candidates": [
            {"pieces": pieces_of(item.word, cuts), "p": round(p, 6)} for cuts, p in item.candidates
        ],
        "contexts": [copy.around(token, _CONTEXT_TOKENS) for token in tokens.tolist()],
        "tokens": _states(item),
        "unsuggested": item.scored.scorer.hides_suggestion,
        "spot_check": item.is_spot_check,
        "revision": revision,
    }


def _states(item: Item) -> list[Json]:
    remarks = remark_lines(item.scored.space, item.copy)
    tokens = item.scored.token[item.places]
    files = second_opinions.readings(item.scored.space.db, item.copy, tokens) if item.scored.files else {}
    verdicts = map(item.scored.verdicts.get, item.places)
    spans = item.spans
    labels = references.at(item.scored.space.db, item.copy.id, [start for start, _ in spans])
    return [
        {
            "status": verdict.state if verdict else "machine",
            "gold": None if not verdict or verdict.cuts is None else pieces_of(item.word, verdict.cuts),
            "remarks": remarks.get(span, []),
            "reference": label,
            "files": [
                {"name": each.file, "own": each.is_own, "pieces": each.pieces}
                for each in files.get(token, ())
            ],
        }
        for token, span, verdict, label in zip(tokens.tolist(), spans, verdicts, labels, strict=True)
    ]
