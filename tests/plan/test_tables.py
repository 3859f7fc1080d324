import pytest

from stillhouse.config.tables import Table
from stillhouse.errors import UserError
from stillhouse.plan.tables import check, default_tables, select, unplaced_figures
from tests.report.experiments import planned


@pytest.fixture(scope="module")
def results():
    return planned("""
seeds: [1, 2]
systems:
  first: {data: town}
  baseline: {data: town, export: true}
  deep: {data: town, helper: country, grid: {model.layers: [3, 1], domain_tags: [true, false]}}
""").results


def names(results, **table):
    return sorted({result.system.name for result in select(Table(**table), results)})


def test_conditions_take_yaml_scalars_lists_and_alternatives(results):
    assert names(results, where={"model.layers": 1, "domain_tags": True}) == [
        "deep-layers=1-domain_tags=true"
    ]
    assert names(results, where={"model.layers": "-"}) == ["baseline", "first"]
    assert names(results, where=[{"system": "first"}, {"decoding": ["beam-int8"]}]) == [
        "baseline",
        "first",
    ]


def test_a_result_under_none_of_the_headings_is_not_needed(results):
    assert names(results, rows={"Only": {"family": "first"}}) == ["first"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"rows": ["layers"]}, r"`layers` is not a field.*model\.layers"),
        ({"average": ["corpus"]}, "`corpus` is not a field"),
        ({"rows": {"A": {"famly": "deep"}}}, "`famly` is not a field"),
        ({"where": {"decoding": "bean"}}, "no result has decoding `bean`.*beam"),
        ({"where": {"family": "first", "model.layers": 1}}, "no result meets"),
        ({"rows": ["family"]}, "`deep/greedy` would hold results that differ in domain_tags"),
        ({"columns": []}, "differ in decoding"),
        ({"rows": ["family"], "average": ["model.layers"]}, "differ in domain_tags"),
        ({"where": {"family": "deep"}, "baseline": "baseline"}, "`baseline` matches none"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(results, table, message):
    with pytest.raises(UserError, match=message):
        check(Table(**table), results)


def test_a_repeated_result_is_never_averaged(results):
    check(Table(), results)
    with pytest.raises(UserError, match="two decodings"):
        check(Table(), [*results, results[0]])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"rows": ["decoding"]}, "decoding is named twice"),
        ({"rows": {"A": "student"}}, r"^1 validation error.*\n.*\n.*headings with conditions"),
        ({"baseline": ["a", "b"]}, "expected a system"),
        ({"average": "seed"}, "always averaged"),
        ({"published": {"size": {"rows": {"a": 1}}}}, "add it to `metrics`"),
        ({"published": {"bleu": {"columns": ["a", "b"], "rows": {"x": [1]}}}}, "row x has 1"),
    ],
)
def test_a_declaration_that_is_malformed_or_contradicts_itself_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        Table(**table)


def test_published_figures_without_a_cell_are_found(results):
    published = {"columns": ["greedy", "bean"], "rows": {"first": [1, None], "baseline": [1, 2]}}
    table = Table(published={"bleu": published})
    assert unplaced_figures(table, results) == [("bleu", "baseline", "bean")]


def test_default_tables_name_a_baseline_and_cover_exports(results):
    tables = default_tables(results)
    assert tables["main"].baseline == "baseline"
    assert tables["main"].columns == ["decoding"]
    assert default_tables(results[:2])["main"].baseline == "first"
    assert {r.decoding for r in select(tables["main"], results)} == {"greedy", "beam"}
    assert select(tables["cost"], results) == results
