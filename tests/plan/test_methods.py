"""Two-way stages, thinned students and monolingual helpers, as they are planned."""

from pathlib import Path

import pytest

from stillhouse.plan.steps import Bpe, Distil, Read, Train
from tests.plan.planning import CORPORA, plan_of, stages_of, steps_of, write_corpus

MONOLINGUAL = f"""{CORPORA}
  german: {{languages: [de, en], monolingual: de, train: news}}
  english: {{languages: [de, en], monolingual: en, train: news}}
"""


def write_news():
    for language in ("de", "en"):
        Path(f"news.{language}").write_text(f"{language}\n")


def test_a_two_way_stage_comes_first_and_only_its_reversed_pairs_are_tagged():
    plan = plan_of("""
systems: {a: {data: town, helper: country, two_way: {epochs: 2}, training: {dropout: 0.4}}}
""")
    first, last = stages_of(plan, "a")
    parts = [(p.corpus.label, p.backward, p.direction.languages, p.oversample) for p in first.mix]
    assert parts == [
        ("town", None, ("de", "en"), False),
        ("country", None, ("de", "en"), False),
        ("town", True, ("en", "de"), False),
        ("country", True, ("en", "de"), False),
    ]
    assert [len(part.direction.tags) for part in (*first.mix, *last.mix)] == [0, 0, 1, 1, 0, 0]
    assert (first.training.epochs, first.training.dropout, last.training.epochs) == (2, 0.4, None)
    assert last.parent is first


def test_a_reversed_corpus_shares_the_tag_of_a_helper_that_runs_that_way():
    first, _ = stages_of(plan_of("systems: {a: {data: town, helper: back, two_way: true}}"), "a")
    there, back, reversed_there, reversed_back = (part.direction.tags for part in first.mix)
    assert (reversed_there, reversed_back) == (back, there) != (there, back)


def test_a_student_may_be_shallower_than_its_parent():
    plan = plan_of("""
systems:
  teacher: {data: town, model.preset: small}
  student: {data: {distilled_by: teacher}, parent: teacher, model.preset: student}
""")
    teacher, student = steps_of(plan, Train)
    assert (student.parent, student.vocabulary) == (teacher, teacher.vocabulary)
    assert (student.architecture.encoder_layers, student.architecture.decoder_layers) == (6, 1)


def test_the_two_way_stage_back_translates_and_the_last_stage_distils():
    write_news()
    text = """
systems:
  teacher: {data: town, two_way: true}
  student:
    data: town
    helper:
      - {corpus: german, distilled_by: teacher}
      - {corpus: english, back_translated_by: teacher}
    transfer: ft
"""
    plan = plan_of(text, MONOLINGUAL)
    two_way, last = stages_of(plan, "teacher")
    made = [distil.translations[0] for distil in steps_of(plan, Distil)]
    assert [(each.models, each.languages) for each in made] == [
        ((last,), ("de", "en")),
        ((two_way,), ("en", "de")),
    ]
    assert {vocabulary.label for vocabulary in steps_of(plan, Bpe)} == {"town"}
    assert [stage.dev.label for stage in stages_of(plan, "student")] == ["town", "town"]
    assert not any(read.draws for read in steps_of(plan, Read))


def test_ensembles_and_children_of_two_way_systems_back_translate_too():
    plan = plan_of("""
systems:
  a: {data: town, two_way: true}
  b: {data: town, two_way: true, training.dropout: 0.1}
  child: {data: town, parent: a}
  both: {ensemble: [child, b]}
  student: {data: town, helper: {corpus: country, back_translated_by: both}}
""")
    (distil,) = steps_of(plan, Distil)
    published = tuple(plan.published[f"models/{name}+two-way/seed1"] for name in "ab")
    assert distil.translations[0].models == published


@pytest.mark.parametrize("system", ["{data: back, parent: t}", "{data: back, two_way: true}"])
def test_a_last_stage_of_the_right_direction_back_translates_itself(system):
    plan = plan_of(f"""
systems:
  t: {{data: town, two_way: true}}
  reverse: {system}
  student: {{data: town, helper: {{corpus: country, back_translated_by: reverse}}}}
""")
    (distil,) = steps_of(plan, Distil)
    assert distil.translations[0].models == (plan.published["models/reverse/seed1"],)


def test_back_translation_takes_the_variations_of_the_stage_that_does_it():
    plan = plan_of("""
systems:
  t: {data: town, two_way: true}
  permuted: {data: town, parent: t, permute: true}
  student: {data: town, helper: {corpus: country, back_translated_by: permuted}}
""")
    (distil,) = steps_of(plan, Distil)
    assert distil.translations[0].variations == (0,)


def test_a_child_may_restate_its_parents_heads():
    plan = plan_of("""
systems:
  parent: {data: town, model: {width: 192, heads: 6}}
  child: {data: town, parent: parent, model.heads: 6}
""")
    assert stages_of(plan, "child")[0].architecture == stages_of(plan, "parent")[0].architecture


def test_a_child_may_have_fewer_heads():
    plan = plan_of("systems: {a: {data: town}, b: {data: town, parent: a, model.heads: 2}}")
    assert [stages_of(plan, name)[0].architecture.heads for name in "ab"] == [4, 2]


def test_a_stage_has_its_own_length_and_an_explicit_oversampling():
    system = (
        "{data: town, helper: country, oversample: true, training.epochs: 2, two_way.updates: 9}"
    )
    first, last = stages_of(plan_of(f"systems: {{a: {system}}}"), "a")
    assert [(s.training.epochs, s.training.updates) for s in (first, last)] == [
        (None, 9),
        (2, None),
    ]
    assert [part.oversample for part in first.mix] == [True, False, True, False]


def test_monolingual_text_loses_the_test_sentences_of_other_corpora_even_with_own():
    write_corpus("a")
    corpora = """
corpora:
  pairs: {languages: [de, en], train: a, cleaning: {held_out: own}}
  side: {languages: [de, en], train: a, cleaning: {held_out: own}, monolingual: en}
systems:
  t: {data: pairs, two_way: true}
  s: {data: pairs, helper: {corpus: side, back_translated_by: t}}
"""
    plan = plan_of("", corpora)
    assert plan.cleaned["side"].held_out == (plan.read["pairs"],)
