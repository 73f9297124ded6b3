"""Scores a method against gold, and against the partial labels that wiki-links give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.candidates.segmented import Segmented
from duckseg.context.levels import Levels
from duckseg.errors import UserError
from duckseg.evaluation.report import SURE, Band, Calibration, Report, Share, WordScore
from duckseg.messages import Message
from duckseg.methods.thorough.blend import OnProgress
from duckseg.model import Model, shipped_model
from duckseg.pipeline import RANKED, segment
from duckseg.text.document import Cuts, Document, Span
from duckseg.text.forms import form_cuts, form_of, has_hebrew
from duckseg.util.arrays import Floats, Mask, sums

_BEST_HAS_SEEN = "best has learnt from the IAHLT train and dev files, so figures on those flatter it."
_MODEL_HAS_SEEN = "Figures flatter a model on any gold that it, or the one it started from, has learnt from."
_BANDS = (0.0, 0.5, 0.7, 0.9, SURE, 1.0)


def evaluate(
    documents: Sequence[Document],
    method: str | None = None,
    levels: Levels | None = None,
    context: Sequence[Document] = (),
    unknown_words: bool = False,
    words: bool = True,
    model: Model | None = None,
    variety: str | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Segments the documents with their labels hidden, and scores the result against those.

    `words` adds word F1, for which the raw text is segmented in a second run.

    The other options are those of `pipeline.segment`.
    """
    model = model or shipped_model()
    method, levels = method or model.method, levels or model.levels
    has_gold, has_links = any(each.gold for each in documents), any(each.links for each in documents)
    if not has_gold and not has_links:
        raise UserError(
            Message("There is nothing to score: give CoNLL-U, TSV with pieces, or wikitext with links.")
        )
    report = Report(
        method=method, levels=list(levels), documents=len(documents), context_documents=len(context)
    )
    hidden = [replace(each, gold={}, links={}) for each in documents]
    run = partial(
        segment,
        method=method,
        levels=levels,
        context=context,
        unknown_words=unknown_words,
        model=model,
        variety=variety,
        on_progress=on_progress,
    )
    answers = list(zip(documents, run(hidden), strict=True))
    report["varieties"] = dict(Counter(answer.variety for _, answer in answers))
    if has_gold:
        report.update(_against_gold(answers, model))
    if has_gold and words:
        raw = run([replace(each, tokens=None) for each in hidden])
        report["words"] = _word_score(zip(documents, raw, strict=True))
    if has_links:
        report["links"] = _against_links(answers, model)
    if model.files != shipped_model().files:
        report["warning"] = _MODEL_HAS_SEEN
    elif method in RANKED:
        report["warning"] = _BEST_HAS_SEEN
    return report


def _against_gold(answers: Iterable[tuple[Document, Segmented]], model: Model) -> Report:
    prefix_cuts = cache(model.affixes.prefix_cuts)
    words, confidence, rows = [], [], []
    for document, answer in answers:
        for token, span in enumerate(answer.tokens.spans()):
            if (gold := document.gold.get(span)) is None:
                continue
            word, ranked = answer.words[token], answer.ranked(token)
            prefixes = _likeliest((prefix_cuts(word, cuts), p) for cuts, p in ranked)
            words.append(word)
            confidence.append(ranked[0][1])
            rows.append((ranked[0][0] == gold, prefixes == prefix_cuts(word, gold), gold in dict(ranked)))
    right, prefixes_right, covered = np.array(rows, bool).reshape(-1, 3).T
    ambiguous = np.array([len(model.affixes.options(word)) > 1 for word in words], bool)
    return Report(
        tokens=_shares(right, ambiguous, words, model),
        prefixes=_shares(prefixes_right, _has_prefix_readings(words, model.affixes), words, model),
        among_candidates=_share(covered),
        calibration=_calibration(right, np.array(confidence)),
    )


def _against_links(answers: Iterable[tuple[Document, Segmented]], model: Model) -> dict[str, Share]:
    """A link shows where the prefixes end, except that the title may itself begin with the article."""
    prefix_cuts = cache(model.affixes.prefix_cuts)
    words, right = [], []
    for document, answer in answers:
        for token, span in enumerate(answer.tokens.spans()):
            if (glued := document.links.get(span)) is None:
                continue
            word = answer.words[token]
            cuts = _likeliest((prefix_cuts(word, cuts), p) for cuts, p in answer.ranked(token))
            end = max(cuts, default=0)
            words.append(word)
            right.append(end == glued or (glued in (0, *cuts) and form_of(word[glued:end]) == "ה"))
    return _shares(np.array(right, bool), _has_prefix_readings(words, model.affixes), words, model)


def _likeliest(readings: Iterable[tuple[Cuts, float]]) -> Cuts:
    totals: dict[Cuts, float] = defaultdict(float)
    for cuts, probability in readings:
        totals[cuts] += probability
    return max(totals, key=totals.__getitem__)


def _has_prefix_readings(words: list[str], affixes: Affixes) -> Mask:
    """Whether a word has two or more prefix readings that leave a host of two letters or more."""
    options = affixes.without_suffixes().options

    @cache
    def is_ambiguous(word: str) -> bool:
        last = len(form_of(word)) - 2
        return any(cuts and form_cuts(word, cuts)[-1] <= last for cuts in options(word))

    return np.array(list(map(is_ambiguous, words)), bool)


def _shares(right: Mask, ambiguous: Mask, words: list[str], model: Model) -> dict[str, Share]:
    is_hebrew = np.array([bool(has_hebrew(word)) for word in words], bool)
    unknown = is_hebrew & ~model.duck.in_training(list(map(form_of, words)))
    return {"all": _share(right), "ambiguous": _share(right[ambiguous]), "unknown": _share(right[unknown])}


def _share(right: Mask) -> Share:
    return Share(right=int(right.sum()), total=len(right), percent=_percent(right.sum(), len(right)))


def _percent(part: float, whole: int) -> float | None:
    return round(100 * float(part) / whole, 2) if whole else None


def _calibration(right: Mask, confidence: Floats) -> Calibration:
    band = np.digitize(confidence, _BANDS[1:-1])
    expected = sums(band, confidence, len(_BANDS) - 1)
    bands = []
    for index, (low, high) in enumerate(pairwise(_BANDS)):
        share = _share(right[band == index])
        bands.append(
            Band(**share, low=low, high=high, expected_percent=_percent(expected[index], share["total"]))
        )
    sure = confidence >= SURE
    return Calibration(
        sure=_share(right[sure]),
        sure_coverage_percent=_percent(sure.sum(), len(sure)),
        error_percent=_percent(np.abs(sums(band, confidence - right)).sum(), len(right)),
        bands=bands,
    )


def _word_score(answers: Iterable[tuple[Document, Segmented]]) -> WordScore:
    """A piece is right when its span is a gold piece's. Text that the gold leaves unlabelled is left out."""
    right = predicted = total = 0
    for document, answer in answers:
        labelled = np.zeros(len(document.text), bool)
        for start, end in document.gold:
            labelled[start:end] = True
        gold = _piece_spans(document.gold.items())
        ours = _piece_spans((span, answer.cuts(token)) for token, span in enumerate(answer.tokens.spans()))
        right += len(gold & ours)
        predicted += sum(bool(labelled[start]) for start, _ in ours)
        total += len(gold)
    return WordScore(right=right, predicted=predicted, gold=total, f1=_percent(2 * right, predicted + total))


def _piece_spans(tokens: Iterable[tuple[Span, Cuts]]) -> set[Span]:
    return {
        piece
        for (start, end), cuts in tokens
        for piece in pairwise((start, *(start + cut for cut in cuts), end))
    }
