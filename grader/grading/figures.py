"""Build a case's figures as plain data: the actual and expected answers, on one scale."""

import numpy as np

from grader.cases import plot
from grader.cases.outcomes import Mismatch
from grader.cases.plot import Comparison, Layer
from grader.grading.result import Figure, Panel
from grader.grading.runner import CaseRun
from grader.messages import Message, build_message
from grader.protocol.codec import encode_value

_MAX_PANEL_BYTES = 1 << 20
_MAX_HEAT_MAP_CELLS = 2500
_ACTUAL, _EXPECTED = Message("expect.actual_panel"), Message("expect.expected_panel")


def build_figures(run: CaseRun, panel_cache: dict[int, Panel | None]) -> tuple[Figure, ...]:
    """`panel_cache` stores this case's panels for a passing answer across submissions."""
    figures = []
    for index, spec in enumerate(run.comparisons or _build_heat_map(run.error)):
        if spec.expected is None:
            panels = [_build_panel(_ACTUAL, spec, _build_layers(spec, spec.answer))]
        elif run.status == "passed":
            if index not in panel_cache:
                layers = _build_layers(spec, spec.expected)
                panel_cache[index] = _build_panel(_EXPECTED, spec, layers, is_shared=True)
            panels = [panel_cache[index]]
        else:
            actual, expected = _build_layers(spec, spec.answer), _build_layers(spec, spec.expected)
            _share_scales(actual, expected)
            panels = [_build_panel(_ACTUAL, spec, actual), _build_panel(_EXPECTED, spec, expected)]
        if any(panels):
            figures.append(Figure(spec.caption, tuple(filter(None, panels))))
    return tuple(figures)


def _build_layers(spec: Comparison, answer: object) -> list[Layer]:
    try:
        return [dict(layer) for layer in spec.layers(answer)]
    except Exception:  # an answer that cannot be plotted must not affect the score
        return []


def _build_panel(
    title: Message, spec: Comparison, layers: list[Layer], is_shared: bool = False
) -> Panel | None:
    data = encode_value(layers)
    if not layers or len(data) > _MAX_PANEL_BYTES:
        return None
    return Panel(title, data, spec.x, spec.y, spec.equal, is_shared)


def _share_scales(actual: list[Layer], expected: list[Layer]) -> None:
    """Use common colour and axis limits, so that a wrongly scaled answer looks different."""
    for actual_layer, expected_layer in zip(actual, expected, strict=False):
        if "M" in actual_layer and "M" in expected_layer and np.isfinite(expected_layer["M"]).any():
            values = expected_layer["M"][np.isfinite(expected_layer["M"])]
            actual_layer["limits"] = [values.min(), values.max()]
    actual_box, expected_box = _compute_bounding_box(actual), _compute_bounding_box(expected)
    if actual_box is None or expected_box is None:
        return
    union = np.array([np.fmin(actual_box, expected_box)[0], np.fmax(actual_box, expected_box)[1]])
    for layers, box in ((actual, actual_box), (expected, expected_box)):
        growth = (np.ptp(union, axis=0) / (np.ptp(box, axis=0) + 1e-30)).max()
        # Small growth does not justify redrawing; 20-fold growth makes `expected` illegible.
        if growth > 1.1 and (growth < 20 or layers is actual):
            layers.append({"kind": "frame", "label": "", "X": union})


def _compute_bounding_box(layers: list[Layer]) -> np.ndarray | None:
    """Return the lower left and upper right corners of the finite points in `layers`."""
    parts = [np.empty((0, 2))]
    for layer in layers:
        parts += [layer[key].reshape(-1, 2) for key in ("X", "pairs") if key in layer]
        if "vectors" in layer:
            parts += [layer["origin"][None], layer["origin"] + layer["vectors"]]
        if "heights" in layer:
            parts += [np.array([[x, y] for x, y in enumerate(layer["heights"])]).reshape(-1, 2)]
            parts += [np.zeros((1, 2))]  # bars start at the origin
    points = np.vstack(parts)
    points = points[np.isfinite(points).all(axis=1)]
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else None


def _build_heat_map(error: BaseException | None) -> list[Comparison]:
    if not isinstance(error, Mismatch) or np.ndim(error.expected) != 2:
        return []
    actual, expected, name = error.actual, error.expected, error.name
    if actual.shape != expected.shape or not 1 < actual.size <= _MAX_HEAT_MAP_CELLS:
        return []
    differs = ~np.isclose(actual, expected, rtol=1e-6, atol=1e-8)

    def build_layers(values: np.ndarray) -> list[Layer]:
        return [plot.matrix(values, name, differs if values is actual else None)]

    caption = build_message("expect.heat_map", name=name)
    axis_labels = Message("expect.column_axis"), Message("expect.row_axis")
    return [Comparison(actual, expected, build_layers, caption, *axis_labels, False)]
