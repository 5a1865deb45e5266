"""Small real data sets, as (X, y) with classes counted from 0. Credits: data/README.md."""

from functools import cache
from pathlib import Path

import numpy as np


@cache
def _table(name):
    return np.loadtxt(Path(__file__).parent / "data" / f"{name}.csv", delimiter=",")


def _load(name):
    table = _table(name)
    return table[:, :-1].copy(), table[:, -1].astype(int)


def iris():
    """150 flowers of 3 species: sepal length and width, petal length and width, in cm."""
    return _load("iris")


def wine():
    """178 wines of 3 cultivars: 13 chemical measurements on very different scales."""
    return _load("wine")


def digits():
    """1,797 handwritten digits: 8 x 8 pixels, row by row, each from 0 to 16."""
    return _load("digits")
