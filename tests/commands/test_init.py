import random
from pathlib import Path

import pytest

from stillhouse.commands.init import init
from stillhouse.config.load import load_config
from stillhouse.errors import UserError
from stillhouse.plan.build import build_plan
from tests.plan.planning import stages_of, write_corpus


def test_each_config_gets_an_output_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    outputs = {
        "my.yaml": "results",
        "my.yml": "results-my.yml",
        "fr.yaml": "results-fr",
        "sub/my.yaml": "sub/results-my",
        "{a}: #1.yaml": "results-(a): #1",
    }
    for name, output in outputs.items():
        init(config=Path(name))
        assert load_config(Path(name)).output == output


def test_several_files_given_sets_and_monolingual_text_reach_the_plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for prefix in ("a", "b", "dev", "test", "more", "news"):
        write_corpus(prefix, word=prefix)
    init(["b", "a"], ("de", "en"), "dev", "test", monolingual="news.de", helper="more")
    plan = build_plan(load_config(Path("my.yaml")))
    mine = plan.config.corpora["mine"]
    assert [str(part) for part in (*mine.train, *mine.dev, *mine.test)] == ["b", "a", "dev", "test"]
    learned = [part.corpus.label for part in stages_of(plan, "student")[0].mix]
    assert learned == ["mine", "more by teacher, seed 1", "text by teacher, seed 1"]


def test_init_writes_nothing_for_a_wrong_teacher_or_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus("a")
    with pytest.raises(UserError, match="write hf:google-t5/t5-small"):
        init(["a"], ("de", "en"), teacher="google-t5/t5-small")
    with pytest.raises(UserError, match=r"source language \(de\)"):
        init(["a"], ("de", "en"), monolingual="a.en")
    assert not Path("my.yaml").exists()


@pytest.mark.parametrize(("words", "lengths"), [(5, [0.75, 0.15]), (200, [0.75, 0.5])])
def test_only_a_small_corpus_gets_the_short_schedule(tmp_path, monkeypatch, words, lengths):
    monkeypatch.chdir(tmp_path)
    numbers = random.Random(0)
    for code in "de", "en":
        lines = (" ".join(f"{numbers.random():.4f}" for _ in range(words)) for _ in range(1000))
        Path(f"pairs.{code}").write_text("\n".join(lines))
    init(["pairs"], ("de", "en"))
    stages = stages_of(build_plan(load_config(Path("my.yaml"))), "teacher")
    assert [stage.training.length for stage in stages] == lengths
