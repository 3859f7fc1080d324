"""An encoder-decoder Transformer whose layers run in any order."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .permutation import natural_order
from .sequences import PAD
from .settings import Architecture, Variation

Dropout = Callable[[Tensor], Tensor]

# A GPU's fused attention is a little faster, but compiles for about a second on each new shape.
# Only the long trainings of wide models win that back.
FUSED_ATTENTION_WIDTH = 512
# Of each block's first output weights. Larger ones stall deep post-norm models, and layers that
# start near the identity work in any order.
BRANCH_SCALE = 0.25


def no_dropout(x: Tensor) -> Tensor:
    return x


def sinusoids(length: int, width: int, device: torch.device | None = None) -> Tensor:
    """Position encodings [length, width] in float32: all the sines, then all the cosines."""
    rates = torch.exp(torch.arange(0, width, 2, device=device) * (-math.log(10_000) / width))
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None) -> Tensor:
    """Takes and gives [batch, length, width]. `mask` is added to the scores; None means causal."""
    query, key, value = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (query, key, value))
    if query.is_cuda and heads * query.shape[3] >= FUSED_ATTENTION_WIDTH:
        mixed = functional.scaled_dot_product_attention(query, key, value, mask, 0, mask is None)
    else:
        mixed = _attend_by_products(query, key, value, mask)
    return mixed.transpose(1, 2).flatten(2)


def _attend_by_products(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """For sentences, plain products are up to ten times as fast as the CPU's fused kernel."""
    length, size = key.shape[2:]
    if mask is None:
        mask = query.new_full((length, length), -math.inf).triu_(1)
    extra = -length % (64 // key.element_size())  # softmax is fast only on whole 64-byte vectors
    key, value = (functional.pad(x, (0, 0, 0, extra)).contiguous() for x in (key, value))
    mask = functional.pad(mask, (0, extra), value=-math.inf)
    return mask.add(query @ key.mT, alpha=size**-0.5).softmax(dim=-1) @ value


class Norm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        if x.requires_grad and x.is_cpu and x.dtype == torch.bfloat16:
            # The fused kernel would sum these two gradients in bf16, and lose a third of them.
            return self.bias.addcmul(functional.layer_norm(x, self.normalized_shape), self.weight)
        return super().forward(x)


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = Norm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.query_key_value(x).chunk(3, dim=-1)
        return self.output(attend(query, key, value, self.heads, mask))


class CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = Norm(width)
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        key, value = self.key_value(memory).chunk(2, dim=-1)
        return self.output(attend(self.query(x), key, value, self.heads, mask))


class FeedForward(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.norm = Norm(width)
        self.inner = nn.Linear(width, inner)
        self.output = nn.Linear(inner, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.inner(x).relu())


Block = SelfAttention | CrossAttention | FeedForward


class Layer(nn.Module):
    def __init__(self, architecture: Architecture, decoder: bool) -> None:
        super().__init__()
        width, heads = architecture.width, architecture.heads
        self.pre_norm = architecture.norm == "pre"
        self.self_attention = SelfAttention(width, heads)
        self.cross_attention = CrossAttention(width, heads) if decoder else None
        self.feed_forward = FeedForward(width, architecture.feed_forward)

    def forward(self, x: Tensor, memory: Tensor | None, mask: Tensor, dropout: Dropout) -> Tensor:
        if self.cross_attention is None:
            x = self.residual(self.self_attention, dropout, x, mask)
        else:
            x = self.residual(self.self_attention, dropout, x, None)
            x = self.residual(self.cross_attention, dropout, x, memory, mask)
        return self.residual(self.feed_forward, dropout, x)

    def residual(self, block: Block, dropout: Dropout, x: Tensor, *rest: Tensor | None) -> Tensor:
        if self.pre_norm:
            return x + dropout(block(block.norm(x), *rest))
        return block.norm(x + dropout(block(x, *rest)))


class Stack(nn.Module):
    def __init__(self, architecture: Architecture, decoder: bool) -> None:
        super().__init__()
        depth = architecture.decoder_layers if decoder else architecture.encoder_layers
        self.layers = nn.ModuleList(Layer(architecture, decoder) for _ in range(depth))
        self.norm = Norm(architecture.width) if architecture.norm == "pre" else nn.Identity()

    def forward(
        self, x: Tensor, order: Sequence[int], memory: Tensor | None, mask: Tensor, dropout: Dropout
    ) -> Tensor:
        for index in order:
            x = self.layers[index](x, memory, mask, dropout)
        return self.norm(x)

    def prune(self, depth: int) -> None:
        """Keeps that many layers, evenly spaced, beginning with the first."""
        step = (len(self.layers) - 1) / max(1, depth - 1)
        self.layers = nn.ModuleList(self.layers[round(n * step)] for n in range(depth))


class Transformer(nn.Module):
    """Sentences are padded on the right. Sources end with END; decoder inputs begin with START."""

    def __init__(self, architecture: Architecture, source_size: int, target_size: int) -> None:
        super().__init__()
        if architecture.tie == "all" and source_size != target_size:
            raise ValueError("`tie: all` needs one dictionary for both sides: use `tie: output`")
        self.architecture = architecture
        width, tie = architecture.width, architecture.tie
        self.target_embedding = _embedding(target_size, width)
        self.source_embedding = (
            self.target_embedding if tie == "all" else _embedding(source_size, width)
        )
        self.output_embedding = (
            _embedding(target_size, width) if tie == "none" else self.target_embedding
        )
        self.encoder = Stack(architecture, decoder=False)
        self.decoder = Stack(architecture, decoder=True)
        for module in self.modules():
            if isinstance(module, Block):
                _initialise(module)

    def forward(self, source: Tensor, target: Tensor, variation: Variation | None = None) -> Tensor:
        """Logits [batch, target length, target size] for the token after each of `target`."""
        return functional.linear(self.states(source, target, variation), self.output_embedding)

    def states(
        self,
        source: Tensor,
        target: Tensor,
        variation: Variation | None = None,
        dropout: Dropout = no_dropout,
    ) -> Tensor:
        """What the output layer reads: [batch, target length, width]."""
        variation = variation or natural_order(self.architecture)
        memory, mask = self.encode(source, variation.encoder, dropout)
        x = dropout(self.embed(target, self.target_embedding))
        return self.decoder(x, variation.decoder, memory, mask, dropout)

    def encode(
        self, source: Tensor, order: Sequence[int], dropout: Dropout = no_dropout
    ) -> tuple[Tensor, Tensor]:
        """The memory [batch, length, width], and a mask [batch, 1, 1, length] of 0 and -inf."""
        x = dropout(self.embed(source, self.source_embedding))
        mask = torch.where(source == PAD, -math.inf, 0.0).to(x.dtype)[:, None, None]
        return self.encoder(x, order, None, mask, dropout), mask

    def embed(self, ids: Tensor, embedding: Tensor) -> Tensor:
        width = self.architecture.width
        positions = sinusoids(ids.shape[1], width, ids.device)
        x = positions.add(functional.embedding(ids, embedding), alpha=math.sqrt(width))
        return x.to(next(self.encoder.parameters()).dtype)  # embeddings may be more precise


def _embedding(size: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(size, width).normal_(std=width**-0.5))


@torch.no_grad()
def _initialise(block: Block) -> None:
    """fairseq's sizes, except that each block starts small beside the residual stream."""
    for linear in block.children():
        if isinstance(linear, nn.Linear):
            linear.bias.zero_()
            if not isinstance(block, FeedForward):  # which keeps torch's smaller default
                nn.init.xavier_uniform_(linear.weight)
    block.output.weight *= BRANCH_SCALE
