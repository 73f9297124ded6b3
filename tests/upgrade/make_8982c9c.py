"""Makes `8982c9c.tar.xz`: a data folder, and what the API said of it. It runs only under commit 8982c9c:

git worktree add ../released 8982c9c && PYTHONPATH=../released python tests/upgrade/make_8982c9c.py
"""

import io
import json
import tarfile
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.support.quality import release, sweep
from tests.support.store import ONION, SHADE, add, choose, spans_of
from tests.support.team import Team, bearer, join
from webapp.corpus.library import filing, projects, uploads
from webapp.corpus.quality import audits, lint, rulings
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Store
from webapp.corpus.storage.settings import SPEAKER_LABELS
from webapp.corpus.team import adjudication, assignments, guidelines, people, roles
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

OPENED = (
    "השומר ישב בצל וחיכה לבוקר הוא שתק. הכלב שלו נבח על השכנים. "
    "מישהו כתב שלוםעולם על הקיר ומחק אותו אחר כך ירד גשם. בבית הספר למדו חשבוןוהנדסה. הילדה שמה ספר בתיק."
)
UNDER_WAY = "הרועה הוביל את העדר אל הבאר. בערב חזר לכפר ושתה תה בחצר. מחר יצאשוב לדרך."
MINUTES = (
    "היושב ראש:\nאני פותח את הישיבה. נדון בתקציבהשנה ואחר כך נצביע.\nרשימת נוכחים\nכולם הסכימו. תודה לכם."
)


def treebank(name, noun):
    rows = [
        f"# newdoc id = {name}\n# sent_id = {name}-1\n# text = ה{noun} ישן בבית.",
        f"1-2 ה{noun} _ _ _ _ _ _ _ _",
        "1 ה ה DET _ _ 2 det _ _",
        f"2 {noun} {noun} NOUN _ _ 3 nsubj _ _",
        "3 ישן ישן VERB _ _ 0 root _ _",
        "4-5 בבית _ _ _ _ _ _ _ SpaceAfter=No",
        "4 ב ב ADP _ _ 5 case _ _",
        "5 בית בית NOUN _ _ 3 obl _ _",
        "6 . . PUNCT _ _ 3 punct _ _",
    ]
    text = "\n".join([rows[0], *(row.replace(" ", "\t") for row in rows[1:]), "\n"])
    return f"{name}.conllu", io.BytesIO(text.encode())


def edit(space, kind, document, word, pieces=()):
    return edits.edit(space.reopened(), kind, document, spans_of(space, document, word)[:1], pieces)


def annotate_openly(team):
    owner = team.owner
    onion, shade = add(owner, ONION, "onion", category="בישול", date="2020-03-01"), add(owner, SHADE, "shade")
    sweep(team.avi, onion)
    choose(team.avi, shade, "ב|צל")
    choose(team.bat, shade, "בצל")
    choose(team.bat, shade, "מ|ה|צל")
    undo.undo(team.bat.reopened(), choose(team.bat, shade, "הכלב"))
    decisions.remark(team.avi, "unsure", shade, spans_of(owner, shade, "קריר"), "אולי שם עצם?")
    decisions.remark(team.bat, "note", shade, spans_of(owner, shade, "העץ"), "הערה על העץ")
    decisions.remark(team.bat, "typo", shade, spans_of(owner, shade, "ונרדם"), "ונרדמה")
    gone = join(owner, "Gila")
    choose(gone, shade, "ה|ערב")
    people.remove(owner.db, gone.person)
    hasty = join(owner, "Hadas")
    choose(hasty, shade, "י|שבנו")
    adjudication.withdraw(team.judge, adjudication.Period(hasty.person, 0, time.time() + 1))
    rulings.rule(team.judge, "ב|צל", "הצל של העץ", "ישבנו בצל")
    lint.dismiss(team.judge, onion, spans_of(owner, onion, "הבצל")[:1])

    minutes = add(owner, MINUTES, "minutes")
    edit(owner, "split", minutes, "בתקציבהשנה", ["בתקציב", "השנה"])
    edit(owner, "join", minutes, "לכם")
    edit(owner, "split-sentence", minutes, "ואחר")
    edit(owner, "join-sentence", minutes, "תודה")
    edits.edit(owner, "exclude-lines", minutes, pattern="^רשימת")
    edit(owner, "include", minutes, "נוכחים")
    edit(team.avi, "exclude", minutes, "כולם")
    choose(owner, minutes, "ב|תקציב")

    binned = add(owner, "המכתב הזה נזרק לפח.", "binned")
    choose(owner, binned, "ל|פח")
    filing.delete(owner, binned)
    uploads.submit_files(owner, [treebank("gold", "חתול")], gold=True)
    uploads.submit_files(owner, [treebank("plain", "תינוק")])


