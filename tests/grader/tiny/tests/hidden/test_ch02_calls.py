import pytest

from exercises.ch02_calls import twice
from grader import case_rng, expect


@pytest.mark.exercise("twice")
@pytest.mark.parametrize("factor", range(3, 9))
def test_scaling(factor):
    """Scaling."""
    x = case_rng().uniform(1, 2)
    expect.close(twice(lambda value: factor * value, x), factor**2 * x)
