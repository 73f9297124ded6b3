"""Adjudication: resolving disputes and unsure tokens, and withdrawing a person's decisions."""

from datetime import datetime, timedelta
from uuid import uuid4

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from duckseg.errors import UserError
from duckseg.messages import Message
from webapp.corpus.quality import rulings
from webapp.corpus.storage import log
from webapp.corpus.team import disputes, people, roles, withdrawals
from webapp.views.access import needs, only_for_teams
from webapp.views.context import db, go_to, is_fragment, number, project_blueprint, running, space

blueprint = project_blueprint("adjudication")
blueprint.before_request(only_for_teams)
_PAGE = 20


@blueprint.get("/adjudication")
@needs("adjudicator")
def index() -> str:
    project = space()
    with db().snapshot():
        after = number("document"), number("at")
        found = disputes.page(project, _PAGE, after) or disputes.page(project, _PAGE)
        return render_template(
            "adjudication/_disputes.html" if is_fragment() else "adjudication/index.html",
            disputes=found,
            rulings=[rulings.for_word(project, dispute.word) for dispute in found],
            waiting=disputes.waiting(project),
            withdrawals=withdrawals.listed(project),
            names=people.names(db()),
            revision=log.head(db()),
            running=running("lift"),
        )


@blueprint.get("/withdrawal")
@needs("adjudicator")
def withdrawal() -> str:
    names, now = people.names(db()), datetime.now()
    known = {member.id for member in roles.members(space())} | withdrawals.authors(space())
    return render_template(
        "adjudication/_withdrawal.html",
        people={each: names[each] for each in sorted(known)},
        since=f"{now:%Y-%m-%d}T00:00",
        until=f"{now:%Y-%m-%dT%H:%M}",
    )


@blueprint.post("/withdrawal")
@needs("adjudicator")
def withdraw() -> str:
    """Counts the decisions first, and withdraws them only when sent again with `confirmed`."""
    form = request.form
    try:
        since, until = (datetime.fromisoformat(form.get(name, "")) for name in ("since", "until"))
        # The form counts in minutes, and its last one is meant too.
        times = since.timestamp(), (until + timedelta(minutes=1)).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UserError(Message("Give the start and the end as a date and a time.")) from None
    period = withdrawals.Period(min(max(form.get("person", 0, int), 0), 2**62), *times)
    if "confirmed" in request.args:
        key = str(uuid4())
        done = withdrawals.withdraw(space(), period, log.Request(key))
        return render_template("adjudication/_withdrawn.html", done=done, key=key)
    return render_template("adjudication/_withdrawn.html", found=len(withdrawals.actions_in(space(), period)))


@blueprint.post("/withdrawals/<int:action>/undo")
@needs("adjudicator")
def reinstate(action: int) -> Response:
    withdrawals.reinstate(space(), action)
    return go_to(url_for(".index"))
