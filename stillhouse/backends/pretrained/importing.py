"""A pretrained model as a folder that needs neither the Hub nor its cache, and holds no pickle."""

from pathlib import Path

from stillhouse.backends.pretrained.hub import locate
from stillhouse.backends.pretrained.record import RECORD, Pretrained, read_record
from stillhouse.files import write_json


def import_pretrained(model: str, settings: Pretrained | None, out: Path) -> None:
    """`out` is empty, or has a copy of a folder that Stillhouse wrote."""
    if not (out / RECORD).is_file():
        from stillhouse.backends.pretrained.weights import PretrainedModel

        PretrainedModel.load(*locate(model)).save(out)
    write_json(out / RECORD, read_record(out).with_settings(settings).model_dump(mode="json"))
