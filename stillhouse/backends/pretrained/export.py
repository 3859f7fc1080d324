"""A pretrained model as a CTranslate2 model, in a folder that holds its tokeniser."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import transformers as loaders

from stillhouse.backends.folder import Quantization
from stillhouse.backends.pretrained.record import complete_folder
from stillhouse.backends.pretrained.weights import PretrainedModel
from stillhouse.backends.quantization import CLOSED, save_quantized

# By model type: its loader, and whether it normalises before each block and after the embeddings.
# Marian's own loader drops the last row as padding, which an added symbol is not.
_LOADERS: dict[str, tuple[Any, bool, bool]] = {
    "marian": (loaders.BartLoader, False, False),
    "m2m_100": (loaders.M2M100Loader, True, False),
    "mbart": (loaders.MBartLoader, True, True),
    "t5": (loaders.T5Loader, True, False),
    "mt5": (loaders.MT5Loader, True, False),
}


@torch.no_grad()
def export_pretrained(model: PretrainedModel, out: Path, quantization: Quantization) -> None:
    config, table = model.network.config, model.symbols()
    loader, config.normalize_before, config.normalize_embedding = _LOADERS[config.model_type]
    spec = loader().get_model_spec(model.network)
    bias = getattr(model.network, "final_logits_bias", torch.zeros(config.vocab_size)).flatten()
    spec.decoder.projection.bias = bias.index_fill(0, torch.tensor(table.closed), CLOSED)
    spec.register_source_vocabulary(table.symbols)
    spec.register_target_vocabulary(table.symbols)
    spec.config.bos_token = spec.config.decoder_start_token = table.symbols[table.start]
    spec.config.eos_token = table.symbols[table.end]
    spec.config.unk_token = table.symbols[table.unknown]
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = getattr(config, "layer_norm_epsilon", 1e-5)
    save_quantized(spec, out, quantization)
    model.save_tokeniser(out)
    complete_folder(out, model.record.model_copy(update={"export": quantization}))
