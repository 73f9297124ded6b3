"""Hides some of what is known of some forms, since the errors are on those of which little is known."""

from dataclasses import replace

import numpy as np

from duckseg.methods.ranker.features import Features
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, USAGE_STEPS
from duckseg.util.arrays import Mask

_FEATURE_DROPOUT = 0.3


def augment(features: Features, random: np.random.Generator, frequency_noise: float) -> Features:
    """Drops label counts and embeddings, and makes the share `frequency_noise` of the forms look rarer."""
    sizes = np.diff(features.first)

    def kept(rate: float, columns: int = 1) -> Mask:
        return np.repeat(random.random((len(sizes), columns)) > rate, sizes, axis=0)

    is_kept = kept(_FEATURE_DROPOUT, features.embedding_ids.shape[1])
    is_kept[:, :2] = True  # The affixes themselves.
    features = replace(
        features,
        label_counts=features.label_counts * kept(_FEATURE_DROPOUT),
        tags=features.tags * kept(_FEATURE_DROPOUT)[:, 0],
        embedding_ids=features.embedding_ids * is_kept,
    )
    if not frequency_noise:
        return features
    room = np.maximum(features.profiles[features.first[:-1], 0].astype(np.int16) - FREQUENCY_STEPS, 0)
    drop = np.repeat((room * random.random(len(sizes))).astype(np.uint8), sizes)[:, None]
    drop *= ~kept(frequency_noise)
    log_count = features.usage[:, :1] - drop * np.float32(USAGE_STEPS / FREQUENCY_STEPS / 3)
    usage = features.usage * (log_count > USAGE_STEPS / 3)
    usage[:, :1] = np.where(usage[:, :1], np.round(log_count), 0)
    profiles = (features.profiles - drop) * (features.profiles > drop + FREQUENCY_STEPS // 2)
    return replace(features, profiles=profiles, usage=usage)
