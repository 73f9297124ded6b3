"""Learns from a project's gold. It starts afresh each time, so whatever leaves the gold is unlearnt."""

from dataclasses import replace

import numpy as np

from duckseg.candidates.affixes import SUFFIX_MARK
from duckseg.learning import reranking
from duckseg.learning.affixes import learnt_affixes
from duckseg.learning.departures import Judgement, affix_departures, word_departures
from duckseg.learning.error_rates import ErrorRates
from duckseg.methods.best.constructions import SURE_OF_CONSTRUCTION, constructions
from duckseg.methods.best.reranker import Reranker
from duckseg.pipeline import RANKED
from duckseg.text.document import Cuts
from duckseg.text.forms import has_hebrew
from duckseg.util.arrays import Ints, argmax
from webapp.corpus.scoring import adaptations, file_opinions, learning_report
from webapp.corpus.scoring.examples import Examples, group_sizes
from webapp.corpus.scoring.learning_report import FileRecord, LearningReport
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.scoring.scorers import Scorer, unadapted_scorer
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.packing import parse_cuts
from webapp.corpus.storage.workspace import Workspace

_HALF_LIFE = 20, 200
"""A policy: the model improves, fastest at first, so old answers say less of its error rates. They count half
at a third of all the decisions made, within these bounds."""


def learn(space: Workspace) -> None:
    db = space.db
    with db.snapshot():
        space, report = space.reopened(), LearningReport()
        changes = db.value("SELECT changes FROM projects WHERE id = ?", space.project)
        examples, reranker = Examples(space), space.model.reranker
        if space.settings.method in RANKED:
            reranker = _fitted_reranker(space, examples, _with_free_cuts(space, report), report)
        columns = adaptations.encoded(reranker, _fitted_error_rates(space, examples, report))
    with db.write():
        if db.value(
            "UPDATE projects SET changes_learnt = ? WHERE id = ? RETURNING id", changes, space.project
        ):
            adaptations.save(space, columns)
            learning_report.save(space, report)


def _with_free_cuts(space: Workspace, report: LearningReport) -> Reranker:
    """The reranker that the project started from, with the candidates that its gold teaches."""
    start, affixes, ignored = space.model.reranker, space.affixes, space.settings.ignored_affixes
    free = _free_cuts(space)
    by_form: dict[str, list[Cuts]] = {form: list(cuts) for form, cuts in start.cuts.items()}
    for form, cuts in free:
        by_form[form] = sorted({*by_form.get(form, ()), cuts})
    report.affixes = learnt_affixes(affixes, free, start)
    names = sorted(affix.name for affix in report.affixes if affix.name not in ignored)
    return replace(
        start,
        prefixes=tuple(name for name in names if not name.startswith(SUFFIX_MARK)),
        suffixes=tuple(name[1:] for name in names if name.startswith(SUFFIX_MARK)),
        cuts=by_form,
    )


def _free_cuts(space: Workspace) -> list[tuple[str, Cuts]]:
    """The gold that no affix gives. A rabbinic document's ד|בר is none, so modern ones are not offered it."""
    voted = space.db.rows(
        "SELECT form, letters, cuts FROM corpus_votes CROSS JOIN forms USING (project, form)"
        " WHERE project = ? AND edition = ? AND cuts != ''",
        *(space.project, space.edition),
    )
    unlisted = {
        key: form
        for key, form, cuts in voted
        if has_hebrew(form) and parse_cuts(cuts) not in space.affixes.pattern(form).cuts
    }
    if not unlisted:
        return []
    by_variety = space.db.rows(
        "SELECT DISTINCT form, cuts, token_tables.variety FROM documents"
        " CROSS JOIN token_tables INDEXED BY token_table_sizes"
        " ON token_tables.document = id AND token_tables.annotator = 0"
        " CROSS JOIN document_votes USING (document, annotator)"
        " WHERE documents.project = ? AND +form IN (SELECT value FROM json_each(?))",
        *(space.project, to_json(list(unlisted))),
    )
    parsed = ((unlisted[key], parse_cuts(cuts), space.affixes_in(name)) for key, cuts, name in by_variety)
    return sorted({(form, cuts) for form, cuts, affixes in parsed if cuts not in affixes.pattern(form).cuts})