def annotate_blind(team):
    opened = team.make_blind(add(team.owner, OPENED, "opened"))
    for reading in ("ב|צל", "ה|כלב", "ש|מה", "ל|בוקר"):
        choose(team.avi, opened, reading)
    for reading in ("בצל", "ה|כלב", "שמה"):
        choose(team.bat, opened, reading)
    edit(team.avi, "split", opened, "שלוםעולם", ["שלום", "עולם"])
    edit(team.avi, "split", opened, "חשבוןוהנדסה", ["חשבון", "והנדסה"])
    for word in ("הוא", "אחר"):
        edit(team.bat, "split-sentence", opened, word)
    for space, readings in (
        (team.avi, ["שלום", "עולם", "הוא", "אחר"]),
        (team.bat, ["שלוםעולם", "חשבוןוהנדסה", "הוא", "אחר"]),
    ):
        for reading in readings:
            choose(space, opened, reading)
    team.finish(opened)
    for word, tokens, opens in (
        ("שמה", [["שמה"]], False),
        ("אחר", [["אחר"]], True),
        ("חשבוןוהנדסה", [["חשבון"], ["ו", "הנדסה"]], False),
    ):
        start = OPENED.index(word)
        adjudication.settle(team.judge.reopened(), opened, (start, start + len(word)), tokens, opens)

    under_way = team.make_blind(add(team.owner, UNDER_WAY, "under way"), hidden_from=1)
    choose(team.avi, under_way, "ב|ערב")
    choose(team.bat, under_way, "בערב")
    choose(team.bat, under_way, "ל|כפר")
    edit(team.avi, "split", under_way, "יצאשוב", ["יצא", "שוב"])
    edit(team.bat, "split-sentence", under_way, "ושתה")
    edit(team.bat, "exclude", under_way, "תה")
    assignments.set_finished(team.avi, under_way, True)


def refit(space):
    """The sample, with enough gold that the refitted model is kept."""
    job = uploads.submit_sample(space)
    Worker(space.db).finish()
    swept = jobs.get(space, job).result["documents"][:4]
    for document in swept:
        sweep(space, document)
    for kind in ("refit-weights", "refit-model"):
        jobs.enqueue_once(space, kind)
    Worker(space.db).finish()
    assert space.db.value("SELECT blend FROM projects WHERE id = ?", space.project)
    choose(space, add(space, "אחרי הלימוד ישבנו בצל.", "after the refit"), "בצל")


def audit(space):
    audits.start(space, 20, seed=1)
    Worker(space.db).finish()
    drawn = audits.under_way(space)
    while question := audits.next_question(space, drawn):
        audits.answer(space, drawn, question.position, question.candidates[0])
    audits.finish(space, drawn)


def fill(store):
    team = Team.of(projects.open_project(store.db))
    projects.configure(team.owner, replace(team.owner.settings, excluded_lines=[SPEAKER_LABELS]))
    team = Team(*(space.reopened() for space in vars(team).values()))
    guidelines.save(team.judge, "ה הידיעה נחתכת תמיד.", 0)
    annotate_openly(team)
    annotate_blind(team)
    second = projects.create(store.db, "שני", team.owner.person)
    roles.grant(second, team.owner.person, "owner")
    refit(second)
    audit(team.judge.reopened())
    release(team.owner.reopened(), "v1")
    uploads.submit_text(team.owner, "המסמך הזה חיכה בתור.", "waiting")
    return team


def answers(store, team):
    client, names = create_app(store).test_client(), people.names(store.db)
    headers = {names[space.person]: bearer(space) for space in vars(team).values()}
    seen = []
    for name, header in headers.items():
        for project in projects.names(store.db):
            base = f"/api/projects/{project}"
            for listed in client.get(f"{base}/documents", headers=header).json.get("items", []):
                path = f"{base}/documents/{listed['id']}"
                if (answer := client.get(path, headers=header)).status_code == 200:
                    for token in answer.json["tokens"]:
                        del token["candidates"]
                    seen.append({"person": name, "path": path, "document": answer.json})
    weights = {
        project: client.get(f"/api/projects/{project}/weights", headers=headers["Orna"]).json
        for project in projects.names(store.db)
    }
    return {"headers": headers, "documents": seen, "weights": weights}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "data")
        (Path(folder) / "answers.json").write_text(json.dumps(answers(store, fill(store))), "utf-8")
        store.db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        with tarfile.open(Path(__file__).with_name("8982c9c.tar.xz"), "w:xz") as archive:
            for name in ("answers.json", "data/duck.sqlite", "data/uploads"):
                archive.add(Path(folder) / name, name)
