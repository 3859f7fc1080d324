"""Stillhouse as users install it: away from the checkout, under a path with a space."""

import os
import shutil
import site
import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

import pytest
from libretranslatepy import LibreTranslateAPI

from stillhouse.running.installed import WORKFLOW
from tests.translation.serving import serving
from tests.workflow.running import call, generated_pairs, scores

pytestmark = pytest.mark.wheel


def install(source, folder):
    """Returns the installed command. The dependencies are this environment's, to save minutes."""
    venv.create(folder)
    python = folder / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    call([*pip, "install", "--no-deps", source], folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    where = "import stillhouse.model as m; print(m.__file__)"
    assert Path(call([python, "-c", where], folder).strip()).is_relative_to(packages)
    return folder / "bin/stillhouse"


def files_of(command):
    package = next(command.parent.parent.glob("lib/*/site-packages/stillhouse"))
    found = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package): path.read_bytes() for path in found}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree's files, as a repository of their own."""
    folder = tmp_path_factory.mktemp("a clone")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=WORKFLOW, text=True).split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(WORKFLOW / name, folder / name, follow_symlinks=False)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        call([*git, *words], folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(clone, tmp_path_factory):
    wheels = tmp_path_factory.mktemp("wheels")
    call([sys.executable, "-m", "build", "--outdir", wheels], clone)  # by way of an sdist
    return install(next(wheels.glob("*.whl")), tmp_path_factory.mktemp("my environment"))


def test_a_wheel_runs_the_default_experiment_and_translates(from_wheel, tmp_path):
    folder = tmp_path / "my work"
    folder.mkdir()
    assert "generated" in call([from_wheel, "run"], folder)
    bleu = {row["system"]: float(row["bleu"]) for row in scores(folder / "results")}
    assert bleu["baseline"] < 75
    assert bleu["baseline"] + 5 < min(bleu["teacher"], bleu["student"])
    pairs = generated_pairs("town", 20, "test")
    sources = "".join(f"{source}\n" for source, _ in pairs)
    for model in ("models/teacher/seed1", "exports/student/seed1"):
        lines = call([from_wheel, "translate", f"results/{model}"], folder, stdin=sources)
        assert set(lines.splitlines()) & {target for _, target in pairs}
    assert "trainings" in call([from_wheel, "check", "multi30k"], folder)
    call([from_wheel, "init"], folder)


def test_a_git_url_installs_the_same_files_as_a_wheel(from_wheel, clone, tmp_path):
    from_git = install(f"git+{clone.as_uri()}", tmp_path / "from git")
    assert files_of(from_git) == files_of(from_wheel)
    assert Path("workflow/profiles/slurm/config.yaml") in files_of(from_git)
    assert "html_report" in call([from_git, "run", "-n"], tmp_path)


def test_the_light_install_runs_an_export_and_nothing_heavy(clone, toy, toy_export, tmp_path):
    venv.create(tmp_path / "light")
    python, command = (tmp_path / "light/bin" / name for name in ("python", "stillhouse"))
    pip = [sys.executable, "-m", "pip", "--python", python]
    call([*pip, "install", "--no-compile", "--constraint", "constraints.txt", "./light"], clone)
    alone = {"PYTHONPATH": ""}
    installed = call([*pip, "freeze"], tmp_path, env=alone).lower()
    assert "ctranslate2" in installed
    assert not [name for name in ("torch", "snakemake", "pandas") if name in installed]

    def printed(*words, **options):
        return call(words, tmp_path, env=alone, **options)

    assert printed(command, "--version") == f"stillhouse {version('stillhouse')}\n"
    assert printed(command, "translate", toy_export, stdin="zwei drei\n") == "two three\n"
    (tmp_path / "terms.tsv").write_text("fünf\tquinte\n", encoding="utf-8")
    options = "--languages", "de", "fr", "--glossary", tmp_path / "terms.tsv"
    with serving(toy_export, *options, command=[command], env=os.environ | alone) as address:
        assert LibreTranslateAPI(address).translate("vier\nfünf", "auto", "fr") == "quatre\nquinte"
    program = """
import sys, stillhouse.errors
print(stillhouse.Translator.load(sys.argv[1]).translate(["eins"]))
try:
    stillhouse.Translator.load(sys.argv[2])
except stillhouse.errors.UserError as error:
    print(error)
"""
    answer, refusal = printed(python, "-c", program, toy_export, toy).splitlines()
    assert answer == "['one']" and refusal.endswith("pip install .")
    for words in (["run"], ["check", "default"], ["init"], ["export", toy, "new"]):
        assert printed(command, *words, succeeds=False).endswith("pip install .\n")
    assert not list(tmp_path.glob("*.yaml"))
