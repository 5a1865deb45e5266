import pytest

from exercises.ch01_words import initials, minutes, powers, shared_words, word_counts
from grader import case_rng, expect
from reference import ch01_words as reference

WORDS = ["ant", "Ant", "bee", "Bee", "cow", "doe", "eel", "fox", "gnu", "hen", "owl", "yak"]


def text(length):
    return " ".join(case_rng().choice(WORDS, length))


@pytest.mark.exercise("initials")
@pytest.mark.parametrize("length", range(3, 9))
def test_initials(length):
    """Fresh names."""
    name = text(length)
    expect.equal(initials(name), reference.initials(name))


@pytest.mark.exercise("word_counts")
@pytest.mark.parametrize("length", range(10, 40, 5))
def test_word_counts(length):
    """Fresh texts."""
    words = text(length)
    expect.equal(word_counts(words), reference.word_counts(words))


@pytest.mark.exercise("shared_words")
@pytest.mark.parametrize("length", range(12, 18))
def test_shared_words(length):
    """Fresh pairs of texts."""
    first, second = text(length), text(length)
    expect.equal(shared_words(first, second), reference.shared_words(first, second))


@pytest.mark.exercise("minutes")
@pytest.mark.parametrize("hour", [1, 10, 12, 23])
def test_minutes(hour):
    """Fresh times."""
    clock = f"{hour:02}:{case_rng().integers(60):02}"
    expect.equal(minutes(clock), reference.minutes(clock))


@pytest.mark.exercise("minutes")
@pytest.mark.parametrize("clock", ["25:10", "12:60"])
def test_no_such_time(clock):
    """Times that do not exist."""
    with pytest.raises(ValueError):
        minutes(clock)


@pytest.mark.exercise("powers")
@pytest.mark.parametrize("count", [3, 5, 8, 13, 21, 40])
def test_powers(count):
    """Fresh bases, up to powers of many digits."""
    base = int(case_rng().integers(11, 99))
    expect.equal(powers(base, count), reference.powers(base, count))
