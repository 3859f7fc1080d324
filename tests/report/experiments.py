"""Real plans whose steps' files are generated, so that tables need no training."""

import random
import shutil

from ruamel.yaml import YAML

from stillhouse.config.experiment import Config
from stillhouse.evaluation.scoring import write_score
from stillhouse.files import write_json, write_lines
from stillhouse.plan import steps
from stillhouse.plan.build import build_plan
from stillhouse.report.measurements import sentences_of

WORDS = "the a red old small cat dog bird sees finds likes near under house river today".split()  # noqa: SIM905
CORPORA = """
corpora:
  town: {dataset: generated, languages: [de, en]}
  country: {dataset: generated, name: country, languages: [de, en]}
"""


def sentences(count, seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=draw.randint(5, 11))) + "." for _ in range(count)]


def garbled(lines, share, seed, wrong="wrong"):
    draw = random.Random(seed)
    return [
        " ".join(word if draw.random() > share else wrong for word in line.split())
        for line in lines
    ]


def planned(text, output="results"):
    raw = YAML(typ="safe").load(text if "corpora:" in text else CORPORA + text)
    return build_plan(Config.model_validate({**raw, "output": str(output)}))


def finished(text, output, lines=30, references=None, wrong="wrong"):
    """Deeper decoders translate better and more slowly; each translation has its own errors."""
    plan = planned(text, output)
    references = references or sentences(lines)
    for step in plan.steps.values():
        folder = plan.folder(step)
        folder.mkdir(parents=True)
        write_json(folder / "step.json", {"version": step.version, "software": {"numpy": "2.0"}})
        match step:
            case steps.Read():
                for split in ("dev", "test"):
                    write_lines(
                        folder / f"{split}.{step.languages[0]}", sentences(len(references), 1)
                    )
                    write_lines(folder / f"{split}.{step.languages[1]}", references)
            case steps.Clean() | steps.Distil():
                counts = {"read": 1200, "kept": 1150, "dropped": {"too long": 8, "repeated": 42}}
                write_json(folder / "cleaning.json", counts)
                write_lines(folder / f"train.{step.languages[1]}", references[::3])
                write_json(folder / "closeness.json", {"pairs": 1150, "bleu": 49, "identical": 0.1})
            case steps.Bpe():
                write_json(folder / "vocabulary.json", {"text": {"merges": 4321}})
            case steps.Train():
                write_json(folder / "history.json", history([5, 20, 26, 25], bool(step.parent)))
            case steps.Choose():
                write_json(folder / "choice.json", {"winner": 1, "dev_bleu": [20.5, 22.5, 9, 9]})
            case steps.Translate():
                _translate(step, folder, references, wrong)
            case steps.Overlap():
                write_json(folder / "overlap.json", {"excluded": [0, 2], "unknown": []})
            case steps.ImportText():
                shutil.copy(step.file.path, folder / "translations.txt")
            case steps.Score():
                rescore(plan, step)
    return plan


def history(dev_bleu, has_parent):
    updates = [100 * (index + (not has_parent)) for index in range(len(dev_bleu))]
    validations = [
        {"update": update, "epoch": 1, "seconds": 1, "dev_bleu": bleu, "dev_loss": 6 - bleu / 10}
        | {"train_loss": 4 + 2 / (1 + update / 100) if update else None}
        for update, bleu in zip(updates, dev_bleu, strict=True)
    ]
    return {
        **{"hardware": "Test CPU", "threads": 4, "seconds": 30.0, "updates": updates[-1]},
        "chosen_updates": [updates[dev_bleu.index(max(dev_bleu))]],
        "validations": validations,
        "settings": {"dropout": 0.15},
    }


def rescore(plan, score):
    metrics = [plan.known_metrics[name] for name in score.metrics]
    write_score(sentences_of(plan, score), metrics, plan.folder(score))


def _translate(step, folder, references, wrong):
    exported = isinstance(step.models[0], steps.Export)
    model = step.models[0].model if exported else step.models[0]
    layers = model.architecture.decoder_layers if isinstance(model, steps.Train) else 4
    lines = garbled(references, 0.6 / (layers + 0.5), step.label, wrong)
    write_lines(folder / "translations.txt", lines)
    orders = [{"encoder": [n, 9], "decoder": [9, n]} for n in step.variations]
    decoding = {
        "lines": len(references),
        "seconds": layers * step.search.beam * len(step.variations) / (8 if exported else 2),
        "hardware": "Test CPU",
        "threads": 2,
        "parameters": 250_000 * layers,
        "bytes": 250_000 * layers * (1 if exported else 4),
        "variations": [orders],
    }
    write_json(folder / "decoding.json", decoding)
