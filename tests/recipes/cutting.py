"""The papers' recipes with miniature models and smaller grids. Nothing else about them changes."""

import json

from stillhouse.config.experiment import Config
from stillhouse.config.load import read_config
from stillhouse.plan.build import build_plan
from stillhouse.plan.tables import ABSENT, fields_of
from tests.conftest import ROOT
from tests.corpora.datasets import miniatures
from tests.corpora.datasets.loading import checksums

RECIPES = ("iwslt14-de-en", "iwslt14-fr-en", "alt")


def recipe_path(name):
    return ROOT / "recipes" / f"{name}.yaml"


def miniature(name, mirror):
    """The recipe's config, with every file that it needs written to the mirror."""
    config = json.loads(json.dumps(read_config(recipe_path(name))))  # undoes the anchors' sharing
    _fill_mirror(config, mirror)
    defaults = config["defaults"]
    defaults["text"]["merges"] = 20
    defaults["model"] |= {"width": 8, "feed_forward": 16, "heads": 2}
    defaults["training"] |= {"updates": 2, "validate_every": 1, "batch_tokens": 200}
    config["compute"] = {
        "device": "cpu",
        "shards": 1,
        "training_threads": 1,
        "translation_threads": 1,
    }
    {"iwslt14-de-en": _cut_german, "iwslt14-fr-en": _cut_french, "alt": _cut_alt}[name](config)
    _cut_tables(config)
    return config


def _fill_mirror(config, mirror):
    files = {
        "alt": miniatures.alt(),
        "iwslt15": miniatures.iwslt15(),
        "iitb": {"en-hi.txt.zip": miniatures.opus("IITB", "en", "hi", size=40)},
        "iwslt14": {
            f"{pair}.tgz": miniatures.tarred(miniatures.iwslt14_members(pair))
            for pair in ("de-en", "en-fr")
        },
    }
    for dataset, contents in files.items():
        (mirror / dataset).mkdir(parents=True)
        for name, content in contents.items():
            (mirror / dataset / name).write_bytes(content)
    del files["iwslt14"]["de-en.tgz" if "fr" in config["output"] else "en-fr.tgz"]
    for corpus in config["corpora"].values():
        corpus["checksums"] = checksums(files[corpus["dataset"]])


def _cut_ensembles(config, seeds):
    config["seeds"] = config["seeds"][:seeds]
    for decoding in config["decodings"].values():
        decoding["seeds"] = min(decoding.get("seeds", 1), seeds)
        decoding["variations"] = min(decoding.get("variations", 1), 2)


def _cut_german(config):
    _cut_ensembles(config, seeds=2)
    permuted = config["systems"]["permuted"]
    permuted["only"] = {"scheme": ["random-1-4-1", "random-6"]}
    permuted["grid"]["scheme"]["random-6"] |= {"seeds": [1], "decodings": ["single", "ensemble"]}


def _cut_french(config):
    _cut_ensembles(config, seeds=1)


def _cut_alt(config):
    hindi = {"task": "hi-en", "helper": "HE"}
    kept = {
        "alone": {"task": ["vi-en", "hi-en"], "model.layers": 6},
        "teacher": {**hindi, "domain_tags": True},
        "student": {"model.layers": 1, "width": 512},
        "subset-teacher": {
            "task": "vi-en", "subset": "EH-200k", "transfer": "mxt", "domain_tags": False
        },
        "helped": {**hindi, "distilled": "both", "transfer": "ft", "model.layers": 1},
    }  # fmt: skip
    for system, only in kept.items():
        config["systems"][system]["only"] = only
    config["corpora"]["iitb-en-hi-200k"]["sample"] = 20
    for system in ("student", "helped"):
        config["systems"][system]["decodings"] = ["greedy"]


def _cut_tables(config):
    """A table may not name what a grid no longer has."""
    results = build_plan(Config.model_validate(config | {"tables": {}})).results
    known = {item for result in results for item in fields_of(result).items()}

    def cut(conditions):
        narrowed = [
            {
                field: [v for v in map(str, _listed(values)) if v == ABSENT or (field, v) in known]
                for field, values in condition.items()
            }
            for condition in _listed(conditions)
        ]
        return [condition for condition in narrowed if all(condition.values())]

    for table in config["tables"].values():
        table["where"] = cut(table.get("where", {}))
        for side in ("rows", "columns"):
            table[side] = [
                level if isinstance(level, str) else {name: cut(c) for name, c in level.items()}
                for level in _listed(table[side])
            ]


def _listed(value):
    return value if isinstance(value, list) else [value]
