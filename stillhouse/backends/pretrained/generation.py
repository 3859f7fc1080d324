"""Search with transformers' own `generate`: on a GPU, and for dev scores during fine-tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig

from stillhouse.backends.pretrained.tokeniser import Symbols
from stillhouse.model.runtime.devices import describe
from stillhouse.model.search.hypothesis import TOP_K, Hypothesis, length_limit, length_penalty
from stillhouse.model.settings import Search

_ROWS = {"cpu": 64, "cuda": 256}  # beams in a batch


@dataclass
class Generator:
    network: Any
    table: Symbols
    prefixes: tuple[tuple[int, ...], tuple[int, ...]]
    settings: Search

    @property
    def hardware(self) -> str:
        return describe(self.network.device)

    def search(
        self, sources: Sequence[Sequence[int]], n_best: int, batch_size: int | None
    ) -> list[list[Hypothesis]]:
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        size = batch_size or max(_ROWS[self.network.device.type] // self.settings.beam, 1)
        if self.settings.samples:  # alone and from one seed, it is the same among any others
            size, n_best = 1, self.settings.samples
        found: dict[int, list[Hypothesis]] = {}
        # `generate` fills what it is not given from the model's own settings.
        stored, self.network.generation_config = self.network.generation_config, GenerationConfig()
        try:
            for batch in (order[start : start + size] for start in range(0, len(order), size)):
                found.update(zip(batch, self._generate([sources[n] for n in batch]), strict=True))
        finally:
            self.network.generation_config = stored
        return [found[index][:n_best] for index in range(len(sources))]

    @torch.no_grad()
    def _generate(self, sources: list[Sequence[int]]) -> list[list[Hypothesis]]:
        table, samples, device = self.table, self.settings.samples, self.network.device
        beam = 1 if samples else self.settings.beam
        rows = [torch.tensor([*self.prefixes[0], *ids, table.end]) for ids in sources]
        padded = pad_sequence(rows, batch_first=True, padding_value=table.pad).to(device)
        start = [table.start, *self.prefixes[1]]
        beams = {"num_beams": beam, "num_return_sequences": beam, "early_stopping": True}
        sampling = {
            "do_sample": True,
            "top_k": TOP_K,
            "num_return_sequences": samples,
            "output_logits": True,
        }
        settings = GenerationConfig(
            max_new_tokens=min(length_limit(len(sources[0])), table.longest),
            pad_token_id=table.pad,
            eos_token_id=table.end,
            decoder_start_token_id=table.start,
            suppress_tokens=table.closed,
            use_cache=True,
            return_dict_in_generate=True,
            output_scores=True,
            **(beams | {"length_penalty": self.settings.alpha} if beam > 1 else {}),
            **(sampling if samples else {}),
        )
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(1)
            result = self.network.generate(
                input_ids=padded,
                attention_mask=padded != table.pad,
                decoder_input_ids=padded.new_tensor([start] * len(rows)),
                generation_config=settings,
            )
        chosen = result.sequences[:, len(start) :]
        if beam > 1:
            scores = self.network.compute_transition_scores(
                result.sequences, result.scores, result.beam_indices
            )
        else:  # a step at a time, which spares a copy of all scores
            steps = zip(result.logits or result.scores, chosen.T, strict=True)
            scores = torch.cat(
                [step.log_softmax(1).gather(1, at[:, None]) for step, at in steps], 1
            )
        found = list(map(self._hypothesis, chosen.tolist(), scores.tolist()))
        size = samples or beam
        groups = (found[first : first + size] for first in range(0, len(found), size))
        return [sorted(group, key=lambda hypothesis: -hypothesis.score) for group in groups]

    def _hypothesis(self, ids: list[int], scores: list[float]) -> Hypothesis:
        length = ids.index(self.table.end) if self.table.end in ids else len(ids)
        total = sum(scores[: length + 1])
        return Hypothesis(ids[:length], total / length_penalty(length + 1, self.settings))
