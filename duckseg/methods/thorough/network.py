"""A pretrained encoder with low-rank updates, and a BiLSTM over a word's letters that scores each cut."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from peft import LoraConfig, LoraModel
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModel
from transformers.utils import logging

from duckseg.methods.ranker.letters import Letters
from duckseg.methods.thorough.adapter import Adapter, Architecture
from duckseg.methods.thorough.passages import Passage, batches
from duckseg.util.arrays import Floats

_ALPHABET, _LETTER_WIDTH, _WIDTH = 64, 32, 128
_MOST_LETTERS, _MOST_SUBWORDS = 40, 12
"""Of a word. Longer ones are read in part, so that a passage always fits the encoder."""
_SUBWORDS_AT_ONCE = 1024
NO_CANDIDATE = -1e9


class _Word(NamedTuple):
    subwords: list[int]
    letters: list[int]
    subword_of: list[int]
    """For each letter, its place in `subwords`."""


class Encoder(nn.Module):
    """Scores the candidates of the tokens that passages ask about. It runs on a GPU if there is one."""

    def __init__(self, folder: Path, architecture: Architecture) -> None:
        """Untrained, over the pretrained encoder in the folder."""
        super().__init__()
        # It would list every layer that is left out.
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        base = AutoModel.from_pretrained(
            folder,
            num_hidden_layers=architecture.layers,
            add_pooling_layer=False,
            use_safetensors=True,
            local_files_only=True,
        )
        self._special = base.config.bos_token_id, base.config.eos_token_id, base.config.pad_token_id
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._word = lru_cache(100_000)(self._read_word)
        targets = ["query", "key", "value", "dense"]
        config = LoraConfig(r=architecture.rank, lora_alpha=architecture.rank, target_modules=targets)
        self.base: nn.Module = LoraModel(base, config, "default")
        self.subword = nn.Linear(base.config.hidden_size, _WIDTH)
        self.word = nn.Linear(base.config.hidden_size, _WIDTH)
        self.letter = nn.Embedding(2 * _ALPHABET, _LETTER_WIDTH)
        self.lstm = nn.LSTM(_WIDTH + _LETTER_WIDTH, _WIDTH, batch_first=True, bidirectional=True)
        self.cut = nn.Sequential(nn.Linear(4 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.to(self.device)

    @classmethod
    def trained(cls, folder: Path, adapter: Adapter) -> "Encoder":
        """Ready to run, with the updates added into the encoder's own weights."""
        encoder = cls(folder, adapter.architecture)
        with torch.no_grad():
            for name, tensor in encoder.trainable().items():
                tensor.copy_(torch.from_numpy(adapter.parameters[name]))
        assert isinstance(encoder.base, LoraModel)
        encoder.base = encoder.base.merge_and_unload()
        return encoder.eval()

    def trainable(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def length(self, passage: Passage) -> int:
        """In subwords."""
        return 2 + sum(len(self._word(form).subwords) for form in passage.forms)

    def log_probabilities(self, passages: Sequence[Passage]) -> Floats:
        """For each candidate of each token that is asked about, in order."""
        rows: dict[int, Floats] = {}
        with torch.inference_mode():
            for numbers in batches(list(map(self.length, passages)), _SUBWORDS_AT_ONCE):
                scores = self([passages[number] for number in numbers]).log_softmax(1).cpu().numpy()
                bounds = np.cumsum([len(passages[number].asked) for number in numbers])
                for number, own in zip(numbers, np.split(scores, bounds), strict=False):
                    rows[number] = own[own > NO_CANDIDATE / 2]
        return np.concatenate([np.zeros(0, np.float32), *(rows[number] for number in sorted(rows))])

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        """A row of logits for each token asked about, padded with `NO_CANDIDATE`: the sums of their cuts'."""
        begin, end, padding = self._special
        lines, asked = list[list[int]](), []
        for passage in passages:
            words, line, starts = list(map(self._word, passage.forms)), [begin], []
            for word in words:
                starts.append(len(line))
                line += word.subwords
            asked += [(len(lines), starts[place], words[place]) for place in passage.asked]
            lines.append([*line, end])
        ids = self._padded(lines, padding)
        vectors = self.base(input_ids=ids, attention_mask=ids != padding).last_hidden_state
        places = [[line * ids.shape[1] + start + at for at in word.subword_of] for line, start, word in asked]
        cuts = self._cut_logits(vectors.flatten(0, 1), places, [word.letters for *_, word in asked])
        options = [each for passage in passages for each in passage.candidates]
        has_cut = np.zeros((len(options), max(map(len, options)), cuts.shape[1]), np.float32)
        offsets = np.full(has_cut.shape[:2], NO_CANDIDATE, np.float32)
        for token, candidates in enumerate(options):
            offsets[token, : len(candidates)] = 0
            for number, candidate in enumerate(candidates):
                has_cut[token, number, [cut - 1 for cut in candidate if cut < _MOST_LETTERS]] = 1
        totals = torch.as_tensor(has_cut, device=self.device) @ cuts
        logits: Tensor = totals[..., 0] + torch.as_tensor(offsets, device=self.device)
        return logits

    def _cut_logits(self, vectors: Tensor, places: list[list[int]], letters: list[list[int]]) -> Tensor:
        """For each word, a column with a logit for a cut after each letter but the last."""
        index, codes = self._padded(places, 0), self._padded(letters, 0)
        is_letter = (codes > 0)[..., None]
        words = (self.word(vectors)[index] * is_letter).sum(1, keepdim=True) / is_letter.sum(1, keepdim=True)
        inputs = torch.cat([self.subword(vectors)[index] + words, self.letter(codes)], 2)
        packed = pack_padded_sequence(inputs, list(map(len, letters)), batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        logits: Tensor = self.cut(torch.cat([states[:, :-1], states[:, 1:]], 2))
        return logits

    def _read_word(self, form: str) -> _Word:
        form = form[:_MOST_LETTERS]
        encoding = self._tokenizer.encode(form, add_special_tokens=False)
        # In running text, punctuation has no space before it.
        kept = slice(int(len(encoding) > 1 and len(form) == 1 and not form.isalnum()), _MOST_SUBWORDS)
        subwords = encoding.ids[kept] or [self._special[1]]
        starts = [start for start, _ in encoding.offsets[kept]]
        subword_of = (np.searchsorted(starts, np.arange(len(form)), "right") - 1).clip(0)
        opens_subword = np.diff(subword_of, prepend=-1) > 0
        return _Word(
            subwords, (Letters([form]).codes + _ALPHABET * opens_subword).tolist(), subword_of.tolist()
        )

    def _padded(self, rows: list[list[int]], padding: int) -> Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [padding] * (width - len(row)) for row in rows], device=self.device)
