"""Render a panel with matplotlib. Series differ in marker or dash as well as in colour."""

import base64
import pickle
import warnings
from functools import cache, lru_cache
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from grader.grading.result import Panel
from grader.i18n import tr
from grader.protocol.codec import decode_value, encode_value
from grader.reports.svg import FONT_SIZE, render_svg
from grader.text import get_display_width

# The Okabe-Ito palette, which is safe for colour-blind readers.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
_MARKERS = "os^DvPX*<>"
_DASHES = ["-", "--", "-.", ":"]
_HATCHES = ["", "//", "\\\\", "..", "xx", "--"]
_MARKED_NODE = {"boxstyle": "square,pad=0.5", "fc": "#F5C26B", "lw": 2}
_UNMARKED_NODE = {"boxstyle": "round,pad=0.5,rounding_size=0.9", "fc": "white"}
_FIGURE_INCHES = (4, 3.9)
# Left, bottom, width and height. The margins hold the tick labels, an offset label and the legend.
_AXES_BOX = (0.19, 0.27, 0.76, 0.68)
_STYLE: Any = {
    "axes.formatter.limits": (-3, 4),  # beyond these, tick labels would not fit
    "axes.titley": 1,  # a fixed position saves a layout pass
    "svg.fonttype": "none",
    "svg.hashsalt": "grader",
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,
    "hatch.color": "#00000040",
    "hatch.linewidth": 0.5,
}


@lru_cache(maxsize=2000)
def render_data_uri(panel: Panel) -> str | None:
    """Return `panel` as an SVG data URI, or None if its data cannot be plotted."""
    try:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
            renderer = _PanelRenderer(panel)
            svg = render_svg(renderer.figure, renderer.list_legend_handles())
    except Exception:
        return None
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def warm_up_renderer() -> None:
    render_data_uri(Panel("", encode_value([]), "x", "y", False))


@cache
def _pickle_empty_figure() -> bytes:
    """Unpickling a figure with its axes is several times as fast as building one."""
    figure = Figure(figsize=_FIGURE_INCHES, dpi=72)  # SVG coordinates are points
    axes = figure.add_axes(_AXES_BOX)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_visible(False)
        axis.reset_ticks()
    return pickle.dumps(figure)


