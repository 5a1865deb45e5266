"""Classes, generators, effects and typed values."""

import sys
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction

import numpy as np

from grader import exercise

GIVEN_CAPACITY = 3


class EmptyError(LookupError):
    pass


class Colour(Enum):
    RED = 1
    BLUE = 2


@dataclass(frozen=True)
class Point:
    x: float
    y: float

    def get_norm(self):
        return abs(self.x) + abs(self.y)


LEARNING_RATE: float = exercise(points=1)(0.03125)
"""The largest step size that converges."""


@exercise(points=1)
class Stack:
    """A last-in, first-out container."""

    def __init__(self, items=()):
        self._items = list(items)
        self.label = "stack"

    def push(self, item):
        """Add `item`, and return the stack."""
        self._items.append(item)
        return self

    def pop(self):
        """Remove the top item. Raise EmptyError("empty") with `size = 0` if there is none."""
        if not self._items:
            raise self._build_error()
        return self._items.pop()

    def _build_error(self):
        error = EmptyError("empty")
        error.size = 0
        return error

    @property
    def mean(self) -> float:
        return Fraction(sum(self._items), len(self._items))

    @classmethod
    def from_text(cls, text):
        return cls(map(int, text.split()))

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return reversed(self._items)

    def __add__(self, other):
        return Stack(self._items + other._items)

    def __eq__(self, other):
        return self._items == other._items

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._items.clear()


@exercise(points=1)
def count_up(start):
    """Yield start, start + 1, and so on without end."""
    while True:
        yield start
        start += 1


@exercise(points=1)
def memoize(function):
    """Return a function that calls `function` once for each argument."""
    results = {}

    def call_once(argument):
        if argument not in results:
            results[argument] = function(argument)
        return results[argument]

    return call_once


@exercise(points=1)
def sort_rows(rows):
    """Sort each row, then the rows, in place. Return `rows`."""
    for row in rows:
        row.sort()
    rows.sort()
    return rows


@exercise(points=1)
def center(x: np.ndarray) -> np.ndarray:
    """Return x minus its mean, with the same dtype. Do not change x."""
    return x - x.mean()


@exercise(points=1)
def report(text):
    """Print `text`, and its length to stderr. Raise ValueError("no text", 0) if it is empty."""
    if not text:
        raise ValueError("no text", 0)
    print(text)
    print(len(text), file=sys.stderr)


@exercise(points=1)
def convert(day, point, colour):
    """Return the next day, the mirrored point, the other colour, a third and a tenth."""
    other = Colour.BLUE if colour is Colour.RED else Colour.RED
    return day + timedelta(1), Point(point.y, point.x), other, Fraction(1, 3), Decimal("0.1")


@exercise(points=1)
def objects(stream):
    """Return the number of lines in `stream`, as a float."""
    return float(len(stream.readlines()))
