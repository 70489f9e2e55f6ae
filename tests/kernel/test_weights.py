import pytest

from hermes_switchyard.storage.weights import WeightsError, read_weights, write_weights


@pytest.fixture
def path(tmp_path):
    write_weights(tmp_path / "weights.json", {"slopes": [1, 2]}, version=1, inputs={"signals": ("length", "overlap")})
    return tmp_path / "weights.json"


def test_weights_load_for_the_inputs_that_they_were_fitted_to(path):
    assert read_weights(path, version=1, inputs={"signals": ("length", "overlap")}) == {"slopes": [1, 2]}


@pytest.mark.parametrize(
    ("version", "inputs", "cause"),
    [
        (2, {"signals": ["length", "overlap"]}, "format 1, not 2"),
        (1, {"signals": ["length", "cosine"]}, "cosine, overlap"),
        (1, {"signals": ["overlap", "length"]}, "their order"),
        (1, {"signals": ["length", "overlap"], "terms": ["porter"]}, "other terms"),
    ],
)
def test_a_mismatch_fails_at_load_and_names_its_cause(path, version, inputs, cause):
    with pytest.raises(WeightsError, match=cause):
        read_weights(path, version=version, inputs=inputs)
