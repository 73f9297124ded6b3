"""Names that are stored and compared in English, and that pages show in their own language."""

from duckseg.messages import Message
from webapp.views.language import translated

_ROLES = (Message("annotator"), Message("adjudicator"), Message("owner"))
_LEVELS = (
    Message("sentence"),
    Message("paragraph"),
    Message("document"),
    Message("category"),
    Message("period"),
    Message("corpus"),
    Message("language"),
)
_PLAYGROUND_TITLES = (Message("In the kitchen"), Message("On the trail"))
_WAYS_TO_LABEL = (
    Message("single"),
    Message("group"),
    Message("bulk"),
    Message("sweep"),
    Message("adjudicated"),
    Message("imported"),
)
_TERMS: dict[str, Message] = {
    each: each for each in (*_ROLES, *_LEVELS, Message("bias"), *_WAYS_TO_LABEL, *_PLAYGROUND_TITLES)
}


def term(name: str) -> str:
    """A role, a level or the like, in the request's language."""
    return str(translated(_TERMS.get(name, name)))