class _PanelRenderer:
    def __init__(self, panel: Panel) -> None:
        self.figure: Figure = pickle.loads(_pickle_empty_figure())
        self.axes = axes = self.figure.axes[0]
        self.colours, self.markers, self.dashes = map(cycle, (_COLOURS, _MARKERS, _DASHES))
        self.legend_handles: list[Any] = []  # entries that have no labelled artist
        axes.set(xlabel=str(panel.x), ylabel=str(panel.y))
        # Draw lines last, since they extend to the limits that the other layers set.
        for layer in sorted(decode_value(panel.layers), key=lambda layer: layer["kind"] == "line"):
            if layer["kind"] == "line" and panel.equal:
                self._set_equal_aspect()
            getattr(self, f"draw_{layer.pop('kind')}")(**layer)
        if panel.equal:
            self._set_equal_aspect()

    def list_legend_handles(self) -> list[Any]:
        return [*self.axes.get_legend_handles_labels()[0], *self.legend_handles]

    def _set_equal_aspect(self) -> None:
        limits = np.array([self.axes.get_xlim(), self.axes.get_ylim()])
        inches = np.multiply(_FIGURE_INCHES, _AXES_BOX[2:])
        half = (abs(np.diff(limits)[:, 0]) / inches).max() * inches / 2
        self.axes.set_xlim(limits[0].mean() - half[0], limits[0].mean() + half[0])
        self.axes.set_ylim(limits[1].mean() - half[1], limits[1].mean() + half[1])

    def draw_points(self, label: str, X: np.ndarray, groups: list[Any] | None) -> None:
        for group in [None] if groups is None else sorted(set(groups))[:20]:
            members = X if groups is None else X[np.asarray(groups) == group]
            name = label if groups is None else f"{label} {group}".removesuffix(".0")
            style: Any = {"marker": next(self.markers), "color": next(self.colours)}
            size = 6 if len(X) < 60 else 3.5
            self.axes.plot(*members.T, ls="", ms=size, label=name, zorder=3, **style)

    def draw_frame(self, label: str, X: np.ndarray) -> None:
        """Extend the axis limits to include `X`."""
        self.axes.update_datalim(X)
        self.axes.autoscale_view()

    def draw_rings(self, label: str, X: np.ndarray) -> None:
        self.axes.plot(*X.T, "o", ms=13, mfc="none", color="black", label=label, zorder=4)

    def draw_line(self, label: str, equation: np.ndarray) -> None:
        limits = np.array([self.axes.get_xlim(), self.axes.get_ylim()])
        w, b, centre = equation[:2], equation[2], limits.mean(axis=1)
        projection, span = centre - (w @ centre + b) * w, np.diff(limits)[:, 0]
        if not np.isfinite(projection).all():
            return
        # Widen the view until the line is in it.
        low = np.fmin(limits[:, 0], projection - span / 5)
        limits = np.array([low, np.fmax(limits[:, 1], projection + span / 5)]).T
        direction = np.array([-w[1], w[0]]) * np.diff(limits).sum()
        endpoints = np.array([projection - direction, projection + direction])
        self.axes.plot(*endpoints.T, next(self.dashes), color="black", label=label)
        self._draw_arrow(projection, projection + w * span.min() / 9, "black")
        self.axes.set(xlim=limits[0], ylim=limits[1])

    def draw_curve(self, label: str, X: np.ndarray) -> None:
        marker = next(self.markers) if len(X) <= 20 else ""
        style: Any = {"ls": next(self.dashes), "color": next(self.colours)}
        self.axes.plot(*X.T, label=label, marker=marker, ms=4, **style)

    def draw_segments(self, label: str, pairs: np.ndarray) -> None:
        style: Any = {"linestyle": next(self.dashes), "color": next(self.colours), "lw": 1.2}
        self.axes.add_collection(LineCollection(list(pairs), label=label, **style))
        self.axes.autoscale_view()

    def draw_arrows(self, label: str, origin: np.ndarray, vectors: np.ndarray) -> None:
        colour, dash = next(self.colours), next(self.dashes)
        for index, vector in enumerate(vectors):
            name = f"_{label}" if index else label  # an underscore omits the legend entry
            self.axes.plot(*np.array([origin, origin + vector]).T, dash, color=colour, label=name)
            self._draw_arrow(origin + 0.9 * vector, origin + vector, colour)

    def _draw_arrow(self, start: Any, end: Any, colour: str, **options: Any) -> None:
        style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, **options}
        self.axes.annotate("", tuple(end), tuple(start), arrowprops=style, zorder=4)

    def draw_bars(self, label: str, names: list[str], heights: np.ndarray) -> None:
        series_count = len(self.axes.containers)
        style: Any = {"color": next(self.colours), "hatch": _HATCHES[series_count % len(_HATCHES)]}
        self.axes.bar(np.arange(len(names)), heights, label=label, **style)
        width = 0.8 / (series_count + 1)
        for index, container in enumerate(self.axes.containers):
            for position, bar in enumerate(container):
                bar.set(x=position - 0.4 + index * width, width=width)
        step = 1 + sum(get_display_width(name) + 1 for name in names) // 48
        self.axes.set_xticks(range(0, len(names), step), names[::step])

    def draw_regions(
        self, label: str, xs: Any, ys: Any, labels: Any, names: dict[Any, str]
    ) -> None:
        for index, (value, name) in enumerate(names.items()):
            style: Any = {"facecolor": _COLOURS[index % len(_COLOURS)] + "38", "lw": 0}
            hatch = _HATCHES[index % len(_HATCHES)]
            if (inside := labels == value).any():
                fill: Any = {"colors": [style["facecolor"]], "hatches": [hatch or None]}
                self.axes.contourf(xs, ys, inside, [0.5, 1.5], **fill)
            self.legend_handles.append(Patch(label=name, hatch=hatch, **style))

    def draw_contours(self, label: str, xs: Any, ys: Any, values: Any, levels: Any) -> None:
        colour = next(self.colours)
        self.axes.contour(xs, ys, values, levels=levels, colors=colour, linewidths=1)
        self.axes.plot([], [], color=colour, lw=1, label=label)

    def draw_matrix(self, label: str, M: np.ndarray, marked: Any, limits: Any = None) -> None:
        finite = M[np.isfinite(M)]
        low, high = limits or (finite.min(), finite.max())
        shades = matplotlib.colormaps["Blues"](np.linspace(0.03, 0.6, 32))
        colour_map = ListedColormap(shades)
        self.axes.imshow(M, colour_map, vmin=low, vmax=high, aspect="auto", interpolation="none")
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        if M.shape[0] <= 10 and M.shape[1] <= 6:
            for (row, column), value in np.ndenumerate(M):
                self.axes.text(column, row, f"{value:.3g}", ha="center", va="center", fontsize=8)
        for shade, value in ((shades[0], low), (shades[-1], high)):
            self.legend_handles.append(Patch(label=f"{label}: {value:.3g}", facecolor=shade))
        if marked is not None:
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * 0.46
            boxes = [corners + cell[::-1] for cell in np.argwhere(marked)]
            self.axes.add_collection(LineCollection(boxes, color=_COLOURS[1], label=tr("differs")))

    def draw_graph(
        self, label: str, X: np.ndarray, names: list[str], edges: Any, marked: Any, directed: bool
    ) -> None:
        self.draw_frame("", X)
        nodes = []
        for (x, y), name, is_marked in zip(X, names, marked, strict=True):
            box = _MARKED_NODE if is_marked else _UNMARKED_NODE
            text = self.axes.text(x, y, name, ha="center", va="center", bbox=box, zorder=5)
            nodes.append(text.get_bbox_patch())
        # The nodes cover the ends of an edge, so only an arrowhead needs clipping, which is slow.
        for a, b in edges:
            if directed:
                self._draw_arrow(X[a], X[b], "#444", patchB=nodes[b])
            else:
                self.axes.plot(*X[[a, b]].T, color="#444", lw=1)
        self.legend_handles.append(Patch(label=label, facecolor="#F5C26B", edgecolor="black"))
        self.axes.margins(0.18)
        self.axes.set(xticks=[], yticks=[])
        if (self.axes.get_xlabel(), self.axes.get_ylabel()) == ("x", "y"):
            self.axes.set(xlabel="", ylabel="")
