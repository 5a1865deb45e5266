"""Figures as plain data. A case declares the layers; the report renders them later."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from grader.cases.context import get_context
from grader.messages import Text

_MAX_CAPTURED_AXES = 4
Layer = dict[str, Any]


class Comparison(NamedTuple):
    answer: Any
    expected: Any
    layers: Callable[[Any], Sequence[Layer]]
    caption: Text
    x: Text
    y: Text
    equal: bool


def compare(
    answer: Any,
    expected: Any,
    layers: Callable[[Any], Sequence[Layer]],
    caption: str,
    x: str = "x",
    y: str = "y",
    equal: bool = False,
) -> None:
    """Plot `answer` beside `expected`. `layers` is called after the case, only if needed."""
    get_context().comparisons.append(Comparison(answer, expected, layers, caption, x, y, equal))


class AxesData(NamedTuple):
    """What one Axes of a solution's figure shows. Points are the rows of (n, 2) arrays."""

    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    legend: list[str]
    lines: list[np.ndarray]
    points: list[np.ndarray]
    bars: np.ndarray  # the centre and the height of each
    images: list[np.ndarray]


def capture(figure: Any, caption: str) -> list[AxesData]:
    """Return the contents of a solution's Figure or Axes, and show them on the page.

    With None for `figure`, take the one that the solution drew through pyplot.
    """
    descriptions = get_context().executor.apply_internal_operation("figure", figure)
    all_axes = [AxesData(**description) for description in descriptions]
    for axes in all_axes[:_MAX_CAPTURED_AXES]:
        compare(axes, None, _build_layers, caption, str(axes.xlabel)[:80], str(axes.ylabel)[:80])
    return all_axes


def _build_layers(axes: AxesData) -> list[Layer]:
    labels = chain((str(label)[:40] for label in axes.legend), repeat(""))
    layers = [curve(xy[:, 0], xy[:, 1], next(labels)) for xy in axes.lines[:20]]
    layers += [points(xy, next(labels)) for xy in axes.points[:20]]
    if len(axes.bars):
        layers.append(bars((f"{x:.3g}" for x in axes.bars[:200, 0]), axes.bars[:200, 1], ""))
    return layers + [matrix(image, "") for image in axes.images[:1] if image.ndim == 2]


def points(X: Any, label: str, groups: Any = None) -> Layer:
    names = None if groups is None else np.asarray(groups).tolist()
    return _build_layer("points", label, X=_to_points(X)) | {"groups": names}


def rings(X: Any, label: str) -> Layer:
    return _build_layer("rings", label, X=_to_points(X))


def line(w: Any, b: float, label: str) -> Layer:
    equation = np.append(np.reshape(w, 2), b)
    return _build_layer("line", label, equation=equation / np.linalg.norm(equation[:2]))


def curve(x: Any, y: Any, label: str) -> Layer:
    return _build_layer("curve", label, X=_to_points(np.column_stack([x, y])))


def segments(pairs: Any, label: str) -> Layer:
    return _build_layer("segments", label, pairs=np.reshape(pairs, (-1, 2, 2)))


def arrows(origin: Any, vectors: Any, label: str) -> Layer:
    return _build_layer("arrows", label, origin=np.reshape(origin, 2), vectors=_to_points(vectors))


def bars(names: Iterable[Any], heights: Any, label: str) -> Layer:
    texts = list(map(str, names))
    return _build_layer("bars", label, heights=np.reshape(heights, len(texts))) | {"names": texts}


def regions(xs: Any, ys: Any, labels: Any, names: Mapping[Any, str]) -> Layer:
    grid = np.reshape(labels, (len(ys), len(xs)))
    return _build_layer("regions", "", xs=xs, ys=ys, labels=grid) | {"names": dict(names)}


def contours(xs: Any, ys: Any, values: Any, label: str, levels: Any = None) -> Layer:
    grid = np.reshape(values, (len(ys), len(xs)))
    return _build_layer("contours", label, xs=xs, ys=ys, values=grid) | {"levels": levels}


def matrix(M: Any, label: str, marked: Any = None) -> Layer:
    """A heat map. `marked` is a boolean array of the cells to outline."""
    return _build_layer("matrix", label, M=np.atleast_2d(M)) | {"marked": marked}


def graph(
    positions: Mapping[Any, Any],
    edges: Iterable[Any],
    label: str,
    marked: Iterable[Any] = (),
    directed: bool = True,
) -> Layer:
    names, marked_names = list(positions), set(marked)
    return _build_layer("graph", label, X=_to_points(list(positions.values()))) | {
        "names": list(map(str, names)),
        "edges": [(names.index(a), names.index(b)) for a, b in edges],
        "marked": [name in marked_names for name in names],
        "directed": directed,
    }


def _to_points(X: Any) -> np.ndarray:
    rows = np.atleast_2d(np.asarray(X, float))
    if rows.size and rows.shape[1:] != (2,):
        raise ValueError(f"cannot draw shape {rows.shape} as points")
    return rows.reshape(-1, 2)


def _build_layer(kind: str, label: str, **arrays: Any) -> Layer:
    # Single precision, so that answers differing only by rounding share one cached image.
    rounded = {name: np.asarray(a, float).round(12).astype("f") + 0 for name, a in arrays.items()}
    return {"kind": kind, "label": label, **rounded}
