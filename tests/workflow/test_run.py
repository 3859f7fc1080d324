"""One real run of every kind of rule, and what later runs make of it."""

import os
import shutil
from base64 import urlsafe_b64encode

import pytest
import sacrebleu

from stillhouse import Translator
from stillhouse.files import read_json, read_lines, write_json, write_lines
from stillhouse.running.installed import WORKFLOW
from tests.workflow.running import (
    MINIATURE,
    SNAKEMAKE,
    STILLHOUSE,
    call,
    planned_jobs,
    run,
    scores,
    write_corpus,
)

pytestmark = pytest.mark.xdist_group("run")

PUBLISHING = {"publish", "sets", "dropped", "scores", "table", "html_report"}
CONFIG = f"""
output: my results
corpora:
  small: {{languages: [de, en], train: small, dev: dev, test: test}}
  large: {{languages: [de, en], train: large}}
{MINIATURE}
systems:
  baseline: {{data: small, training.updates: 150}}
  teacher: {{data: small, helper: large, domain_tags: true, permute: true, training.updates: 150}}
  student: {{data: {{distilled_by: teacher}}, model.layers: 1, export: true}}
decodings:
  greedy: {{beam: 1}}
  ensemble: {{beam: 2, variations: 2}}
compute: {{shards: 2, training_threads: 1, translation_threads: 1, tensorboard: true}}
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a $run")
    write_corpus(folder, "small", "town", 60)
    write_corpus(folder, "large", "country", 200)
    write_corpus(folder, "dev", "town", 10, "dev")
    write_corpus(folder, "test", "town", 12, "test")
    leak = next(read_lines(folder / "test.en")).upper()
    for language, line in (("de", "Das steht im Test."), ("en", leak)):
        path = folder / f"large.{language}"
        write_lines(path, [*read_lines(path), line])
    (folder / "my.yaml").write_text(CONFIG)
    return folder, run(folder)


@pytest.fixture
def copy(finished, tmp_path):
    shutil.copytree(finished[0], tmp_path / "copy", symlinks=True)
    return tmp_path / "copy"


def edit(folder, old, new):
    (folder / "my.yaml").write_text(CONFIG.replace(old, new))


def test_a_run_shows_progress_and_ends_with_its_table(finished):
    folder, printed = finished
    assert (folder / "my results/tables/main.md").read_text() in printed
    assert "my results/report.html" in printed
    last = next(line for line in printed.splitlines() if "update 150/150" in line)
    assert all(word in last for word in ("loss", "dev BLEU", "left"))
    assert len(list(folder.glob("my results/tensorboard/*/events*"))) == 3
    assert not list(folder.glob("my results/work/resume/*"))


def test_scores_are_those_of_the_published_models_on_the_untouched_references(finished):
    folder, _ = finished
    output, rows = folder / "my results", scores(folder / "my results")
    assert [(row["system"], row["decoding"]) for row in rows] == [
        ("baseline", "greedy"),
        ("teacher", "greedy"),
        ("teacher", "ensemble"),
        ("student", "greedy"),
        ("student", "greedy-int8"),
    ]
    sources, references = (list(read_lines(folder / f"test.{side}")) for side in ("de", "en"))
    translator = Translator.load(output / "models/teacher/seed1", beam=2, variations=2, threads=1)
    translations = translator.translate(sources)
    assert translations == list(
        read_lines(output / "translations/teacher/seed1/small.ensemble.txt")
    )
    chrf = sacrebleu.corpus_chrf(translations, [references]).score
    assert float(rows[2]["chrf"]) == pytest.approx(chrf, abs=1e-3)
    assert 0 < chrf < 100


def test_a_distilled_corpus_is_the_teachers_translation_line_by_line(finished):
    output = finished[0] / "my results"
    sources, targets = (
        list(read_lines(output / f"distilled/teacher/seed1/small/train.{side}"))
        for side in ("de", "en")
    )
    teacher = Translator.load(output / "models/teacher/seed1", beam=4, variations=4, threads=1)
    same = [
        ours == theirs for ours, theirs in zip(teacher.translate(sources), targets, strict=True)
    ]
    assert len(set(targets)) > 10
    assert sum(same) >= 0.8 * len(same)  # other batches round bf16 differently


def test_a_test_sentence_in_the_helper_is_removed_and_counted(finished):
    reports = [
        read_json(path) for path in finished[0].glob("my results/work/clean/*/cleaning.json")
    ]
    (helper,) = (report for report in reports if report["read"] == 201)
    assert any("test" in reason for reason in helper["dropped"])
    cleaned = finished[0].glob("my results/work/clean/*/train.de")
    assert all("Das steht im Test." not in path.read_text() for path in cleaned)


def test_a_second_run_does_nothing_and_still_shows_the_table(finished):
    folder, _ = finished
    printed = run(folder)
    assert "Nothing to be done" in printed
    assert (folder / "my results/tables/main.md").read_text() in printed


def test_a_teacher_that_has_only_memorised_is_named_at_the_end(finished, copy):
    assert "memorised" not in finished[1]
    (path,) = copy.glob("my results/work/distil/*/closeness.json")
    write_json(path, read_json(path) | {"bleu": 99})
    assert "teacher has only memorised small" in run(copy)


def test_touching_files_or_changing_the_device_does_nothing(copy):
    for path in [*copy.glob("*.*"), *sorted(copy.glob("my results/work/**/*"), reverse=True)]:
        path.touch()
    edit(copy, "compute: {", "compute: {device: cuda, ")
    assert planned_jobs(copy) == {}
    shutil.rmtree(copy / ".snakemake")
    assert set(planned_jobs(copy)) <= PUBLISHING


def test_a_run_that_died_just_as_a_step_finished_is_completed(copy):
    (marker, *_) = copy.glob("my results/work/bpe/*/done")
    name = urlsafe_b64encode(bytes(marker.relative_to(copy))).decode()
    (copy / ".snakemake/incomplete").mkdir(exist_ok=True)
    (copy / ".snakemake/incomplete" / name).write_text('{"external_jobid": null}')
    (copy / "my results/report.html").unlink()
    assert {"bpe", "html_report"} <= set(planned_jobs(copy))


def test_moved_results_are_only_published_again(copy):
    (copy / "my results").rename(copy / "moved")
    edit(copy, "my results", "moved")
    assert set(planned_jobs(copy)) <= PUBLISHING


def test_a_replaced_file_with_an_older_date_reruns_what_depends_on_it(copy):
    write_corpus(copy, "large", "country", 150)
    for side in ("de", "en"):
        os.utime(copy / f"large.{side}", (0, 0))
    jobs = planned_jobs(copy)
    assert (jobs["read"], jobs["clean"], jobs["train"]) == (1, 1, 2)


def test_a_setting_reruns_what_depends_on_it_and_undoing_it_restores_the_model(copy):
    weights = copy / "my results/models/student/seed1/model.safetensors"
    before = weights.read_bytes()
    edit(copy, "model.layers: 1", "model.layers: 1, training.dropout: 0.2")
    assert planned_jobs(copy) == {
        "train": 1, "export": 1, "translate": 2, "score": 2,
        "publish": 2, "scores": 1, "table": 2, "html_report": 1,
    }  # fmt: skip
    run(copy, "--", "my results/models/student/seed1")
    assert weights.read_bytes() != before
    (copy / "my.yaml").write_text(CONFIG)
    shutil.rmtree(copy / ".snakemake")
    assert "[train" not in run(copy, "--", "my results/models/student/seed1")
    assert weights.read_bytes() == before


def test_snakemake_deletes_no_file_of_the_users(copy):
    output = copy / "my results"
    notes, weights = (
        output / "models/baseline/seed1" / n for n in ("README.md", "model.safetensors")
    )
    notes.write_text("mine")
    weights.unlink()
    shutil.rmtree(copy / ".snakemake")
    assert planned_jobs(copy) == {"publish": 1}
    run(copy, "--", "my results/models/baseline/seed1")
    assert weights.is_file()
    run(copy, "--delete-all-output")
    assert [*output.glob("models/*/*/[!.]*"), *output.glob("tables/*")] == [notes]
    assert not list(output.glob("work/*/*/*"))
    assert "(0 finished)" in call([*STILLHOUSE, "check", "my.yaml"], copy)


def test_a_forced_step_is_done_again_and_what_followed_from_it_is_checked(copy):
    model = "my results/models/student/seed1"
    history = copy / model / "history.json"
    before = history.read_text()
    key = (copy / "my results/logs/systems/student/seed1/train.log").readlink().stem
    run(copy, "--forcerun", f"my results/work/train/{key}/done", "--", model)
    assert history.read_text() != before
    assert not (copy / "my results/tables/main.md").exists()
    jobs = planned_jobs(copy)
    assert (jobs["export"], jobs["translate"], jobs.get("train")) == (1, 2, None)


def test_a_dry_run_fits_a_screen_and_logs_are_found_by_system(finished):
    folder, printed = finished
    assert len(run(folder, "-n", "--forceall").splitlines()) <= 24
    assert "steps (" not in printed
    assert "html_report" in run(folder, "--list-rules")
    assert (
        "update 10/20" in (folder / "my results/logs/systems/student/seed1/train.log").read_text()
    )


def test_a_model_folder_and_outside_translations_serve_a_later_experiment(finished, tmp_path):
    shutil.copytree(finished[0] / "my results/models/teacher/seed1", tmp_path / "old model")
    write_corpus(tmp_path, "new", "town", 100)
    write_lines(
        tmp_path / "theirs.txt", (f"Theirs: {line}" for line in read_lines(tmp_path / "new.en"))
    )
    (tmp_path / "my.yaml").write_text(f"""
