"""A tiny random encoder of the real one's architecture, to stand in for it."""

import hashlib

import numpy as np
import pytest

from duckseg.methods.thorough import installation
from duckseg.methods.thorough.adapter import Adapter, Architecture, BlendWeights
from duckseg.model import Model
from duckseg.text.forms import LETTERS

ARCHITECTURE = Architecture(layers=1, rank=2)
HOMOGRAPHS = (
    "ישבנו בצל העץ ושתינו מים קרים. עלינו על האוטובוס ונסענו לשוק. קנינו שם בצל ולבן, ושמן לשמה של אמא.\n"
    "המורה ביקשה שכר על עבודתה. ברק ראה ברק בשמים, ומשנה לשנה הוא משנה את דעתו.\n"
    "שבתה של הכיתה לקחה כלב לטיול, והמנהל שמר על שמו. בקר לחברו ומכר לו מספר ספרים."
)
"""Text with many tokens that the ranker doubts."""


def build(folder):
    """Fills the folder, and returns an adapter whose opinions are strong and depend on the sentence."""
    if not installation.has_packages():
        pytest.skip("needs the extra duckseg[encoder]")
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import XLMRobertaConfig, XLMRobertaModel

    from duckseg.methods.thorough.network import Encoder

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *LETTERS, "▁ב", "▁ה", "ים", "צל", "."]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = XLMRobertaConfig(vocab_size=len(pieces), max_position_embeddings=514, **sizes)
    XLMRobertaModel(config).save_pretrained(folder)
    random = np.random.default_rng(0)
    parameters = {
        name: random.normal(0, 0.25, tensor.shape).astype(np.float32)
        for name, tensor in Encoder(folder, ARCHITECTURE).trainable().items()
    }
    return Adapter(ARCHITECTURE, parameters, BlendWeights(ranker=0.5, encoder=1.0))


def stand_in(monkeypatch, folder, adapter):
    """Makes it the encoder that is set up, and that every model's adapter is for."""
    monkeypatch.setenv("DUCK_ENCODER", str(folder))
    for name in installation.SHA256:
        digest = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        monkeypatch.setitem(installation.SHA256, name, digest)
    monkeypatch.setattr(Model, "adapter", property(lambda _: adapter))
