"""Gold written inline."""

from duckseg.text.document import Break, Document, Tokens, cuts_of


def gold_document(marked, title="gold", **fields):
    """Words apart by spaces, with | at their cuts. A word that ends in ? has no gold."""
    words, gold, rows, start = [], {}, [], 0
    for word in marked.split():
        pieces = word.removesuffix("?").split("|")
        words.append("".join(pieces))
        end = start + len(words[-1])
        rows.append((start, end, Break.NONE if rows else Break.PARAGRAPH))
        if not word.endswith("?"):
            gold[start, end] = cuts_of(pieces)
        start = end + 1
    return Document(title, " ".join(words), title, tokens=Tokens.of(rows), gold=gold, **fields)
