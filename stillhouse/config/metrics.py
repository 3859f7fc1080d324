"""A metric of the user's own."""

import shlex

from pydantic import Field, field_validator

from stillhouse.evaluation.metrics.command import CommandMetric
from stillhouse.settings import Settings


class OwnMetric(Settings):
    command: str
    """Prints a score for each line. `{sources}`, `{hypotheses}` and `{references}` become paths,
    and `{source_language}` and `{target_language}` codes. No shell is involved."""
    label: str | None = None
    """Its heading in tables. Unset, its name."""
    higher_is_better: bool = True
    """Set `false` for a metric that counts errors."""
    decimals: int = Field(3, ge=0, le=4)
    """Decimals of its scores in tables."""
    threads: int = Field(1, ge=1)
    """CPU threads for one run of the command."""
    gpus: int = Field(0, ge=0)
    """GPUs for one run of the command, where the experiment uses any."""

    @field_validator("command")
    @classmethod
    def _gets_the_translations(cls, command: str) -> str:
        if not any("{hypotheses}" in word for word in shlex.split(command)[1:]):
            raise ValueError(
                "say where the files go, as in `./score {sources} {hypotheses} {references}`"
            )
        return command

    def metric(self, name: str) -> CommandMetric:
        meaning = "the mean of the lines' scores"
        meaning += "" if self.higher_is_better else ", where lower is better"
        label = self.label or name
        return CommandMetric(
            name, label, meaning, self.higher_is_better, self.command, self.decimals
        )
