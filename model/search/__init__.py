"""Beam search with ensembles and incremental decoding."""
