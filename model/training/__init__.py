"""Training: the loop, its loss, optimisers, batches and checkpoints."""
