"""A change to the layers that search or export does not follow is refused."""

import pytest
from torch.nn import functional

from stillhouse import Translator
from stillhouse.backends.export import export_model
from stillhouse.errors import UserError
from stillhouse.model import transformer

SINUSOIDS = transformer.sinusoids
CHANGES = {
    "gelu": (
        transformer.FeedForward,
        "forward",
        lambda s, x: s.output(functional.gelu(s.inner(x))),
    ),
    "rms": (transformer.Norm, "forward", lambda s, x: functional.rms_norm(x, [16], s.weight)),
    "positions": (transformer, "sinusoids", lambda *given: SINUSOIDS(*given).flip(1)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_search_and_export_refuse_another_network(toy, tmp_path, monkeypatch, change):
    monkeypatch.setattr(*CHANGES[change])
    with pytest.raises(UserError, match="model/search/ computes another network"):
        Translator.load(toy)
    with pytest.raises(UserError, match=r"export\.py computes another network"):
        export_model(toy, tmp_path / "export")
    assert not (tmp_path / "export").exists()
