"""One update of a pretrained model: gradients from a working copy, applied to float32 weights."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from stillhouse.backends.pretrained.weights import PretrainedModel
from stillhouse.model.runtime.devices import compute_dtype
from stillhouse.model.sequences import PAD, SPECIAL_IDS
from stillhouse.model.training.batching import Batch
from stillhouse.model.training.dropout import SeededDropout
from stillhouse.model.training.flat_weights import FlatWeights
from stillhouse.model.training.loss import output_loss
from stillhouse.model.training.optimizers import Optimizer
from stillhouse.model.training.resolved import ResolvedTraining

_RIVALS = 256  # unused symbols in each batch's softmax
_RIVAL_CHUNK = 2048  # scored at once, so that their logits stay in the cache
_LONGEST_MASK = 1 << 23


class Trainable:
    """The part of a model that learns: its layers or their adapters, and some embeddings.

    A small corpus uses few of a vocabulary's symbols. Only their rows get gradients and Adam's
    moments, which saves memory and most of the output layer's work.
    """

    def __init__(self, model: PretrainedModel, used: Tensor, lora_rank: int, seed: int) -> None:
        self.used, self.tables, self.adapted = used, model.embeddings(), None
        if lora_rank:
            from peft import LoraConfig, get_peft_model

            torch.manual_seed(seed)
            lora = LoraConfig(r=lora_rank, lora_alpha=2 * lora_rank, target_modules="all-linear")
            self.adapted = get_peft_model(model.network, lora)
        for name, weight in model.network.named_parameters():
            if "embed_positions" in name or any(weight is table for table in self.tables):
                weight.requires_grad_(False)
        self.layers = [weight for weight in model.network.parameters() if weight.requires_grad]

    def read(self) -> list[Tensor]:
        return [*(table[self.used] for table in self.tables), *self.layers]

    @torch.no_grad()
    def write(self, values: list[Tensor]) -> None:
        for table, rows in zip(self.tables, values, strict=False):
            table[self.used] = rows.to(table)
        torch._foreach_copy_(self.layers, values[len(self.tables) :])

    def merge_adapters(self) -> None:
        if self.adapted:
            self.adapted.merge_and_unload()


class PretrainedLearner:
    """In its batches, a symbol's id is that of the model plus `SPECIAL_IDS`."""

    def __init__(
        self,
        model: PretrainedModel,
        used: Iterable[int],
        lora_rank: int,
        settings: ResolvedTraining,
        seed: int,
        device: torch.device,
    ) -> None:
        self.network, self.settings, self.device = model.network, settings, device
        self.dtype = compute_dtype(device, settings.precision)
        table = model.symbols()
        marks = [table.pad, table.start, table.end, table.unknown]
        # Padding has the first row, where the loss expects it.
        self.used = torch.tensor([table.pad, *sorted({*used, *marks} - {table.pad})])
        self.part = Trainable(model, self.used, lora_rank, seed)
        masters = nn.ParameterList(each.detach() for each in self.part.read())
        self.weights = FlatWeights(masters, device)
        self.masters: list[Tensor] = list(masters)
        self.optimizer = Optimizer(self.weights, settings, self.dtype)

        size = len(table.symbols)
        bias = getattr(self.network, "final_logits_bias", torch.zeros(1, size))[0]
        self.bias = bias.to(device) if bias.any() else None
        self.network.to(device, self.dtype)
        self.symbol = torch.tensor([*marks[:SPECIAL_IDS], *range(size)], device=device)
        self.row = torch.full((size,), -1, device=device)
        self.row[self.used] = torch.arange(len(self.used), device=device)
        self.unused = self._with_bias(self.part.tables[-1], slice(None))[self.row < 0]
        self.dropout = _Dropout(seed, device, self.dtype)
        for stack in self.network.get_encoder(), self.network.get_decoder():
            stack.layerdrop = 0.0
            place = [each is stack.embed_tokens.weight for each in self.part.tables].index(True)
            stack.embed_tokens.register_forward_hook(partial(self._embed, self.masters[place]))

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights.values, **self.optimizer.state()}

    def accumulate(self, batches: Mapping[int, Batch], update: int) -> Tensor:
        """Sums the gradients of numbered batches into `weights.gradient`, and gives their loss."""
        self.refresh().train()
        sources = [*self.masters[: len(self.part.tables)], *self.part.layers]
        sums: list[Any] = [master.grad for master in self.masters]
        total = torch.zeros((), device=self.device)
        if not batches:
            self.weights.gradient.zero_()
        for place, (number, batch) in enumerate(batches.items()):
            self.dropout.start_batch(number)
            loss = self._loss(*self._symbols(batch))
            gather = torch._foreach_add_ if place else torch._foreach_copy_
            gather(sums, torch.autograd.grad(loss, sources, materialize_grads=True))
            total += loss.detach()
        return total

    def step(self, update: int, tokens: int) -> None:
        peak, updates = self.settings.learning_rate, self.settings.updates
        warmup = self.settings.warmup_updates or 1
        rate = peak * min(update / warmup, (updates + 1 - update) / max(updates + 1 - warmup, 1))
        self.optimizer.step(*torch.tensor([rate, tokens], device=self.device))

    def refresh(self) -> Any:
        """The working copy, with the latest weights."""
        self.part.write(self.masters)
        return self.network.eval()

    @torch.no_grad()
    def dev_loss(self, batches: Iterable[Batch]) -> float:
        """Cross entropy per token over the whole vocabulary, without dropout or smoothing."""
        self.refresh()
        output, total, tokens = self._with_bias(self.part.tables[-1], slice(None)).float(), 0.0, 0
        for batch in batches:
            source, target = self._symbols(batch)
            real = target[:, 1:] != self.symbol[PAD]
            logits = self._states(source, target)[real] @ output.to(self.dtype).T
            total += functional.cross_entropy(
                logits.float(), target[:, 1:][real], reduction="sum"
            ).item()
            tokens += batch.tokens
        return total / tokens

    def _symbols(self, batch: Batch) -> tuple[Tensor, Tensor]:
        source, target = (
            self.symbol[torch.from_numpy(side[:, side.any(0)]).to(self.device)]
            for side in (batch.source, batch.target)
        )
        return source, target

    def _loss(self, source: Tensor, target: Tensor) -> Tensor:
        with self.dropout:
            passes = [self._states(source, target) for _ in range(self.settings.passes)]
        labels = self.row[target[:, 1:]]
        output = self._with_bias(self.masters[len(self.part.tables) - 1], self.used)
        output = torch.cat([output, self._rivals(passes[0], output, labels).float()])
        smoothing, consistency = self.settings.label_smoothing, self.settings.consistency
        return output_loss(passes, output, labels, smoothing, consistency)

    def _states(self, source: Tensor, target: Tensor) -> Tensor:
        """What the output layer multiplies: [rows, length, width]."""
        network, mask = self.network, source != self.symbol[PAD]
        encoded = network.get_encoder()(input_ids=source, attention_mask=mask).last_hidden_state
        states = network.get_decoder()(
            input_ids=target[:, :-1],
            encoder_hidden_states=encoded,
            encoder_attention_mask=mask,
            use_cache=False,
        ).last_hidden_state
        if getattr(network.config, "scale_decoder_outputs", False):
            states = states * network.config.d_model**-0.5
        return states if self.bias is None else functional.pad(states, (0, 1), value=1.0)

    def _with_bias(self, rows: Tensor, symbols: Tensor | slice) -> Tensor:
        """The output layer's bias as one more column, which meets a 1 in the states."""
        if self.bias is None:
            return rows
        return torch.cat([rows, self.bias[symbols, None].to(rows.dtype)], 1)

    @torch.no_grad()
    def _rivals(self, states: Tensor, output: Tensor, labels: Tensor) -> Tensor:
        """The rows of the unused symbols that come nearest to beating a label.

        Without them in the softmax, the model would never unlearn a word that the corpus lacks.
        """
        if len(self.unused) <= _RIVALS:
            return self.unused
        states, real = states.flatten(0, 1), labels.flatten() != PAD
        to_beat = (states * output[labels.flatten()]).sum(1).where(real, torch.inf).to(self.dtype)
        leads = [
            (states @ rows.T).sub_(to_beat[:, None]).amax(0)
            for rows in self.unused.split(_RIVAL_CHUNK)
        ]
        return self.unused[torch.cat(leads).topk(_RIVALS).indices]

    def _embed(self, rows: Tensor, layer: nn.Module, ids: tuple[Tensor], found: Tensor) -> Tensor:
        """While training, embeddings come from the rows that learn."""
        if not layer.training:
            return found
        scale = getattr(layer, "embed_scale", 1)
        return (functional.embedding(self.row[ids[0]], rows) * scale).to(self.dtype)


class _Dropout(TorchFunctionMode):
    """Inside it, the model's dropout is `SeededDropout`: repeatable, and fast on a CPU."""

    def __init__(self, seed: int, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__()
        self._of_rate = cache(lambda rate: SeededDropout(rate, seed, _LONGEST_MASK, device, dtype))
        self._number, self._started = 0, set[float]()

    def start_batch(self, number: int) -> None:
        self._number, self._started = number, set()

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is not functional.dropout or not (rate := kwargs["p"]):
            return function(*args, **kwargs or {})
        dropout, (values,) = self._of_rate(rate), args
        if rate not in self._started:
            self._started.add(rate)
            dropout.start_batch(self._number)
        if values.is_cuda or values.numel() <= _LONGEST_MASK:
            return dropout(values)
        return torch.cat([*map(dropout, values.flatten().split(_LONGEST_MASK))]).view_as(values)
