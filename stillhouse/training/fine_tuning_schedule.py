"""How long a pretrained model is fine-tuned, and how often it is validated."""

import math
from dataclasses import replace

from stillhouse.model.settings import Training
from stillhouse.model.training.resolved import count_updates

BATCH_TOKENS = 1024
# Dev pairs for a score and for a loss. All of them would take as long as the training itself.
DEV_PAIRS, LOSS_PAIRS = 500, 200
_EPOCHS, _EPOCHS_FOR_NEW_LANGUAGE, _FEWEST_UPDATES = 3, 10, 100
_WARMUP_SHARE, _VALIDATIONS = 0.05, 3


def scheduled(training: Training, batches: int, known: bool) -> Training:
    """With the length in `updates` alone. `known`: the model translates this direction already."""
    epochs = _EPOCHS if known else _EPOCHS_FOR_NEW_LANGUAGE
    updates = count_updates(training, batches / training.accumulate, epochs, _FEWEST_UPDATES)
    defaults = {
        "warmup_updates": math.ceil(_WARMUP_SHARE * updates),
        "batch_tokens": BATCH_TOKENS,
        "validate_every": math.ceil(updates / _VALIDATIONS),
    }
    return replace(training.with_defaults(defaults), epochs=None, length=None, updates=updates)
