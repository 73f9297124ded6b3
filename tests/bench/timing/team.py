"""Accounts on: a lead hands out the corpus, and two annotators disagree wherever they can."""

from tests.bench.timing.alone import added, choices
from tests.bench.timing.visitor import Visitor
from tests.support.server import Server
from tests.support.store import ONION, SHADE
from tests.support.team import PASSWORD
from webapp.corpus.quality import practice
from webapp.corpus.team import credentials, people

BLIND_DOCUMENTS = 10


def measure(column):
    with Server(column.data) as server:
        names = {}
        lead, avi, bat = (Visitor(column, server, names) for _ in range(3))
        lead.post("/first-account", name="Orna", password=PASSWORD, again=PASSWORD)
        for name, annotator in (("Avi", avi), ("Bat", bat)):
            lead.post("people", name=name, password=PASSWORD, role="annotator")
            annotator.look("/sign-in")
            annotator.post("/sign-in", name=name, password=PASSWORD)
        pair = [people.find(column.space.db, name).id for name in ("Avi", "Bat")]
        disputed = annotate_blind(lead, avi, bat, pair)
        adjudicate(lead, disputed, pair[0])
        practise(lead, avi)
        accounts(lead, bat)


def annotate_blind(lead, avi, bat, pair):
    texts = [f"{ONION}\n{SHADE}\n{number}" for number in range(BLIND_DOCUMENTS)]
    lead.names["opened"], lead.names["taken"], *blind = (
        added(lead, text, category="blind") for text in texts
    )
    lead.post("assignments", "ten blind", people=pair, share=100, category="blind")
    lead.post("assignments", "all the rest", people=pair, share=0)
    for document in blind:
        lead.names["blind"] = document
        for annotator, rank in ((avi, 0), (bat, -1)):
            said = choices(annotator, document, rank)
            annotator.post("api/decisions", "a blind sweep", choices=said, how="sweep")
            annotator.post("work/{blind}", finished=1)
    avi.look("work", "work/{opened}", "documents/{opened}")
    avi.look("./", "review?mine=1", "api/queue?limit=10&mine=1", note="signed in")
    lead.look("assignments", "agreement", "adjudication", "withdrawal", "people")
    lead.post("assignments/{opened}/open")
    lead.send("DELETE", "assignments/{taken}")
    lead.send("DELETE", "assignments")
    return said[1]


def adjudicate(lead, disputed, person):
    where = {"document": disputed["document"], "span": disputed["span"]}
    lead.post("api/adjudications", **where, tokens=[disputed["pieces"]], opens=False)
    period = {"person": person, "since": "2000-01-01T00:00", "until": "2100-01-01T00:00"}
    lead.post("withdrawal", **period)
    lead.post("withdrawal?confirmed", **period)
    lead.names["action"] = lead.column.space.db.value("SELECT max(action) FROM log WHERE how = 'withdrawal'")
    lead.post("withdrawals/{action}/undo")


def practise(lead, avi):
    lead.names["gold"] = document = added(lead, f"{SHADE}\n{ONION}")
    lead.post("api/decisions", "a sweep to practise on", choices=choices(lead, document), how="sweep")
    lead.post("practice", document=document)
    question = practice.next_question(lead.column.space, document)
    avi.post("api/practice-answers", document=document, start=question.start, pieces=[question.word])
    avi.look("practice/{gold}", "practice/{gold}/answers")
    lead.look("practice")
    lead.send("DELETE", "practice/{gold}")


def accounts(lead, bat):
    db = lead.column.space.db
    bat.look("/account")
    bat.post("/account/tokens", label="A script")
    [token] = credentials.tokens(db, people.find(db, "Bat").id)
    bat.names["token"] = token.id
    bat.send("DELETE", "/account/tokens/{token}")
    bat.post("/account/password", current=PASSWORD, password=PASSWORD, again=PASSWORD)
    bat.post("/account/sign-out")
    lead.post("people/role", name="Avi", role="adjudicator")
    lead.post("people/password", name="Avi", password=PASSWORD)
    lead.post("people/remove", name="Avi")
    lead.post("people/restore", name="Avi", password=PASSWORD)
