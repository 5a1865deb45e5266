import pytest

from exercises.scaling import STEP_COUNT, PercentScaler, Scaler
from grader import expect


@pytest.mark.exercise("Scaler")
def test_scaler():
    scaler = Scaler()
    assert scaler.fit([5, 3, 13]) is scaler and type(scaler) is Scaler
    expect.close([scaler.transform(4), scaler.transform(10)], [0.1, 0.7])


@pytest.mark.exercise("PercentScaler")
def test_percent():
    expect.close(PercentScaler().fit([6, 3, 13]).transform(4.11), 11.1)


@pytest.mark.exercise("STEP_COUNT")
def test_step_count_is_plausible():
    assert STEP_COUNT > 1000
