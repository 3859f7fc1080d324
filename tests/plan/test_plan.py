import os
import re
from pathlib import Path

import pytest

from stillhouse.config.load import load_config
from stillhouse.errors import UserError
from stillhouse.plan.build import build_plan
from stillhouse.plan.outputs import outputs_of
from stillhouse.plan.steps import Bpe, Choose, Distil, Read, Train
from stillhouse.running.installed import WORKFLOW
from tests.backends.toys import make_model
from tests.plan.planning import plan_of, stages_of, steps_of, write_corpus

CHAIN = """
systems:
  baseline: {data: town}
  teacher: {data: town, helper: country, permute: true}
  student: {data: {distilled_by: teacher}, model.layers: 1}
"""


def mix(stage):
    return [(part.corpus.label, part.oversample) for part in stage.mix]


def changed_models(before, after):
    names = [name for name in before.published if name.startswith("models/")]
    return [n.split("/")[1] for n in names if before.published[n].key != after.published[n].key]


def test_the_three_transfers_differ_in_their_mix_and_share_what_they_can():
    plan = plan_of("systems: {a: {data: town, helper: country, grid: {transfer: [ft, mxt, mxft]}}}")
    ft, mxt, mxft = (stages_of(plan, f"a-transfer={name}") for name in ("ft", "mxt", "mxft"))
    both, helper = [("town", False), ("country", False)], [("country", False)]
    assert [mix(stage) for stage in ft] == [helper, [("town", False)]]
    assert [mix(stage) for stage in mxt] == [both]
    assert [mix(stage) for stage in mxft] == [helper, both]
    assert [stage.dev.label for stage in ft] == ["country", "town"]
    assert ft[1].parent.key == mxft[1].parent.key
    assert (len(steps_of(plan, Train)), len(steps_of(plan, Bpe))) == (4, 1)


def test_a_teacher_is_not_oversampled_and_distils_with_its_ensemble():
    plan = plan_of(CHAIN)
    assert mix(*stages_of(plan, "teacher")) == [("town", False), ("country", False)]
    (distil,) = steps_of(plan, Distil)
    shards = [(s.split, s.shard, s.search.beam, s.variations) for s in distil.translations]
    assert shards == [("train", n, 4, (0, 1, 2, 3, 4)) for n in range(4)]


def test_tags_tell_domains_and_target_languages_apart():
    plan = plan_of("""
systems: {a: {data: town, grid: {helper: [country, back], domain_tags: [true, false]}}}
""")
    counts = {}
    for trained in plan.trained:
        data, helper = (part.direction.tags for part in trained.stages[0].mix)
        assert not set(data) & set(helper)
        assert all(slot < trained.stages[0].vocabulary.tags for slot in data + helper)
        counts[tuple(trained.system.axes.values())] = len(data)
    assert counts == {
        ("country", "true"): 1,
        ("country", "false"): 0,
        ("back", "true"): 2,
        ("back", "false"): 1,
    }
    assert len(steps_of(plan, Bpe)) == 2


def test_a_setting_renames_only_what_depends_on_it():
    def after(old, new):
        return changed_models(plan_of(CHAIN), plan_of(CHAIN.replace(old, new)))

    assert after("layers: 1", "layers: 2") == ["student"]
    assert after("permute: true", "permute: {order: set}") == ["teacher", "student"]
    assert after("{data: town}", "{data: town, text.merges: 50}") == ["baseline"]
    assert after("systems:", "output: moved\ncompute: {device: cpu}\nsystems:") == []
    assert after("systems:", "decodings: {wide: {beam: 9}}\nsystems:") == []


def test_a_table_setting_changes_that_table_and_the_report_alone():
    tables = "tables: {one: {metrics: [bleu]}, two: {metrics: [chrf]}}"
    before, after = (
        outputs_of(plan_of(CHAIN + t)) for t in (tables, tables.replace("chrf", "size"))
    )
    changed = [name for name in before if before[name].version != after[name].version]
    assert changed == ["tables/two.md", "report.html"]


def test_data_counts_by_content():
    corpora = """
corpora:
  town: {languages: [de, en], train: small}
  country: {languages: [de, en], train: large, dev: dev}
"""
    for prefix in ("small", "large", "dev"):
        write_corpus(prefix, word=prefix)
    before = plan_of(CHAIN, corpora)
    Path("large.de").touch()
    assert changed_models(before, plan_of(CHAIN, corpora)) == []
    for language in ("de", "en"):
        Path(f"large.{language}").rename(f"moved.{language}")
    assert changed_models(before, plan_of(CHAIN, corpora.replace("large", "moved"))) == []
    write_corpus("large", word="other")
    os.utime("large.de", (0, 0))
    assert changed_models(before, plan_of(CHAIN, corpora)) == ["teacher", "student"]


def test_only_the_sets_that_are_needed_are_split_off():
    write_corpus("small")
    write_corpus("large", word="large")
    corpora = """
corpora: {a: {languages: [de, en], train: small}, b: {languages: [de, en], train: large}}
"""

    def draws(transfer):
        plan = plan_of(f"systems: {{s: {{data: a, helper: b, transfer: {transfer}}}}}", corpora)
        return {read.label: read.draws for read in steps_of(plan, Read)}

    assert draws("mxt") == {"a": ("dev", "test"), "b": ()}
    assert draws("ft") == {"a": ("dev", "test"), "b": ("dev",)}


