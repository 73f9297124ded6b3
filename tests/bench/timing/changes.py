"""Changing a text, and going through a spreadsheet."""

import subprocess
from io import BytesIO

from tests.support.server import DUCK
from webapp.corpus.library.sheets import MOST_ROWS
from webapp.corpus.text import documents
from webapp.corpus.text.copies import open_copy

_CONFIRMED, _DOCUMENTS = 1000, 20


def confirmed(tsv):
    """A TSV export with its first undecided rows set to gold."""
    return tsv.replace(b"\tmachine\n", b"\tgold\n", _CONFIRMED)


def commands(column, store):
    path = column.folder / "edited.tsv"
    exported = subprocess.check_output([*DUCK, "export", "--format", "tsv", *store])
    # All of raw is past the limit of an upload.
    path.write_bytes(confirmed(b"# newdoc".join(exported.split(b"# newdoc")[: _DOCUMENTS + 1])))
    column.command("sheet", path, *store)


def pages(me):
    """In the longest document, whose id is another afterwards."""
    space = me.column.space
    if len(open_copy(space, me.names["long"])) <= MOST_ROWS:
        me.look("api/export?format=xlsx&document={long}")
    me.look("sheets")
    for prefix in ("", "api/"):
        sheet = confirmed(me.fetch("api/export?format=tsv&document={long}"))
        me.send("POST", f"{prefix}sheets", "all of LONG", data={"file": (BytesIO(sheet), "edited.tsv")})
        me.names["sheet"] = space.db.value("SELECT max(id) FROM jobs WHERE kind = 'sheet'")
        me.look(f"{prefix}sheets/{{sheet}}")
        me.post(f"{prefix}sheets/{{sheet}}", f"up to {_CONFIRMED:,} decisions")
        if not prefix:
            me.post("sheets/{sheet}/undo")

    def moved_on():
        me.names["version"] = me.names["long"]
        me.names["long"] = me.fetch("api/documents/{long}/versions")["current"]

    copy = open_copy(space, me.names["long"])
    me.post("api/documents/{long}/corrections", span=copy.table.tokens.spans()[0], text="תיקון")
    moved_on()
    me.look(
        "documents/{long}/versions", "api/documents/{long}/versions", "documents/{long}/versions/{version}"
    )
    for prefix in ("", "api/"):
        me.post(f"{prefix}documents/{{long}}/versions/{{version}}")
        moved_on()
    text = f"פתיחה. {documents.text_of(space.db, me.names['long'])}"
    me.post(
        "documents", "an update of LONG", file=(BytesIO(text.encode()), f"{copy.header.name}.txt"), update=1
    )
    moved_on()
