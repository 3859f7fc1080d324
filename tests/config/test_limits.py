"""Small configs that would exhaust the machine, or end in a traceback."""

import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillhouse.config.load import read_config
from stillhouse.errors import UserError
from tests.plan.planning import CORPORA, plan_of
from tests.workflow.running import run

SYSTEM = "systems: {a: {data: town}}\n"


def nested_aliases(level):
    """Nine levels, each of which has the one before nine times."""
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {level([f'*a{n}'] * 9)}\n" for n in range(9)
    )


def as_list(items):
    return f"[{', '.join(items)}]"


def as_group(items):
    return "{" + ", ".join(f"k{n}: {item}" for n, item in enumerate(items)) + "}"


def chain(length, link="data: town, parent: NAME", step=1):
    links = [f"  s{n + 1}: {{{link.replace('NAME', f's{n}')}}}\n" for n in range(length - 1)]
    return "systems:\n" + "".join(["  s0: {data: town}\n", *links][::step])


HUNDRED = list(range(1, 101))
GRID = f"{{data: town, grid: {{training.updates: {HUNDRED}, training.epochs: {HUNDRED}}}}}"
CONFIGS = {
    "aliases in lists": (nested_aliases(as_list), "20,000 keys and values"),
    "aliases in groups": (nested_aliases(as_group), "20,000 keys and values"),
    "merged aliases": (nested_aliases(lambda i: f"{{<<: {as_list(i)}}}"), "20,000 keys and values"),
    "aliases of text": (f"a: &a {'x' * 9000}\nb: {as_list(['*a'] * 200)}", "1,000,000 characters"),
    "cyclic list": ("seeds: &s [*s]", r"line 6: `\*s` is inside"),
    "cyclic group": ("defaults: &d {<<: *d}", r"`\*d` is inside"),
    "brackets": ("seeds: " + "[" * 1000 + "]" * 1000, "20 levels"),
    "open braces": ("seeds: " + "{a: " * 5000, "20 levels"),
    "deep aliases": (
        "a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)),
        "20 levels",
    ),
    "dots": (f"defaults: {{? {'a.' * 3000}a : 1}}", "20 levels"),
    "digits": ("seeds: " + "9" * 5000, "30 digits"),
    "hexadecimal digits": ("seeds: 0x" + "f" * 5000, "30 digits"),
    "int": ("seeds: !!int abc", "line 6: this is no valid int"),
    "empty float": ("seeds: !!float ''", "no valid float"),
    "bool": ("seeds: !!bool maybe", "no valid bool"),
    "set": ("seeds: !!set {1, 2}", "the tag `!!set`"),
    "binary": ("output: !!binary aGk=", "the tag `!!binary`"),
    "list as key": ("defaults: {[a]: 1}", "a key must be a word"),
    "null byte": (r'output: "C:\0"', "single quotes"),
    "surrogate": (r'output: "\ud800"', "single quotes"),
    "beyond Unicode": (r'output: "\Uffffffff"', "not valid YAML"),
    "layers": ("defaults: {model.layers: 1000000, permute: true}", "less than or equal to 1000"),
    "variations": ("decodings: {all: {variations: 1000000}}", "less than or equal to 1000"),
    "parents": (chain(400), "s20: a chain of parents"),
    "children first": (chain(400, step=-1), "s399: a chain of parents"),
    "ensembles": (chain(15, "ensemble: [NAME, NAME, NAME, NAME]"), "s4.ensemble: .* 100 models"),
    "grids": (f"systems: {{a: &a {GRID}, b: *a}}", "10,000 systems"),
    "seeds": (
        f"systems: {{a: {{data: town, grid: {{training.updates: {HUNDRED}}}}}}}\n"
        f"seeds: {list(range(101))}",
        "10,000 systems",
    ),
    "unknown keys": ("".join(f"k{n}: 1\n" for n in range(1000)), "k0: unknown key"),
}


@pytest.mark.parametrize("name", CONFIGS)
def test_it_is_refused_quickly(name):
    text, message = CONFIGS[name]
    start = time.process_time()
    with pytest.raises(UserError, match=message) as refusal:
        plan_of(text if text.startswith("systems") else f"{text}\n{SYSTEM}")
    assert time.process_time() - start < 1.5
    assert len(str(refusal.value)) < 3000


def test_the_workflow_plans_the_longest_chain_into_the_output_as_it_was_typed(tmp_path):
    link = "data: {distilled_by: NAME}, helper: country, transfer: ft, two_way: true"
    (tmp_path / "my.yaml").write_text(CORPORA + chain(20, link, step=-1))
    printed = run(tmp_path, "-n", "-p", "--config", "output=2027_01_04")
    assert "2027_01_04/models/s19/seed1" in printed


def test_aliases_within_the_limits_are_written_out():
    Path("a.yaml").write_text("a: &a {x: [1]}\nb: {<<: *a, y: *a}")
    assert read_config(Path("a.yaml"))["b"] == {"x": [1], "y": {"x": [1]}}


@pytest.mark.parametrize("name", ["2027_01_04", "007", "1.10", "1e3", "0x10", "2027"])
def test_an_output_that_looks_like_a_number_keeps_its_spelling(name):
    assert plan_of(f"output: {name}\n{SYSTEM}").output == Path(name)


WORDS = "[ ] { } , : ? - | = << &a *a ! !!int !!float !!map !!seq !!null !!merge !!timestamp"
WORDS += " 1 0x_ _1 ._ .nan ~ a ' \" %YAML 1.3 ---"


@given(st.lists(st.sampled_from([*WORDS.split(), "\n", "\na:"]), max_size=8))
def test_any_text_is_read_or_refused(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    for start in "", "a: ":
        path.write_text(start + " ".join(words))
        with suppress(UserError):
            assert isinstance(read_config(path), dict)
