"""The characters that Insert Symbol stores as a font's name and a position in it."""

import unicodedata

_PRIVATE_USE = 0xF000
_SYMBOL_FONT = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA0)),
}
_PICTURE_FONTS = ("wingdings", "webdings")


def symbol(font: str, position: int) -> str:
    """Empty for one of a font's own pictures."""
    if font.lower() == "symbol":
        return _SYMBOL_FONT.get(position % _PRIVATE_USE, "")
    is_picture = font.lower().startswith(_PICTURE_FONTS) or unicodedata.category(chr(position))[0] == "C"
    return "" if is_picture else chr(position)
