import pytest

from exercises.ch01_words import initials, minutes, powers, shared_words, word_counts
from grader import expect


@pytest.mark.exercise("initials")
@pytest.mark.parametrize("name, right", [("alan turing", "A.T."), (" émile  Borel", "É.B.")])
def test_initials(name, right):
    """Two names."""
    expect.equal(initials(name), right)


@pytest.mark.exercise("word_counts")
@pytest.mark.parametrize(
    "text, right", [("The cat the end", {"the": 2, "cat": 1, "end": 1}), ("", {})]
)
def test_word_counts(text, right):
    """A short text, and an empty one."""
    expect.equal(word_counts(text), right)


@pytest.mark.exercise("shared_words")
@pytest.mark.parametrize("second, right", [("be or go", {"be", "or"}), ("stay", set())])
def test_shared_words(second, right):
    """Some words in common, and none."""
    expect.equal(shared_words("to be or not to be", second), right)


@pytest.mark.exercise("minutes")
@pytest.mark.parametrize("clock, right", [("09:30", 570), ("00:00", 0), ("", None)])
def test_minutes(clock, right):
    """A time, midnight, and no time."""
    expect.equal(minutes(clock), right)


@pytest.mark.exercise("minutes")
def test_no_such_hour():
    """An hour of 24 is refused."""
    with pytest.raises(ValueError):
        minutes("24:00")


@pytest.mark.exercise("powers")
def test_small_powers():
    """Powers of 2."""
    expect.equal(powers(2, 5), [1, 2, 4, 8, 16])


@pytest.mark.exercise("powers")
def test_large_powers():
    """A power of 19 digits."""
    expect.equal(powers(1_000_000_001, 3), [1, 1_000_000_001, 1_000_000_002_000_000_001])
