import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from stillhouse.config.load import load_config, read_config
from stillhouse.config.reference import reference, schema
from stillhouse.errors import UserError
from stillhouse.model.settings import Architecture
from stillhouse.plan.build import build_plan
from stillhouse.running.installed import WORKFLOW, recipes
from tests.plan.planning import CORPORA, plan_of, stages_of

MISTAKES = {
    "systems: {a: {data: town}}\nseed: 1": "seed: unknown key. Did you mean `seeds`?",
    "systems: {a: {data: town, training: {epoch: 2}}}": "systems.a.training.epoch: unknown key. Did you mean `epochs`?",
    "defaults: {model: {widht: 8}}\nsystems: {a: {data: town}}": "defaults.model.widht: unknown key. Did you mean `width`?",
    "systems: {a: {data: town, grid: {model.layer: [1]}}}": "systems.a.model.layer: unknown key. Did you mean `layers`?",
    "systems: {a: {data: town}}\ndecodings: {b: {bean: 2}}": "decodings.b.bean: unknown key. Did you mean `beam`?",
    "systems: {a: {data: twon}}": "systems.a.data: no corpus is called `twon`. Did you mean `town`?",
    "systems: {a: {helper: town}}": "systems.a: set `data`",
    "systems: {a: {data: town, permute: {pools: [1, 2]}}}": "systems.a.permute: the encoder's pools [1, 2] must be positive sizes that add up to its 4 layers",
    "systems: {a: {data: town, model: {width: 30}}}": "systems.a.model: width 30 must be even and a multiple of heads (4)",
    "systems: {a: {data: town, model: tiny}}": "systems.a.model: expected keys with values",
    "systems: {a: {data: town, training: {dropout: 2}}}": "systems.a.training.dropout: Input should be less than 1, not 2",
    "systems: {a: {data: town, training: {learning_rate: .inf}}}": "systems.a.training.learning_rate: Input should be a finite number",
    "systems: {a: {data: {distilled_by: a}}}": "systems.a: it depends on itself (a -> a)",
    "systems: {a: {data: town, parent: b}, b: {data: {distilled_by: a}}}": "(a -> b -> a)",
    "systems: {teacher: {data: town}, b: {data: {distilled_by: techer}}}": "systems.b.data.distilled_by: `techer` is neither a system nor a model folder. Did you mean `teacher`?",
    "systems: {a: {data: town}, b: {data: {corpus: back, distilled_by: a}}}": "never learns en-de",
    "systems: {a: {data: town, decodings: [ensemble]}}": "systems.a.decodings: `ensemble` does not apply: it needs variations",
    "systems: {a: {data: town, permute: true, model.layers: 2}}\ndecodings: {e: {variations: 5}}": "this gives 4 variations, and a decoding asks for 5",
    "systems: {a: {data: town}}\ndecodings: {b: {}, e: {seeds: 3}}": "decodings.e.seeds: no system has that many",
    "systems: {a: {data: town}, b: {data: country}, c: {ensemble: [a, b]}}": "different vocabularies",
    "systems: {a: {data: town}, b: {data: town, parent: a, model.width: 64}}": "systems.b.model: the parent has `width: 128`",
    "systems: {a: {data: town}, b: {data: town, helper: back, parent: a}}": "no tags that tell",
    "systems: {a: {data: town, text.vocabulary: separate, model.tie: all}}": "systems.a.model.tie",
    "systems: {a: {data: town, grid: {model.layers: [1, 1]}}}": "one or more different values",
    "systems: {a: {data: town, grid: {model.layers: [1]}, only: {depth: 1}}}": "no axis `depth`",
    "systems: {a: {data: town}}\nseeds: [1, 1]": "seeds: list one or more different seeds",
    "systems: {a: {data: town, grid: {transfer: [ft, mxt]}}}": "systems.a.transfer: this needs a `helper`",
    "systems: {a: {data: town}, b: {data: town, parent: a, fine_tuning: {epochs: 1}}}": "systems.b.fine_tuning: this needs",
    "systems: {a: {data: {corpus: town, decoding: beam}}}": "systems.a.data.decoding: this needs `distilled_by`",
    "systems: {a: {data: town}, b: {ensemble: [a]}}": "two or more systems",
    "systems: {a: {data: town, parent: .}}": "systems.a.parent: . is not a model folder",
    "systems: {a: {data: town}}\noutput: my.yaml": "output: my.yaml is a file",
    "  same: {languages: [en, EN], train: my.yaml}\nsystems: {a: {data: town}}": "corpora.same",
    "systems: {a/b: {data: town}}": "'a/b' must be letters, digits",
    "systems: {a: {data: town}, A: {data: town}}": "`A` is taken",
    "systems:\n  a: {data: town}\n  a: {data: country}": 'duplicate key "a"',
    "systems:\n\ta: {data: town}": "indented with spaces",
    "systems: {a: {data: town}}\ntables: {t: {rows: [depth]}}": "tables.t: ",
    "systems: {a: {data: town}}\ncompute: {gpus_per_training: 2}": "systems.a.training.accumulate: 1 is not a multiple",
    "  mine: {languages: [de, en], train: nowhere}\nsystems: {a: {data: mine}}": "corpora.mine.train: ",
    "  mine: {languages: [de, en]}\nsystems: {a: {data: town}}": "corpora.mine: set `train`",
}  # fmt: skip


