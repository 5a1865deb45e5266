import numpy as np
import pytest

from exercises.ch01_basics import mean, variance
from grader import expect, plot


@pytest.mark.exercise("mean")
def test_mean_of_a_triangle():
    """Three corners of a triangle."""
    X = np.array([[0.0, 0.0], [3.0, 1.0], [1.0, 4.0]])
    answer, right = mean(X), [4 / 3, 5 / 3]
    plot.compare(answer, right, lambda m: [plot.points(X, "X"), plot.rings(m, "mean")], "The mean")
    expect.close(answer, right, "mean")


@pytest.mark.exercise("mean")
def test_mean_of_two_rows():
    """Two rows."""
    expect.close(mean(np.array([[1.0, 2.0, 3.0], [2.0, 4.0, 8.0]])), [1.5, 3, 5.5], "mean")


@pytest.mark.exercise("variance")
@pytest.mark.parametrize("x, right", [([1, 2, 6], 14 / 3), ([0, 1, 2, 4], 2.1875)])
def test_variance(x, right):
    """A few whole numbers."""
    expect.close(variance(np.array(x, float)), right, "variance")
