"""Text with a target for each candidate, and the loop that trains the network on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from duckseg.methods.ranker import network
from duckseg.methods.ranker.features import Features
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, USAGE_STEPS
from duckseg.methods.ranker.network import Operations, Parameters
from duckseg.methods.ranker.surroundings import Surroundings
from duckseg.training.ranker.tape import Optimiser, Tape
from duckseg.util.arrays import Floats, Ints, argmax, firsts, softmax, take_rows

STRETCH = 16
"""Tokens are learnt in stretches of this many, since neighbours share most of their work."""
_ALONE = 0.3
"""The weight of the loss out of context, which keeps those scores meaningful."""
_FORGOTTEN = 0.3
_RIVALS = 128


@dataclass(frozen=True)
class Schedule:
    passes: int
    batch: int
    pace: float
    shape_pace: float = 0.03
    rarer: float = 0.0
    """The share of forms that are made to look rarer than they are."""
    matching: float = 0.0
    """The weight of a second task: to tell which of a batch's words belongs in which sentence."""


class Scored(NamedTuple):
    scores: Floats
    alone: Floats
    first: Ints
    matches: Floats
    offers: Floats


@dataclass(frozen=True)
class Lesson:
    around: Surroundings
    features: Features
    entry: Ints
    """Each token's form in `features`, where gold has a form once for each part that it is in."""
    first: Ints
    targets: Floats
    """A probability for each candidate of each token: those of token t are `first[t]:first[t + 1]`."""

    def scored(
        self, do: Operations, tokens: Ints, random: np.random.Generator | None, rarer: float
    ) -> Scored:
        places, is_present = self.around.neighbours(tokens)
        forms, index = np.unique(self.entry[np.column_stack([tokens, places])], return_inverse=True)
        features = self.features.take(forms)
        encoded = network.encode(do, _weakened(features, random, rarer) if random else features)
        offers = network.sentences(do, encoded.words, index[:, 1:], is_present, self.around.genre(tokens))
        candidates, sizes = take_rows(features.first, index[:, 0])
        token = np.repeat(np.arange(len(tokens)), sizes)
        scores = network.in_context(do, encoded, candidates, offers, token, self.around.witnesses(tokens))
        alone, matches = do.rows(encoded.scores, candidates), do.rows(encoded.matches, candidates)
        return Scored(scores, alone, firsts(sizes), matches, offers)

    def probabilities(self, parameters: Parameters, tokens: Ints) -> Floats:
        batches = np.array_split(tokens, len(tokens) // 8192 + 1)
        results = (self.scored(Operations(parameters), batch, None, 0) for batch in batches)
        return np.concatenate([softmax(each.scores[:, 0], each.first) for each in results])

    def teach(self, start: Parameters, tokens: Ints, schedule: Schedule, seed: int = 0) -> Parameters:
        """The parameters after training on these tokens. With none to start from, they start at random."""
        parameters = {name: values.copy() for name, values in start.items()}
        random, optimiser = np.random.default_rng(seed), Optimiser(schedule.shape_pace)
        batches = list(_batches(tokens, schedule, random))
        for step, batch in enumerate(batches, 1):
            tape, done = Tape(parameters, random), step / len(batches)
            scored = self.scored(tape, batch, random, schedule.rarer)
            _push_losses(tape, scored, self.targets[take_rows(self.first, batch)[0]], schedule.matching)
            tape.backward()
            optimiser.step(tape, schedule.pace * min(20 * done, 1.02 - done))
        return parameters


def _batches(tokens: Ints, schedule: Schedule, random: np.random.Generator) -> Iterator[Ints]:
    count = max(1, len(tokens) // schedule.batch)
    for _ in range(schedule.passes):
        stretches = np.resize(tokens, (count * schedule.batch // STRETCH, STRETCH))
        yield from random.permutation(stretches).reshape(count, -1)
        tokens = np.roll(tokens, random.integers(STRETCH))


def _push_losses(tape: Tape, scored: Scored, targets: Floats, matching: float) -> None:
    scale = len(scored.offers) ** -0.5
    for scores, weight in ((scored.scores, scale), (scored.alone, scale * _ALONE)):
        tape.push(scores, (softmax(scores[:, 0], scored.first) - targets)[:, None] * weight)
    if matching:
        chosen = scored.first[:-1] + argmax(targets, scored.first)
        matches, offers = (
            each.reshape(_RIVALS, -1, network.MATCH).swapaxes(0, 1)
            for each in (scored.matches[chosen], scored.offers)
        )
        odds = offers @ matches.mT
        odds = np.exp(odds - odds.max(axis=2, keepdims=True))
        excess = (odds / odds.sum(axis=2, keepdims=True) - np.eye(_RIVALS, dtype=np.float32)) * (
            scale * matching
        )
        slope = np.zeros_like(scored.matches)
        slope[chosen] = (excess.mT @ offers).swapaxes(0, 1).reshape(len(chosen), -1)
        tape.push(scored.matches, slope)
        tape.push(scored.offers, (excess @ matches).swapaxes(0, 1).reshape(len(chosen), -1))


def _weakened(features: Features, random: np.random.Generator, rarer: float) -> Features:
    """Hides some of what is known of some forms, since the errors are on those of which little is known."""
    sizes = np.diff(features.first)

    def spared(share: float, columns: int = 1) -> Ints:
        return np.repeat(random.random((len(sizes), columns)) > share, sizes, axis=0)

    is_shown = spared(_FORGOTTEN, features.shapes.shape[1])
    is_shown[:, :2] = True  # The affixes themselves.
    features = replace(
        features, memory=features.memory * spared(_FORGOTTEN), shapes=features.shapes * is_shown
    )
    if not rarer:
        return features
    room = np.maximum(features.profiles[features.first[:-1], 0].astype(np.int16) - FREQUENCY_STEPS, 0)
    drop = np.repeat((room * random.random(len(sizes))).astype(np.uint8), sizes)[:, None] * ~spared(rarer)
    log_count = features.usage[:, :1] - drop * (USAGE_STEPS / FREQUENCY_STEPS / 3)
    usage = features.usage * (log_count > USAGE_STEPS / 3)
    usage[:, :1] = np.where(usage[:, :1], np.round(log_count), 0)
    profiles = (features.profiles - drop) * (features.profiles > drop + FREQUENCY_STEPS // 2)
    return replace(features, profiles=profiles, usage=usage)
