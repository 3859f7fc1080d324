"""Pretrained models in configs, from `init` to the report."""

import shutil
from pathlib import Path

import pytest

from stillhouse.backends.pretrained import hub
from stillhouse.commands.check import check
from stillhouse.commands.init import init
from stillhouse.config.load import load_config
from stillhouse.errors import UserError
from stillhouse.files import read_json, write_lines
from stillhouse.training.estimate import estimate
from stillhouse.translation.translator import Translator
from tests.plan.planning import plan_of, stages_of
from tests.running.in_process import run_here
from tests.workflow.running import STILLHOUSE, call, generated_pairs, run, scores, write_corpus

pytestmark = pytest.mark.pretrained

EXPERIMENT = """
corpora:
  mine: {languages: [de, en], train: train, dev: dev, test: test}
  back: {languages: [en, de], train: train, dev: dev, test: test}
  english: {languages: [de, en], monolingual: en, train: more.en}
defaults:
  text: {merges: 20}
  model: {layers: 1, width: 8, feed_forward: 8, heads: 1}
  training: {updates: 2, batch_tokens: 256, validate_every: 1000, select_by: loss}
systems:
  stock: {folder: "hf:some/model", data: mine}
  teacher:
    parent: "hf:some/model"
    data: mine
    training: {updates: 80, learning_rate: 0.01}
    export: true
  reverse: {parent: teacher, data: back, training: {updates: 80, learning_rate: 0.01}}
  student:
    data: {corpus: mine, distilled_by: teacher}
    helper: {corpus: english, back_translated_by: reverse}
    export: true
decodings: {greedy: {beam: 1}}
compute: {shards: 2}
"""


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for split, count in (("train", 60), ("dev", 8), ("test", 8)):
        write_corpus(tmp_path, split, "town", count, split)
    write_corpus(tmp_path, "more", "country", 20)


def test_a_hub_model_is_pinned_and_its_licence_reaches_the_student(miniature, monkeypatch, capsys):
    commit = "1234567890ab" + "c" * 28
    snapshot = shutil.copytree(miniature("mbart50"), Path("cache", commit))
    monkeypatch.setattr(hub, "_download", lambda *_: snapshot)
    run_here(EXPERIMENT, report=True)
    results = Path("results")
    assert {row["system"] for row in scores(results)} == {"stock", "teacher", "reverse", "student"}
    assert Translator.load(results / "exports/teacher/seed1").languages == ("de", "en")
    assert Translator.load(results / "models/reverse/seed1").languages == ("en", "de")
    check("my.yaml")
    shown = [capsys.readouterr().out, (results / "report.html").read_text()]
    shown += [
        (results / f"exports/{name}/seed1/README.md").read_text() for name in ("teacher", "student")
    ]
    for text in shown:
        assert "revision 1234567890ab, licence cc-by-nc-4.0" in text

    monkeypatch.setattr(hub, "_download", None)
    shutil.rmtree("cache")
    assert run_here() == []
    longer = EXPERIMENT.replace(
        "data: back, training: {updates: 80", "data: back, training: {updates: 81"
    )
    assert "train" in run_here(longer)

    # A fine-tuned folder keeps what it learned from, also in another experiment.
    Path("other.yaml").write_text(
        "output: other\ncorpora: {mine: {languages: [de, en], test: train}}\n"
        "systems: {a: {folder: results/models/teacher/seed1, data: mine}}"
    )
    with pytest.raises(UserError, match="were learned from"):
        run_here(config="other.yaml")


@pytest.mark.parametrize(
    ("family", "system", "message"),
    [
        ("t5", "folder: MODEL, data: back", "does not translate en to de, only de to en"),
        ("marian", "folder: MODEL, data: back", "does not translate en to de, only de to en"),
        ("nllb", "folder: MODEL, data: town, pretrained: {codes: {de: x}}", "has no code `x`"),
        ("nllb", "parent: MODEL, data: town, pretrained: {related: {a: zz}}", "no code for `zz`"),
        ("nllb", "parent: MODEL, data: town, model: {layers: 1}", "cannot change this"),
        ("nllb", "parent: MODEL, data: town, permute: true", "cannot change this"),
        ("nllb", "parent: MODEL, data: town, training: {optimizer: muon}", "with `adam`"),
        ("nllb", "parent: MODEL, data: town, export: {shortlist: true}", "has none"),
        ("nllb", "ensemble: [MODEL, MODEL], data: town", "translates alone"),
        ("nllb", "data: town, pretrained: {lora_rank: 4}", "needs a pretrained"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(family, system, message, miniature):
    with pytest.raises(UserError, match=message):
        plan_of(f"systems: {{a: {{{system.replace('MODEL', str(miniature(family)))}}}}}")


@pytest.mark.parametrize(("data", "epochs"), [("country", 3), ("back", 10)])
def test_the_estimate_knows_that_a_new_direction_trains_longer(data, epochs, miniature):
    def seconds(length):
        training = f"training: {{batch_tokens: 128, {length}}}"
        plan = plan_of(f"systems: {{a: {{parent: {miniature('t5')}, data: {data}, {training}}}}}")
        return estimate(plan, {stages_of(plan, "a")[0].key}).seconds

    assert seconds("") == seconds(f"epochs: {epochs}") < seconds("length: 2")


def test_t5_is_not_smoothed_unless_that_is_asked_for(miniature):
    t5, nllb = miniature("t5"), miniature("nllb")
    plan = plan_of(
        f"systems: {{a: {{parent: {t5}, data: town}}, b: {{parent: {nllb}, data: town}},"
        f" c: {{parent: {t5}, data: town, training: {{label_smoothing: 0.1}}}}}}"
    )
    assert [stages_of(plan, name)[0].training.label_smoothing for name in "abc"] == [0, 0.1, 0.1]


@pytest.mark.parametrize(("languages", "baseline"), [(("de", "en"), True), (("en", "de"), False)])
@pytest.mark.parametrize("more", [{}, {"helper": "more"}])
def test_init_has_a_baseline_for_a_known_pair(languages, baseline, more, miniature):
    init(["train"], languages, teacher=str(miniature("t5")), **more)
    check("my.yaml")
    assert ("stock" in load_config(Path("my.yaml")).systems) == baseline


def test_t5_small_is_fine_tuned_and_distilled_by_inits_recipe(tmp_path):
    write_lines(tmp_path / "text.en", [target for _, target in generated_pairs("country", 20)])
    options = [
        "--languages",
        "en",
        "de",
        "--dev",
        "dev",
        "--test",
        "test",
        "--monolingual",
        "text.en",
    ]
    call([*STILLHOUSE, "init", "train", *options, "--teacher", "hf:google-t5/t5-small"], tmp_path)
    config = (tmp_path / "my.yaml").read_text().replace("  greedy: {beam: 1}\n", "")
    short = "defaults: {training: {updates: 12, batch_tokens: 256, validate_every: 12}}\n"
    (tmp_path / "my.yaml").write_text(config + short + "compute: {shards: 1}\n")
    run(tmp_path)
    results = tmp_path / "results"
    before, after = read_json(results / "models/teacher/seed1/history.json")["validations"]
    assert after["dev_loss"] < 0.8 * before["dev_loss"]
    rows = {(row["system"], row["decoding"]): row for row in scores(results)}
    assert float(rows["teacher", "beam-int8"]["chrf"]) > float(rows["stock", "beam"]["chrf"]) > 40
    assert "licence apache-2.0" in (results / "exports/student/seed1/README.md").read_text()
    assert "Nothing to be done" in run(tmp_path, env={"HF_HUB_OFFLINE": "1", "HF_HOME": "none"})
