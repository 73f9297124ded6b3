"""Tunes the encoder of `thorough` on labelled tokens."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import get_linear_schedule_with_warmup

from duckseg.context.corpus import Corpus
from duckseg.methods.thorough.network import Encoder
from duckseg.methods.thorough.passages import REACH, Passage, batches, passages
from duckseg.training.ranker.labels import labelled_tokens
from duckseg.util.arrays import Floats, Ints

Labelled = tuple[Corpus, Ints]
"""A corpus with each token's right candidate, or -1."""
_SUBWORDS_IN_BATCH = 400
_LEARNING_RATE, _WARMUP = 1e-3, 0.05


def tune(
    encoder: Encoder, sources: Sequence[Labelled], seed: int, report: Callable[[str], None]
) -> dict[str, Floats]:
    """Trains the encoder for one pass over the sources, and returns the adapter's parameters."""
    torch.manual_seed(seed)
    steps, tensors = _batches(encoder, sources, np.random.default_rng(seed)), encoder.trainable()
    adam = torch.optim.AdamW(tensors.values(), _LEARNING_RATE, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(adam, int(_WARMUP * len(steps)), len(steps))  # type: ignore[no-untyped-call]
    encoder.train()
    for number, (batch, choices) in enumerate(steps):
        report(f"Tuning the encoder, pass {seed + 1}: {100 * number // len(steps)}%")
        loss = cross_entropy(encoder(batch), torch.tensor(choices, device=encoder.device))
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(tensors.values(), 1.0)
        adam.step()
        adam.zero_grad()
        schedule.step()
    encoder.eval()
    return {name: each.detach().cpu().numpy() for name, each in tensors.items()}


def _batches(
    encoder: Encoder, sources: Sequence[Labelled], random: np.random.Generator
) -> list[tuple[list[Passage], list[int]]]:
    examples = []
    for corpus, choices in sources:
        tokens = labelled_tokens(corpus, choices)
        answers = iter(choices[tokens].tolist())
        # Long sentences are broken at other places in each epoch, as they are when the encoder is used.
        for passage in passages(corpus, tokens, REACH, longest=int(random.integers(44, 60))):
            examples.append((passage, list(islice(answers, len(passage.asked)))))
    examples = [examples[number] for number in random.permutation(len(examples))]
    groups = batches([encoder.length(passage) for passage, _ in examples], _SUBWORDS_IN_BATCH)
    return [
        ([examples[each][0] for each in group], [choice for each in group for choice in examples[each][1]])
        for group in (groups[number] for number in random.permutation(len(groups)))
    ]
