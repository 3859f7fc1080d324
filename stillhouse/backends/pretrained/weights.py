"""A pretrained model in transformers: loading it safely, adding symbols, and saving it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from torch import Tensor

from stillhouse.backends.folder import damaged
from stillhouse.backends.pretrained.record import Record, complete_folder
from stillhouse.backends.pretrained.tokeniser import Symbols, Tokeniser
from stillhouse.errors import UserError

_OWN_CODE_ONLY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


@dataclass
class PretrainedModel:
    network: Any  # a transformers model
    tokenizer: Any  # transformers' own, which is saved with it
    record: Record

    @classmethod
    def load(cls, folder: Path, record: Record, dropout: float | None = None) -> "PretrainedModel":
        if record.export:
            raise UserError(
                f"{folder} is an export, which can only translate. "
                "Name the model folder that it was made from."
            )
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(folder, **_OWN_CODE_ONLY)
            if dropout is not None:
                setattr(config, _dropout_key(config), dropout)
            network, found = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                weights_only=True,  # a pickle may hold tensors, and nothing that runs
                attn_implementation="eager",  # a config could name a kernel to download
                output_loading_info=True,
                **_OWN_CODE_ONLY,
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_OWN_CODE_ONLY)
        except MemoryError:
            raise
        except Exception as error:  # its loaders raise all kinds
            cause = str(error).strip().partition("\n")[0][:200]
            raise damaged(folder, f"transformers cannot load it safely ({cause})") from None
        if missing := sorted(found["missing_keys"]):
            raise damaged(folder, f"its weights lack {missing[0]}")
        if len(tokenizer) < config.vocab_size / 2:  # without its files, transformers makes one up
            raise damaged(folder, "its tokeniser's files are missing, or are another model's")
        parameters = {"parameters": network.num_parameters()}
        return cls(network, tokenizer, record.model_copy(update=parameters))

    @property
    def dropout(self) -> float:
        return getattr(self.network.config, _dropout_key(self.network.config))

    def embeddings(self) -> list[torch.nn.Parameter]:
        """The distinct matrices with a row for each symbol. The output layer's is last."""
        network = self.network
        layers = [network.get_encoder().embed_tokens, network.get_decoder().embed_tokens]
        weights = [network.get_input_embeddings().weight, *(layer.weight for layer in layers)]
        output = network.lm_head.weight
        return [*(each for each in dict.fromkeys(weights) if each is not output), output]

    def symbols(self) -> Symbols:
        config, tokenizer = self.network.config, self.tokenizer
        names = {id_: symbol for symbol, id_ in tokenizer.get_vocab().items()}
        names |= getattr(tokenizer, "id_to_lang_token", {})
        symbols = [names.get(id_, f"<unused_{id_}>") for id_ in range(config.vocab_size)]
        start = getattr(config, "decoder_start_token_id", None)
        marks = config.pad_token_id, start, config.eos_token_id, tokenizer.unk_token_id
        pad, start, end, unknown = (config.pad_token_id if id_ is None else id_ for id_ in marks)
        named = {*tokenizer.all_special_tokens, *self.record.language_codes}
        special = [
            id_
            for id_, symbol in enumerate(symbols)
            if symbol in named or symbol.startswith(("<unused_", "<extra_id_"))
        ]
        positions = getattr(config, "max_position_embeddings", 1024)  # T5 has no limit of its own
        return Symbols(symbols, special, pad, start, end, unknown, positions)

    def tokeniser(self) -> Tokeniser:
        with TemporaryDirectory() as folder:
            self.save_tokeniser(Path(folder))
            return Tokeniser(Path(folder), self.record)

    @torch.no_grad()
    def add_symbols(self, like: Mapping[str, Sequence[int]]) -> None:
        """Each new symbol starts as the mean of the symbols with those ids."""
        symbols = self.symbols().symbols
        if not (like := {symbol: ids for symbol, ids in like.items() if symbol not in symbols}):
            return
        known = self.tokenizer.get_vocab()
        new = [*(each for each in symbols if each not in known), *like]
        self.tokenizer.add_tokens([transformers.AddedToken(each, normalized=False) for each in new])

        def extended(rows: Tensor) -> Tensor:
            return torch.cat(
                [rows, torch.stack([rows[list(ids)].mean(0) for ids in like.values()])]
            )

        for weight in self.embeddings():
            weight.data = extended(weight.data)
        if hasattr(self.network, "final_logits_bias"):
            self.network.final_logits_bias = extended(self.network.final_logits_bias[0])[None]
        for key in ("vocab_size", "decoder_vocab_size"):
            if hasattr(self.network.config, key):
                setattr(self.network.config, key, len(symbols) + len(like))
        assert self.symbols().symbols == [*symbols, *like]

    def save_tokeniser(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.symbols().save(folder)

    def save(self, folder: Path) -> None:
        """In Hugging Face's format, so that other tools open it too."""
        self.network.save_pretrained(folder)
        self.save_tokeniser(folder)
        parameters = {"parameters": self.network.num_parameters()}
        complete_folder(folder, self.record.model_copy(update=parameters))


def built_in_codes(folder: Path) -> tuple[str, ...]:
    try:
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **_OWN_CODE_ONLY)
        return tuple(getattr(tokenizer, "lang_token_to_id", None) or tokenizer.lang_code_to_id)
    except Exception:
        raise damaged(folder, "it has no tokeniser with language codes") from None


def _dropout_key(config: Any) -> str:
    return "dropout_rate" if hasattr(config, "dropout_rate") else "dropout"
