import pytest

from exercises.objects import center, count_up
from grader import case_rng, expect
from reference import objects as reference


@pytest.mark.exercise("center")
def test_expected_value_is_that_of_the_original_argument():
    x = case_rng().normal(size=5)
    expect.close(center(x), reference.center(x))


@pytest.mark.exercise("count_up")
def test_search():
    assert next(n for n in count_up(0) if len(str(n)) == 2) == 10
