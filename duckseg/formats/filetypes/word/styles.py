"""Whether a run is hidden, by its own formatting or by its styles (ECMA-376 part 1, 17.7.3)."""

from duckseg.formats.filetypes.word.package import Element, attribute

_OFF = ("0", "false", "off")


def switch(parent: Element, path: str) -> bool | None:
    """The on/off property at a path such as "rPr/vanish"; None if it is not set."""
    element = None if parent is None else parent.find("{*}" + path.replace("/", "/{*}"))
    return None if element is None else attribute(element) not in _OFF


class Styles:
    def __init__(self, parts: list[Element]) -> None:
        styles = [style for part in parts for style in part.iterfind("{*}style")]
        self._by_id = {attribute(style, "styleId"): style for style in styles}
        self._defaults = {
            attribute(style, "type"): attribute(style, "styleId")
            for style in styles
            if attribute(style, "default") not in ("", *_OFF)
        }
        self._hides_all = any(switch(part, "docDefaults/rPrDefault/rPr/vanish") for part in parts)
        self._inherited: dict[str, dict[str, bool]] = {}

    def has(self, kind: str, reference: Element, path: str) -> bool:
        """Whether a property is on in the style that `reference` names, or else in the default one."""
        known = self._inherited.setdefault(path, {})
        id, chain, value = attribute(reference) or self._defaults.get(kind, ""), set(), None
        while value is None and id in self._by_id and id not in chain:
            chain.add(id)
            value = known[id] if id in known else switch(self._by_id[id], path)
            id = attribute(self._by_id[id].find("{*}basedOn")) if value is None else id
        known.update(dict.fromkeys(chain, bool(value)))
        return bool(value)

    def hides(self, kind: str, reference: Element) -> bool:
        return self.has(kind, reference, "rPr/vanish")

    def is_hidden(self, run: Element, around: bool) -> bool:
        """Styles toggle one another. `around` is what those of the table and the paragraph come to."""
        own = switch(run, "rPr/vanish")
        if own is not None:
            return own
        return self._hides_all or around != self.hides("character", run.find("{*}rPr/{*}rStyle"))
