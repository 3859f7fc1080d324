"""Miniature models of each family, from its real classes and tokeniser, with random weights."""

import json
from functools import cache
from io import BytesIO

import sentencepiece
import torch
import transformers
from sentencepiece import sentencepiece_model_pb2

from tests.workflow.running import generated_pairs

FAMILIES = ("marian", "marian-multi", "nllb", "m2m100", "mbart50", "t5", "flan", "madlad")
_SHAPE = {
    "d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 32,
    "decoder_ffn_dim": 32, "encoder_attention_heads": 2, "decoder_attention_heads": 2,
    "max_position_embeddings": 128, "scale_embedding": True,
}  # fmt: skip
_T5_SHAPE = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2}
_FAIRSEQ = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3}


def pairs(count, split="train"):
    return generated_pairs("town", count, split)


@cache
def _sentencepiece():
    lines = [side for pair in pairs(200) for side in pair] + ["translate German to English:"]
    model = BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=model, vocab_size=320, minloglevel=2,
        character_coverage=1.0, num_threads=1, hard_vocab_limit=False,
    )  # fmt: skip
    return model.getvalue()


def _numbered(*groups):
    symbols = dict.fromkeys(symbol for group in groups for symbol in group)
    return {symbol: id_ for id_, symbol in enumerate(symbols)}


def _tokenizer(family, folder):
    proto = sentencepiece_model_pb2.ModelProto.FromString(_sentencepiece())
    scored = [(each.piece, each.score) for each in proto.pieces]
    subwords, spm, vocab = [each for each, _ in scored[3:]], folder / "spm", folder / "vocab"
    normaliser = {"_spm_precompiled_charsmap": proto.normalizer_spec.precompiled_charsmap}
    spm.write_bytes(_sentencepiece())
    if family.startswith("marian"):
        codes = [">>eng<<", ">>fra<<"] * (family == "marian-multi")
        vocab.write_text(json.dumps(_numbered(["</s>", "<unk>"], codes, subwords, ["<pad>"])))
        target = "mul" if codes else "en"
        return transformers.MarianTokenizer(
            str(spm), str(spm), str(vocab), source_lang="de", target_lang=target
        )
    if family == "m2m100":
        vocab.write_text(json.dumps(_numbered(_FAIRSEQ, subwords)))
        return transformers.M2M100Tokenizer(str(vocab), str(spm))
    if family == "nllb":
        ids = _numbered(_FAIRSEQ, subwords)
        merges = [(each[:-1], each[-1]) for each in subwords if each[:-1] in ids]
        return transformers.NllbTokenizer(ids, merges, **normaliser)
    if family == "mbart50":
        return transformers.MBart50Tokenizer(scored, **normaliser)
    codes = [(f"<2{code}>", 0.0) for code in ("de", "en", "zh", "zh_Hant")] * (family == "madlad")
    marks = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0)]
    return transformers.T5Tokenizer(marks + codes + scored[3:], extra_ids=0, **normaliser)


def _network(family, size):
    if family.startswith("marian"):
        marks = {"pad_token_id": size - 1, "decoder_start_token_id": size - 1, "eos_token_id": 0}
        config = transformers.MarianConfig(
            vocab_size=size, activation_function="swish", **marks, **_SHAPE
        )
        network = transformers.MarianMTModel(config)
        network.final_logits_bias.normal_(0, 0.3)
        return network
    if family in ("nllb", "m2m100"):
        spare = 108 if family == "m2m100" else 2  # as in the real ones
        config = transformers.M2M100Config(vocab_size=size + spare, **_SHAPE)
        return transformers.M2M100ForConditionalGeneration(config)
    if family == "mbart50":
        config = transformers.MBartConfig(vocab_size=size, decoder_start_token_id=2, **_SHAPE)
        return transformers.MBartForConditionalGeneration(config)
    own = {"task_specific_params": {"translation_de_to_en": {}}}
    if family == "flan":
        own |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    config = transformers.T5Config(
        vocab_size=size + 5, decoder_start_token_id=0, **own, **_T5_SHAPE
    )
    network = transformers.T5ForConditionalGeneration(config)
    if family == "flan":
        network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight) / 6)
    return network


def make_miniature(family, folder):
    (scratch := folder / "scratch").mkdir(parents=True)
    torch.manual_seed(1)
    tokenizer = _tokenizer(family, scratch)
    tokenizer.save_pretrained(folder)
    _network(family, len(tokenizer)).save_pretrained(folder)
    (folder / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\n")
    return folder


def generate(folder, family, sources, beam=1):
    """German to English, as each family's documentation has it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    prompts = {"marian-multi": ">>eng<< ", "madlad": "<2en> "}
    prompts |= dict.fromkeys(("t5", "flan"), "translate German to English: ")
    codes = {"nllb": ("deu_Latn", "eng_Latn"), "m2m100": ("de", "__en__")}
    codes |= {"mbart50": ("de_DE", "en_XX")}
    forced = {}
    if family in codes:
        tokenizer.src_lang = codes[family][0]
        forced["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(codes[family][1])
    texts = [prompts.get(family, "") + source for source in sources]
    found = network.generate(
        **tokenizer(texts, return_tensors="pt", padding=True),
        num_beams=beam,
        max_new_tokens=60,
        **forced,
    )
    found = found[:, 1 + len(forced) :]
    return [
        " ".join(text.split()) for text in tokenizer.batch_decode(found, skip_special_tokens=True)
    ]
