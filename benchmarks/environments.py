"""Each peer's own virtual environment, made when it is first needed."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import Bench, say
from stillhouse.errors import UserError

# Installed first, so that no peer picks another. Both call `torch.jit.script`, which ours lacks.
TORCH = "torch==2.13.0"
PYTHON = "python3.12"  # Eole's tokeniser has no build for ours


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    needs: tuple[str, ...]  # what the parts that we run import; the rest would be gigabytes

    def python(self, bench: Bench) -> Path:
        folder = bench.peers / self.name
        if not self._is_in(folder):
            say(f"Installing {self.package} in {folder}")
            self._install(folder)
        return folder / "bin" / "python"

    def _is_in(self, folder: Path) -> bool:
        return any(folder.glob(f"lib/python*/site-packages/{self.name}*.dist-info"))

    def _install(self, folder: Path) -> None:
        try:
            subprocess.run([PYTHON, "-m", "venv", folder], check=True)
        except (OSError, subprocess.CalledProcessError):
            raise UserError(f"{self.package} needs a `{PYTHON}` on PATH that has venv.") from None
        for arguments in [TORCH], [TORCH, *self.needs], ["--no-deps", self.package]:
            subprocess.run([folder / "bin" / "pip", "install", "-q", *arguments], check=True)


FAIRSEQ = Peer(
    "fairseq",
    "fairseq-fixed==0.12.3.1",
    (
        "bitarray", "cffi", "cython", "hydra-core==1.3.2", "numpy", "omegaconf==2.3.0", "regex",
        "sacrebleu", "sacremoses", "safetensors", "scikit-learn", "subword-nmt", "torchaudio",
        "tqdm",
    ),
)  # fmt: skip
EOLE = Peer(
    "eole",
    "eole==0.6.4",
    (
        "configargparse", "ctranslate2", "huggingface_hub", "numpy", "pyahocorasick", "pydantic",
        "pyonmttok", "pyyaml", "rapidfuzz", "rich", "sacrebleu", "safetensors", "sentencepiece",
        "six", "tokenizers", "torch-optimi",
    ),
)  # fmt: skip