def _fitted_reranker(
    space: Workspace, examples: Examples, start: Reranker, report: LearningReport
) -> Reranker:
    if not examples.selections:
        return start
    adaptation = adaptations.unadapted(space)._replace(reranker=start)
    scorer = Scorer(space.settings.method, space.levels, space.weights, adaptation, counts_votes=False)
    scored = Scored(space, examples.selections, scorer)
    choices, importance = scored.choices_for(examples.gold), examples.importance
    importance[[place for place in examples.gold if choices[place] < 0]] = 0
    places, patterns = np.flatnonzero(choices >= 0), scored.batch.vocabulary.patterns
    rankers_choices = _rankers_choices(scored)
    _report_on_files(scored, choices, rankers_choices, report)
    columns = (scored.selection, scored.batch.form, choices, rankers_choices)
    judgements = [
        Judgement(
            document, scored.batch.vocabulary.forms[form], patterns[form].cuts[gold], patterns[form].cuts[own]
        )
        for document, form, gold, own in zip(*(column[places].tolist() for column in columns), strict=True)
    ]
    report.gold_tokens = len(places)
    report.affix_departures = affix_departures(space.affixes, judgements)
    report.word_departures = word_departures(judgements)
    return (
        reranking.fit(start, scored, choices, importance, unfamiliarity=examples.unfamiliarity)
        if len(places)
        else start
    )


def _report_on_files(scored: Scored, choices: Ints, rankers_choices: Ints, report: LearningReport) -> None:
    for file in scored.files:
        gold = choices[file.places]
        counted = (gold, file.choices(scored.batch), rankers_choices[file.places])
        records = report.own_files if file.is_own else report.attached_files
        records[file.name] = FileRecord(*(int(((gold >= 0) & (gold == each)).sum()) for each in counted))


def _rankers_choices(scored: Scored) -> Ints:
    """The candidates that the ranker prefers, with the encoder under `thorough`, before any learning."""
    return np.concatenate([argmax(prior, first) for prior, first in scored.ranked_priors])


def _fitted_error_rates(space: Workspace, examples: Examples, report: LearningReport) -> ErrorRates:
    if not examples.answers:
        return ErrorRates()
    selections = [(copy, np.array([each.token for each in own])) for copy, own in examples.answers.items()]
    method = space.settings.method if space.settings.method in RANKED else "best"
    scored = Scored(space, selections, unadapted_scorer(space, method))
    *columns, guesses = zip(*(each for own in examples.answers.values() for each in own), strict=True)
    _, entry, doubt, is_wrong = map(np.array, columns)
    contested = file_opinions.differ(scored.files, scored.batch, scored.choices_for(dict(enumerate(guesses))))
    # A word's tokens in one document are mostly right or wrong together, so they count as one answer.
    importance = 1 / group_sizes(scored.selection * len(scored.form_keys) + scored.batch.form)
    order = np.unique(entry, return_inverse=True)[1]
    rankers_choices = _rankers_choices(scored)
    report.curve = learning_report.curve(order, importance, ~is_wrong, rankers_choices == scored.gold_choices)
    # An answer that showed another scheme is soon learnt, and says nothing of the model's other sure words.
    importance[(constructions(scored.batch, rankers_choices) > 0) & (doubt < 1 - SURE_OF_CONSTRUCTION)] = 0
    importance *= 0.5 ** ((order.max() - order) / np.clip(order.max() / 3, *_HALF_LIFE))
    return ErrorRates.fit(scored.risk_predictors(doubt, contested), is_wrong, importance)
