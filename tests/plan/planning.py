"""Plans from YAML text, on generated corpora."""

from pathlib import Path

from stillhouse.config.load import load_config
from stillhouse.plan.build import build_plan

CORPORA = """
corpora:
  town: {dataset: generated, name: town, languages: [de, en], sample: 100}
  country: {dataset: generated, name: country, languages: [de, en]}
  back: {dataset: generated, name: country, languages: [en, de]}
"""


def plan_of(text, corpora=CORPORA):
    Path("my.yaml").write_text(corpora + text, encoding="utf-8")
    return build_plan(load_config(Path("my.yaml")))


def steps_of(plan, kind):
    return [step for step in plan.steps.values() if isinstance(step, kind)]


def stages_of(plan, system, seed=1):
    return next(t.stages for t in plan.trained if (t.system.name, t.seed) == (system, seed))


def write_corpus(prefix, lines=30, word="Haus"):
    for language in ("de", "en"):
        text = "".join(f"{word} {language} {n}\n" for n in range(lines))
        Path(f"{prefix}.{language}").write_text(text, encoding="utf-8")
