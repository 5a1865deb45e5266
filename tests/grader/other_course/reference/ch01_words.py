"""Words and whole numbers."""

from collections import Counter

from grader import exercise


@exercise(points=1)
def initials(name: str) -> str:
    """Return the first letter of each word of `name`, in capitals, each followed by a full stop.

    Words are separated by one or more spaces.

    >>> initials("ada lovelace")
    'A.L.'
    """
    return "".join(word[0].upper() + "." for word in name.split())


@exercise(points=2)
def word_counts(text: str) -> dict[str, int]:
    """Count how often each word occurs, in lower case. Words are separated by spaces.

    >>> word_counts("No no yes")
    {'no': 2, 'yes': 1}
    """
    return dict(Counter(text.lower().split()))


@exercise(points=1)
def shared_words(first: str, second: str) -> set[str]:
    """Return the words that occur in both texts.

    >>> shared_words("to be", "be quick")
    {'be'}
    """
    return set(first.split()) & set(second.split())


@exercise(points=2)
def minutes(clock: str) -> int | None:
    """Return the minutes since midnight of a time such as "09:30", or None for an empty text.

    Raise ValueError if the hour is over 23 or the minute is over 59.

    >>> minutes("01:05")
    65
    """
    if not clock:
        return None
    hour, minute = map(int, clock.split(":"))
    if hour > 23 or minute > 59:
        raise ValueError(f"no such time: {clock}")
    return 60 * hour + minute


@exercise(points=2)
def powers(base: int, count: int) -> list[int]:
    """Return the first `count` powers of `base`, exactly, starting with base to the power 0.

    >>> powers(3, 4)
    [1, 3, 9, 27]
    """
    return [base**k for k in range(count)]
