"""transformers' `Seq2SeqTrainer`: bf16, fused AdamW, and batches of 32 grouped by length."""

from typing import Any

import transformers

from benchmarks.jobs import SEED, FineTuneJob
from benchmarks.turns import TrainingLaps, Turns


def main(turns: Turns) -> None:
    job: FineTuneJob = turns.job
    laps = TrainingLaps(turns)

    class Trainer(transformers.Seq2SeqTrainer):
        def training_step(self, model: Any, inputs: Any, *others: Any, **named: Any) -> Any:
            loss = super().training_step(model, inputs, *others, **named)
            laps.count(int((inputs["labels"] != -100).sum()))
            return loss

    turns.begin()
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.model)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(job.model)
    examples = [
        tokenizer(f"translate English to German: {source}", text_target=target)
        for source, target in job.pairs
    ]
    settings = transformers.Seq2SeqTrainingArguments(
        output_dir="trainer",
        use_cpu=True,
        bf16=True,
        optim="adamw_torch_fused",
        learning_rate=1e-3,
        per_device_train_batch_size=32,
        train_sampling_strategy="group_by_length",
        num_train_epochs=job.epochs,
        save_strategy="no",
        report_to=[],
        seed=SEED,
    )
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, model)
    Trainer(model, settings, collator, examples).train()
    if job.out:
        model.save_pretrained(job.out)
        tokenizer.save_pretrained(job.out)
    laps.finish()


if __name__ == "__main__":
    main(Turns())
