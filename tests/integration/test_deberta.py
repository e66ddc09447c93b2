import pytest
from sentence_transformers import CrossEncoder

from claimstream.models.pytorch import narrow_positions
from claimstream.settings import Settings
from tests.support.memory import BRIDGE, FALSE


def test_narrowed_positions_change_no_result():
    model = CrossEncoder(Settings().nli, model_kwargs={"dtype": "float32"})
    # The second is long enough for its distances to share buckets, and the third needs them all.
    pairs = [(f"{BRIDGE.text} " * times, FALSE) for times in (1, 9, 16)]
    before = model.predict(pairs, batch_size=1)
    narrow_positions(model)
    assert model.predict(pairs, batch_size=1) == pytest.approx(before, abs=1e-4)
    assert min(getattr(part, "pos_ebd_size", 256) for part in model.modules()) < 256
