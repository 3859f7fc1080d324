import pytest
import torch

from stillhouse.model.runtime import products


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("transposed", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_onednn_multiplies_any_layout_as_torch_does(monkeypatch, transposed):
    monkeypatch.setattr(products, "_prefers_onednn", lambda: True)
    left, right = (
        torch.randn(shape[::-1]).T if flip else torch.randn(shape)
        for shape, flip in zip([(5, 7), (7, 3)], transposed, strict=True)
    )
    torch.testing.assert_close(products.product(left, right), left @ right)
