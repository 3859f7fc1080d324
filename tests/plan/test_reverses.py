"""`both_directions`."""

import pytest

from stillhouse.errors import UserError
from stillhouse.plan.steps import Distil
from tests.plan.planning import plan_of, stages_of

CORPORA = """
corpora:
  town: {dataset: generated, name: town, languages: [de, en], both_directions: true}
  country: {dataset: generated, name: country, languages: [de, en]}
  german: {dataset: generated, name: country, languages: [de, en], monolingual: de}
  english: {dataset: generated, name: country, languages: [de, en], monolingual: en}
  back: {dataset: generated, name: country, languages: [en, de]}
"""


def teacher_of(part):
    """The last stage of the model that translated this part, and in which direction."""
    distilled = part.corpus.corpus.corpus
    assert isinstance(distilled, Distil)
    shard = distilled.translations[0]
    return shard.models[0], shard.languages


def test_a_twin_has_the_twins_of_its_parent_teacher_and_helpers():
    plan = plan_of(
        """
systems:
  general: {data: country}
  unrelated: {data: back}
  teacher: {data: town, parent: general, grid: {training.dropout: [0.1, 0.2]}}
  student: {data: {distilled_by: teacher}, helper: country, export: true}
  best: {best_of: student}
""",
        CORPORA,
    )
    (general,) = stages_of(plan, "general-reverse")
    (teacher,) = stages_of(plan, "teacher-reverse-dropout=0.2")
    (student,) = stages_of(plan, "student-reverse-dropout=0.2")
    assert teacher.parent is general and teacher_of(student.mix[0]) == (teacher, ("en", "de"))
    assert {part.direction.languages for part in general.mix + student.mix} == {("en", "de")}
    assert teacher in plan.published["models/best-reverse/seed1"].teachers
    assert "exports/student-reverse-dropout=0.2/seed1" in plan.published
    assert "models/unrelated-reverse/seed1" not in plan.published


@pytest.mark.parametrize(
    ("backward", "turned"), [("teacher", "teacher-reverse"), ("other", "other")]
)
def test_monolingual_text_is_still_translated_out_of_its_language(backward, turned):
    plan = plan_of(
        f"""
systems:
  teacher: {{data: town, two_way: true}}
  other: {{data: back}}
  student:
    data: town
    helper:
      - {{corpus: german, distilled_by: teacher}}
      - {{corpus: english, back_translated_by: {backward}}}
""",
        CORPORA,
    )
    _, german, english = stages_of(plan, "student-reverse")[0].mix
    assert german.direction.languages == english.direction.languages == ("en", "de")
    assert teacher_of(german) == (stages_of(plan, "teacher")[-1], ("de", "en"))
    assert teacher_of(english) == (stages_of(plan, turned)[-1], ("en", "de"))


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ("a: {data: town}, a-reverse: {data: back}", "systems.a-reverse: .* needs that name"),
        ("a: {data: country, helper: town}", "no system that is trained here has `data: town`"),
        ("a: {data: {corpus: town, translations: x}}", "cannot reverse a file of `translations`"),
    ],
)
def test_what_cannot_be_reversed_is_named(systems, message):
    with pytest.raises(UserError, match=message):
        plan_of(f"systems: {{{systems}}}", CORPORA)