@pytest.mark.parametrize(("text", "message"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_mistake_is_refused_with_its_key_and_mend(text, message):
    with pytest.raises(UserError) as refusal:
        plan_of(text)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value) or "YAML" in str(refusal.value)  # said once


def test_norwegian_and_exponents_are_what_people_mean():
    Path("x.tsv").write_text("hei\thello\n")
    corpora = "corpora: {no: {languages: [no, en], train: x.tsv}}\n"
    plan = plan_of("systems: {a: {data: no, training: {learning_rate: 5e-4}}}", corpora)
    (stage,) = stages_of(plan, "a")
    assert stage.directions[0].languages == ("no", "en")
    assert stage.training.learning_rate == 0.0005


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_the_same_config(encoding):
    text = "systems: {größe: {data: town}}\ndecodings:\n  # none yet\n"
    Path("windows.yaml").write_text(CORPORA + text, encoding=encoding, newline="\r\n")
    assert load_config(Path("windows.yaml")) == plan_of(text).config


def test_a_system_beats_the_defaults_however_either_is_spelled():
    plan = plan_of("""
defaults: {model: {encoder_layers: 3, width: 64}, permute: true, training: {epochs: 3, dropout: 0.2}}
systems:
  short: {data: town, model.layers: 1, permute: false}
  large: {data: town, model: {preset: base, decoder_layers: 2}}
  tuned: {data: town, helper: country, transfer: ft, fine_tuning: {epochs: 1}}
""")
    (short,), (large,) = stages_of(plan, "short"), stages_of(plan, "large")
    assert (short.architecture, short.permutation) == (Architecture(1, 1, 64, 256, 4), None)
    assert large.architecture == Architecture(6, 2, 512, 2048, 8)
    assert large.permutation.order == "random"
    tuned = [(stage.training.epochs, stage.training.dropout) for stage in stages_of(plan, "tuned")]
    assert tuned == [(3, 0.2), (1, 0.2)]


def test_a_grid_keeps_the_systems_own_sizes_and_can_leave_the_helper_out():
    plan = plan_of("""
output: 2027-13-45
systems:
  a:
    data: town
    training:
    model: {decoder_layers: 1}
    grid: {model.preset: [base], helper: [null, country]}
""")
    stages = [trained.stages[0] for trained in plan.trained]
    assert {stage.architecture for stage in stages} == {Architecture(6, 1, 512, 2048, 8)}
    assert [len(stage.mix) for stage in stages] == [1, 2]
    assert plan.output == Path("2027-13-45")


@pytest.mark.parametrize("name", recipes())
def test_each_recipe_plans_and_fits_the_schema(name):
    assert build_plan(load_config(recipes()[name])).results
    jsonschema.validate(json.loads(json.dumps(read_config(recipes()[name]))), schema())


def test_the_schema_refuses_a_typo():
    config = read_config(recipes()["default"])
    config["systems"]["baseline"]["trainig"] = {}
    with pytest.raises(jsonschema.ValidationError, match="trainig"):
        jsonschema.validate(config, schema())


def test_the_reference_page_is_current():
    assert (WORKFLOW / "docs/config.md").read_text(encoding="utf-8") == reference(), "make docs"


@pytest.mark.parametrize("module", ["stillhouse.cli", "stillhouse.running.experiment"])
def test_the_command_line_and_the_snakefile_import_nothing_heavy(module):
    code = f"import sys, {module}; print({{'torch', 'pandas', 'sacremoses'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
