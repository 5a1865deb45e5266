import pytest

from exercises import scaling
from grader import case_rng, expect
from reference import scaling as reference


@pytest.mark.parametrize("count", [4, 9])
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.exercise(name)) for name in ("Scaler", "PercentScaler")],
)
def test_fresh_values(name, count):
    value, *values = case_rng().normal(size=count).tolist()
    actual, expected = (getattr(module, name)().fit(values) for module in (scaling, reference))
    expect.close(actual.transform(value), expected.transform(value))


@pytest.mark.exercise("STEP_COUNT")
def test_step_count():
    expect.equal(scaling.STEP_COUNT, reference.STEP_COUNT)
