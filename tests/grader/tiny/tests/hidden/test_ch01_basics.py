import numpy as np
import pytest

from exercises.ch01_basics import mean, variance
from grader import case_rng, expect
from reference import ch01_basics as reference


@pytest.mark.exercise("mean")
@pytest.mark.parametrize("n", range(11, 17), ids="secret-id-{}".format)
def test_mean(n):
    """Fresh rows."""
    X = 777000 + 100 * case_rng().random((n, 3))
    expect.close(mean(X), reference.mean(X), "mean")


@pytest.mark.exercise("variance")
@pytest.mark.parametrize("n", range(11, 16))
def test_variance(n):
    """Fresh samples."""
    x = case_rng().normal(3, 2, n)
    expect.close(variance(x), reference.variance(x), "variance")


@pytest.mark.exercise("variance", edge="no samples")
def test_no_samples():
    """No samples."""
    with pytest.raises(ValueError):
        variance(np.array([]))