corpora: {{new: {{languages: [de, en], train: new}}}}
{MINIATURE}
systems:
  child:
    data: {{corpus: new, distilled_by: old model}}
    helper: {{corpus: new, translations: theirs.txt}}
    parent: old model
decodings: {{greedy: {{beam: 1}}}}
compute: {{shards: 1}}
""")
    run(tmp_path, "--", "results/models/child/seed1")
    history = read_json(tmp_path / "results/models/child/seed1/history.json")
    assert history["validations"][0]["update"] == 0
    targets = [path.read_text() for path in tmp_path.glob("results/work/distil/*/train.en")]
    assert sorted(text.startswith("Theirs: ") for text in targets) == [False, True]


def test_snakemake_itself_gets_the_same_run_and_can_write_its_report(copy):
    snakemake = [*SNAKEMAKE, "--snakefile", WORKFLOW / "Snakefile", "--configfile", "my.yaml"]
    assert "Nothing to be done" in call([*snakemake, "--cores", "2"], copy)
    call([*snakemake, "--report", "snakemake.html"], copy)
    assert "main.md" in (copy / "snakemake.html").read_text()


def test_check_counts_pairs_and_trainings(finished):
    printed = call([*STILLHOUSE, "check", "my.yaml"], finished[0])
    assert "small: de-en, 60 train pairs, 10 dev pairs, 12 test pairs" in printed
    assert "3 trainings (3 finished)" in printed


@pytest.mark.parametrize(
    "command",
    [
        [*STILLHOUSE, "run", "my.yaml"],
        [*SNAKEMAKE, "--snakefile", WORKFLOW / "Snakefile", "--configfile", "my.yaml", "-c2"],
    ],
    ids=["stillhouse", "snakemake"],
)
def test_a_wrong_config_is_refused_before_any_job(tmp_path, command):
    (tmp_path / "my.yaml").write_text(CONFIG.replace("permute", "permut"))
    printed = call(command, tmp_path, succeeds=False)
    assert "systems.teacher.permut: unknown key. Did you mean `permute`?" in printed
    assert not (tmp_path / "my results").exists()


def test_the_workflow_runs_as_a_module(tmp_path):
    write_corpus(tmp_path, "small", "town", 100)
    (tmp_path / "small.de").rename(tmp_path / "small.no")
    (tmp_path / "outer.yaml").write_text("""
translation:
  corpora: {small: {languages: [no, en], train: small}}
  systems: {base: {data: small, model.layers: 1, training: {updates: 2, learning_rate: 5e-4}}}
""")
    (tmp_path / "Snakefile").write_text("""
from stillhouse.running.installed import WORKFLOW

configfile: "outer.yaml"

module stillhouse:
    snakefile: str(WORKFLOW / "Snakefile")
    config: config["translation"]

use rule * from stillhouse as mt_*

rule ship:
    input: "results/models/base/seed1"
    output: "shipped.json"
    shell: "cp {input}/settings.json {output}"
""")
    call([*SNAKEMAKE, "--cores", "2", "shipped.json"], tmp_path)
    assert read_json(tmp_path / "shipped.json")["directions"][0]["languages"] == ["no", "en"]
