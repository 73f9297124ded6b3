"""An ablation of DUCK's context: each step adds a level, with the weights fitted for just those levels."""

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.context.levels import LEVELS, Levels
from duckseg.methods.duck.duck import ROWS, Duck
from duckseg.model import shipped_model
from duckseg.util.arrays import Floats

NO_CONTEXT = "none"


def levels_for(has_dates: bool) -> Levels:
    """The levels worth a step of the ablation.

    With no dates, the period would only be the corpus under another name.
    """
    return tuple(level for level in LEVELS if has_dates or level != "period")


def weights_with(affixes: Affixes, levels: Levels) -> Floats:
    """The shipped weights for just these levels.

    Under these, other levels count for nothing. With no level, only the affixes' own odds are left.
    """
    weights: Floats = (
        shipped_model().duck.weights(affixes, levels or LEVELS[:1])
        * np.isin(ROWS, (*levels, "bias"))[:, None]
    )
    return weights


def probabilities_with(duck: Duck, levels: Levels) -> Floats:
    """DUCK's probabilities from these levels alone."""
    return duck.probabilities(weights_with(duck.batch.vocabulary.affixes, levels))


def weights_by_step(duck: Duck) -> dict[str, Floats]:
    """The weights of each step of the ablation, by the level that it adds."""
    affixes, levels = duck.batch.vocabulary.affixes, tuple(duck.evidence)
    return {name: weights_with(affixes, levels[:count]) for count, name in enumerate((NO_CONTEXT, *levels))}
