from tests.support.store import SHADE, add
from webapp.corpus.library import exporting
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store


def test_a_store_from_before_a_files_exclusions_opens_with_its_documents(space, store):
    add(space, SHADE)
    space.db.run("ALTER TABLE texts DROP COLUMN excluded")
    space.db.run("DELETE FROM _sqlite_migrations WHERE name = 'keep_a_files_exclusions'")
    [document] = exporting.segmented(open_project(Store(store.folder).db))
    assert (document.document.text, document.excluded) == (SHADE, set())
