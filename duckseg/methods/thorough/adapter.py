"""What DUCK adds to a pretrained encoder, as a value. The encoder itself is no part of a model."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from duckseg.util.arrays import Floats
from duckseg.util.files import Files, arrays_file, arrays_in, json_file


class Architecture(NamedTuple):
    base: str = "FacebookAI/xlm-roberta-base"
    """The encoder's name on the model hub."""
    layers: int = 8
    """How many of its layers run, from the first. Word structure is known by the middle ones."""
    rank: int = 32
    """Of the low-rank (LoRA) updates to its linear layers."""


class BlendWeights(NamedTuple):
    """On the two log-probabilities of a candidate. The defaults leave the ranker's alone."""

    ranker: float = 1.0
    encoder: float = 0.0


@dataclass(frozen=True, eq=False)
class Adapter:
    architecture: Architecture
    parameters: dict[str, Floats]
    """The LoRA matrices and the layers that score cuts."""
    blend: BlendWeights

    @cached_property
    def version(self) -> str:
        """Changes whenever the encoder would answer otherwise, or its answers would count otherwise."""
        digest = hashlib.sha256(repr((self.architecture, self.blend)).encode())
        for _, values in sorted(self.parameters.items()):
            digest.update(values.tobytes())
        return digest.hexdigest()[:12]

    def files(self) -> Files:
        summary = {"architecture": self.architecture._asdict(), "blend": self.blend._asdict()}
        arrays = {name: each.astype(np.float16) for name, each in self.parameters.items()}
        return {"adapter.json": json_file(summary, indent=2), "adapter.npz": arrays_file(arrays)}

    @classmethod
    def read(cls, files: Files) -> "Adapter":
        summary = json.loads(files["adapter.json"])
        parameters = {name: each.astype(np.float32) for name, each in arrays_in(files["adapter.npz"]).items()}
        return cls(Architecture(**summary["architecture"]), parameters, BlendWeights(**summary["blend"]))
