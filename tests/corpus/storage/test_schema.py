from functools import partial

from tests.support.store import ONION, add, choose, verdicts_of
from webapp.corpus.library.projects import open_project
from webapp.corpus.review import undo
from webapp.corpus.storage.database import Store
from webapp.corpus.storage.schema import migrations


def test_a_store_in_the_first_format_keeps_its_decisions_and_gains_undoable_withdrawals(
    tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "apply", partial(migrations.apply, stop_before="undoable_withdrawals"))
        old = open_project(Store(tmp_path).db)
        # Today's importer writes a column that the first format lacks.
        old.db.run("ALTER TABLE texts ADD COLUMN excluded TEXT")
        document = add(old, ONION)
        old.db.run("ALTER TABLE texts DROP COLUMN excluded")
        kept = choose(old, document, "בצל")
        undo.undo(old, choose(old, document, "ב|שוק"))
    assert migrations.pending(old.db)
    space = open_project(Store(tmp_path).db)
    assert space.db.column("SELECT action FROM standing") == [kept]
    undo.withdraw(space, [kept])
    undo.undo_last(space)
    assert verdicts_of(space, document) == {6: "בצל"}
