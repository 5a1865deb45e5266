import pytest

from exercises.ch02_calls import twice


@pytest.mark.exercise("twice")
@pytest.mark.parametrize("x, right", [(1.1, 3.1), (5.25, 7.25)])
def test_adding_one(x, right):
    """Adding one."""
    assert twice(lambda value: value + 1, x) == pytest.approx(right)
