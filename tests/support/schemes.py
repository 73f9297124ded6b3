"""Gold as projects with other conventions would cut it."""

import re

_FROZEN = {"לפני", "כאשר", "במקום", "ביותר", "למרות", "בגלל", "לאחר", "כמו"}
_PREPOSITIONS = re.compile("ב|ל|של|עלי|אלי|אות|ממנ|ממ|אית|עמ|אצל|נגד|ביני|בינ|לפני|אחרי|כמו")
_PRONOUNS = re.compile("[ויךהםן]|נו|[כה][םן]")


def infinitives_in(treebank):
    rows = (line.split("\t") for line in treebank.read_text("utf-8").splitlines() if "VerbForm=Inf" in line)
    return {row[1] for row in rows if row[1].startswith("ל")}


def cutting_more(infinitives):
    """The ל of these infinitives is cut, and so is the first letter of eight frozen expressions."""
    cut = infinitives | _FROZEN
    return lambda pieces: [f"{each[0]}|{each[1:]}" if each in cut else each for each in pieces]


def with_whole_prepositions(pieces):
    """A preposition keeps its pronoun."""
    if len(pieces) > 1 and _PREPOSITIONS.fullmatch(pieces[-2]) and _PRONOUNS.fullmatch(pieces[-1]):
        return [*pieces[:-2], pieces[-2] + pieces[-1]]
    return pieces


def recut(tsv, scheme):
    rows = (line.split("\t") for line in tsv.split("\n"))
    return "\n".join(
        f"{row[0]}\t{'|'.join(scheme(row[1].split('|')))}" if len(row) == 2 else "\t".join(row)
        for row in rows
    )
