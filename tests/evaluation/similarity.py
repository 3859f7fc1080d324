"""A neural metric, as a user would write one: how close a sentence encoder finds the reference."""

import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
tokeniser, model = AutoTokenizer.from_pretrained(NAME), AutoModel.from_pretrained(NAME)


@torch.no_grad()
def embed(path):
    batch = tokeniser(Path(path).read_text("utf-8").splitlines(), padding=True, return_tensors="pt")
    return (model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)


print(*torch.cosine_similarity(*map(embed, sys.argv[1:3])).tolist(), sep="\n")