def test_neither_scoring_on_dev_nor_an_unused_corpus_changes_a_training():
    write_corpus("small")
    corpora = "corpora:\n  a: {languages: [de, en], train: small}\n"
    before = plan_of("systems: {s: {data: a, score_on: dev}}", corpora)
    corpora += "  b: {dataset: opus, name: Books, version: v1, languages: [de, en]}\n"
    assert changed_models(before, plan_of("systems: {s: {data: a}}", corpora)) == []


def test_model_folders_keep_their_names_apart_and_are_never_overwritten():
    for name in "ab":
        make_model(Path(f"results/models/{name}/seed1"), seed=ord(name))
    student = (
        "{data: town, grid: {data.distilled_by: [results/models/a/seed1, results/models/b/seed1]}}"
    )
    plan = plan_of(f"systems: {{student: {student}}}")
    assert len([name for name in plan.published if name.startswith("distilled/")]) == 2
    with pytest.raises(UserError, match="this experiment writes it too"):
        plan_of("systems: {a: {data: town, parent: results/models/a/seed1}}")


def test_a_split_corpus_is_held_out_even_with_the_setting_off():
    write_corpus("small")
    corpora = "corpora: {a: {languages: [de, en], train: small, cleaning: {held_out: false}}}\n"
    plan = plan_of("systems: {s: {data: a}}", corpora)
    assert plan.cleaned["a"].held_out == (plan.read["a"],)


def test_students_inherit_axes_and_named_axes_are_matched():
    plan = plan_of("""
systems:
  teacher:
    helper: country
    grid: {task: {there: {data: town}, back: {data: back}}, transfer: [mxt, mxft]}
  probe: {data: {distilled_by: teacher}, decodings: []}
  best: {best_of: probe, over: teacher.transfer}
  student:
    data: {distilled_by: best}
    helper: {distilled_by: best}
    grid: {model.layers: [1, 2], task: {back: {}}}
  one: {data: {distilled_by: teacher-task=there-transfer=mxt}}
""")
    names = list(dict.fromkeys(result.system.name for result in plan.results))
    assert names[4:] == [
        "best-task=there",
        "best-task=back",
        "student-layers=1-task=back",
        "student-layers=2-task=back",
        "one",
    ]
    (student,) = stages_of(plan, "student-layers=1-task=back")
    distilled = [part.corpus.corpus.corpus for part in student.mix]
    assert [corpus.corpus.label for corpus in distilled] == ["back", "country"]
    (choice,) = distilled[0].translations[0].models
    assert isinstance(choice, Choose)
    teachers = [stages_of(plan, f"teacher-task=back-transfer={t}")[-1] for t in ("mxt", "mxft")]
    assert list(choice.teachers) == teachers
    assert {score.translation.split for score in choice.student_scores} == {"dev"}


def test_each_system_gets_the_decodings_that_apply():
    plan = plan_of("""
seeds: [4, 5]
systems:
  plain: {data: town, export: true}
  permuted: {data: town, permute: true, seeds: [4]}
  both: {ensemble: [plain, permuted], seeds: [5], test_sets: country}
decodings:
  beam: {}
  pair: {seeds: 2}
  single: {variations: 3, separately: true}
""")
    rows = [
        (r.system.name, r.decoding, r.seeds, r.test_set, len(r.scores[0].translation.models))
        for r in plan.results
    ]
    assert rows == [
        ("plain", "beam", (4,), "town", 1),
        ("plain", "beam-int8", (4,), "town", 1),
        ("plain", "beam", (5,), "town", 1),
        ("plain", "beam-int8", (5,), "town", 1),
        ("plain", "pair", (4, 5), "town", 2),
        ("permuted", "beam", (4,), "town", 1),
        ("permuted", "single", (4,), "town", 1),
        ("both", "beam", (5,), "town", 2),
        ("both", "beam", (5,), "country", 2),
    ]
    assert [score.translation.variations for score in plan.results[6].scores] == [(0,), (1,), (2,)]


def test_each_rule_names_all_the_inputs_of_its_step():
    rules = "".join(path.read_text() for path in (WORKFLOW / "rules").glob("*.smk"))
    plan = build_plan(load_config(WORKFLOW / "config.yaml"))
    for step in plan.steps.values():
        rule = re.search(rf"(?s)(?:rule|as) {step.kind()}\b.*?output:", rules)[0]
        named = re.findall(r'experiment.input\("(\w+)"\)', rule)
        found = {each.key for name in named for each in step.inputs_in(name)}
        assert found == {each.key for each in step.inputs}


def test_only_distilled_data_is_oversampled_unasked():
    plan = plan_of("""
systems:
  plain: {data: town, helper: country}
  student: {data: {distilled_by: plain}, helper: country}
  next: {data: {distilled_by: student}}
""")
    assert [stages_of(plan, name)[0].mix[0].oversample for name in ("plain", "student")] == [
        False,
        True,
    ]
