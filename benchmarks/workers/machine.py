"""Prints what a device's figures were taken with."""

import sys

import torch

from stillhouse.model.runtime.devices import compute_dtype, describe

if __name__ == "__main__":
    device = sys.argv[1]
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("The gpu row needs a GPU, and torch finds none.")
    bf16 = "with" if compute_dtype(device, "auto") == torch.bfloat16 else "without"
    threads = torch.get_num_threads()
    print(f"{describe(device)} {bf16} bf16, {threads} threads, torch {torch.__version__}")
