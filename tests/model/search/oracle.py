"""Slow, plain searches on the uncached model, and small models to run them on."""

import itertools
import random
from functools import cache

import torch

from stillhouse.model.permutation import natural_order
from stillhouse.model.search.searcher import Member
from stillhouse.model.sequences import END, PAD, SPECIAL_IDS, START
from stillhouse.model.settings import Architecture
from stillhouse.model.transformer import Transformer


def random_model(seed=0, size=20, target_size=None, **shape):
    """Its biases and norms are random too."""
    torch.manual_seed(seed)
    small = {"encoder_layers": 2, "decoder_layers": 2, "width": 16, "feed_forward": 24, "heads": 2}
    model = Transformer(Architecture(**small | {"tie": "none"} | shape), size, target_size or size)
    model.requires_grad_(False)
    for weight in model.parameters():
        weight += 0.2 * torch.randn_like(weight)
    return model


@cache
def copying_model(size=20):
    """Half trained to copy, so that it is unsure and ends sentences at many lengths."""
    model = random_model(size=size).requires_grad_(True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    for seed in range(50):
        rows = [[START, *ids, END] for ids in random_sources(32, size, 6, seed)]
        batch = torch.tensor([row + [PAD] * (8 - len(row)) for row in rows])
        logits = model(batch[:, 1:], batch[:, :-1])
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits.mT, batch[:, 1:], ignore_index=PAD).backward()
        optimizer.step()
    return model.requires_grad_(False)


def member(model, variation=None, tags=()):
    return Member(model, variation or natural_order(model.architecture), tags)


def random_sources(count, size=20, longest=4, seed=0):
    draw, words = random.Random(seed), range(SPECIAL_IDS, size, max(size // 16, 1))
    return [draw.choices(words, k=draw.randint(1, longest)) for _ in range(count)]


def log_probabilities(members, source, prefixes):
    """[prefixes, length + 1, size]: the log of the members' mean probability."""
    target = torch.tensor([[START, *prefix] for prefix in prefixes])
    each = [
        m.model(torch.tensor([[*m.tags, *source, END]] * len(prefixes)), target, m.variation)
        for m in members
    ]
    return torch.stack(each).double().softmax(-1).mean(0).log()


def penalty(length, search):
    return {"power": length, "gnmt": (5 + length) / 6}[search.length_penalty] ** search.alpha


def score(members, source, ids, search):
    table = log_probabilities(members, source, [ids])[0]
    total = sum(table[place, token].item() for place, token in enumerate([*ids, END]))
    return total / penalty(len(ids) + 1, search)


def greedy(members, source, limit):
    ids = []
    while len(ids) < limit:
        row = log_probabilities(members, source, [ids])[0, -1].tolist()
        token = max([*range(SPECIAL_IDS, len(row)), *[END] * bool(ids)], key=row.__getitem__)
        if token == END:
            break
        ids.append(token)
    return ids


def beam(members, source, search, limit, n_best):
    """Goes on until a beamful has ended and the n-th best of those is ahead of all live beams."""
    live, ended = [(0.0, [])], []
    for step in range(limit + 1):
        rows = log_probabilities(members, source, [ids for _, ids in live])[:, -1].tolist()
        pairs = list(zip(live, rows, strict=True))
        grown = [
            (total + row[token], [*ids, token])
            for (total, ids), row in pairs
            for token in range(SPECIAL_IDS, len(row))
        ]
        live = sorted(grown, reverse=True)[: search.beam] if step < limit else []
        endings = [(total + row[END], [*ids, END]) for (total, ids), row in pairs if ids]
        for total, ids in sorted(live + endings, reverse=True)[: search.beam]:
            if ids[-1] == END:
                ended.append((total / penalty(step + 1, search), ids[:-1]))
        ended.sort(reverse=True)
        if not live or (
            len(ended) >= search.beam
            and ended[n_best - 1][0] >= live[0][0] / penalty(step + 1, search)
        ):
            break
    return ended[:n_best]


def exhaustive(members, source, search, limit):
    words = range(SPECIAL_IDS, len(members[0].model.output_embedding))
    ranked = []
    for length in range(1, limit + 1):
        every = list(itertools.product(words, repeat=length))
        chosen = torch.tensor([[*ids, END] for ids in every])[..., None]
        totals = log_probabilities(members, source, every).gather(2, chosen).sum((1, 2))
        scores = (totals / penalty(length + 1, search)).tolist()
        ranked += zip(scores, map(list, every), strict=True)
    return sorted(ranked, reverse=True)
