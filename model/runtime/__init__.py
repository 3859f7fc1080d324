"""Devices, CUDA graphs and distributed training."""
