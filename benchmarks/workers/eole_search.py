"""Eole's search in a model that Eole trained, from subwords to subwords."""

from eole.config.run import PredictConfig
from eole.inference_engine import InferenceEnginePY

from benchmarks.jobs import SearchJob
from benchmarks.turns import Turns


def main(turns: Turns) -> None:
    job: SearchJob = turns.job
    config = PredictConfig(
        model_path=str(job.model),
        src="unused",
        beam_size=job.beam,
        batch_size=job.batch_size,
        compute_dtype="bf16" if job.bf16 else "fp32",
        self_attn_backend="pytorch",
    )
    engine = InferenceEnginePY(config)
    turns.translate(lambda lines: [best for [best] in engine.infer_list(lines)[2]])
    engine.terminate()


if __name__ == "__main__":
    main(Turns())
