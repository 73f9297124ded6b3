"""Five Hebrew letters take another shape at the end of a word, which a suffix takes away: דרך, דרכ|ו."""

FINALS = "ךםןףץ"
MEDIALS = "כמנפצ"
_TO_MEDIAL = str.maketrans(FINALS, MEDIALS)
_TO_FINAL = str.maketrans(MEDIALS, FINALS)


def fold_finals(letters: str) -> str:
    """With every final letter in its medial shape."""
    return letters.translate(_TO_MEDIAL)


def with_final(letters: str) -> str:
    """With the last letter in its final shape, if it has one."""
    return letters[:-1] + letters[-1:].translate(_TO_FINAL)
