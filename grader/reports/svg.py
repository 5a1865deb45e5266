"""Write a figure as SVG.

Ticks and legend labels are written directly: as matplotlib artists, they take half of the time.
"""

import io
import math
from functools import lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea
from matplotlib.textpath import text_to_path

from grader.text import get_display_width

FONT_SIZE = 9
# In points. The offsets are from the edge of the axes to a baseline.
_TICK_LENGTH, _TICK_LABEL_GAP = 3.5, 7
_X_TICK_OFFSET, _X_LABEL_OFFSET, _Y_LABEL_OFFSET = 14, 26, 43
_LEGEND_TOP = 43  # from the bottom of the figure
# In multiples of the legend's font size.
_SAMPLE_WIDTH, _SAMPLE_HEIGHT, _LABEL_OFFSET, _COLUMN_GAP, _ROW_HEIGHT = 2, 0.7, 2.4, 1, 1.25
_MAX_LEGEND_ENTRIES = 12


def render_svg(figure: Figure, legend_handles: list[Any]) -> str:
    """`figure` has 72 dpi and one Axes, whose two Axis objects are invisible."""
    output = io.StringIO()
    (width, height), metadata = figure.bbox.size, {"Date": None, "Creator": None}
    renderer = _Renderer(width, height, output, image_dpi=100, metadata=metadata)
    figure.draw(renderer)
    renderer.draw_x_axis(figure.axes[0])
    renderer.draw_y_axis(figure.axes[0])
    if legend_handles:
        renderer.draw_legend(figure, legend_handles[:_MAX_LEGEND_ENTRIES])
    renderer.finalize()
    return output.getvalue().replace("'DejaVu Sans'", "sans-serif")


class _Renderer(RendererSVG):
    """Takes matplotlib's coordinates, whose origin is at the bottom left."""

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return _measure_text(s, prop.copy(), ismath)

    def draw_x_axis(self, axes: Axes) -> None:
        left, bottom, right, _ = axes.bbox.extents
        for x, label in _list_ticks(axes.xaxis, left, right):
            self._draw_tick(x, bottom, "v")
            self._draw_label(label, x, bottom - _X_TICK_OFFSET, "middle")
        y = bottom - _X_LABEL_OFFSET
        self._draw_label(axes.get_xlabel(), (left + right) / 2, y, "middle")
        self._draw_label(axes.xaxis.get_major_formatter().get_offset(), right, y, "end")

    def draw_y_axis(self, axes: Axes) -> None:
        left, bottom, _, top = axes.bbox.extents
        for y, label in _list_ticks(axes.yaxis, bottom, top):
            self._draw_tick(left - _TICK_LENGTH, y, "h")
            self._draw_label(label, left - _TICK_LABEL_GAP, y - FONT_SIZE * 0.38, "end")
        x, y = left - _Y_LABEL_OFFSET, (bottom + top) / 2
        self._draw_label(axes.get_ylabel(), x, y, "middle", angle=90)
        self._draw_label(axes.yaxis.get_major_formatter().get_offset(), left, top + 4, "start")

    def draw_legend(self, figure: Figure, handles: list[Any]) -> None:
        label_width = max(get_display_width(handle.get_label()) for handle in handles)
        max_column_count = max(1, min(4, 56 // (label_width + 6)))
        row_count = math.ceil(len(handles) / max_column_count)
        size = 8 if row_count <= 4 else 6
        columns = [handles[i : i + row_count] for i in range(0, len(handles), row_count)]
        widths = [_measure_column(column, size) for column in columns]
        legend = Legend(figure, [], [], fontsize=size)  # its handlers build the samples
        x = (self.width - sum(widths) + _COLUMN_GAP * size) / 2
        for column, width in zip(columns, widths, strict=True):
            for row_number, handle in enumerate(column, 1):
                y = _LEGEND_TOP - row_number * _ROW_HEIGHT * size
                self._draw_sample(legend, handle, x, y, size)
                self._draw_label(handle.get_label(), x + _LABEL_OFFSET * size, y, "start", size)
            x += width

    def _draw_sample(self, legend: Legend, handle: Any, x: float, y: float, size: int) -> None:
        sample = DrawingArea(_SAMPLE_WIDTH * size, _SAMPLE_HEIGHT * size)
        handler: Any = legend.get_legend_handler(legend.get_legend_handler_map(), handle)
        handler.legend_artist(legend, handle, size, sample)
        sample.set_offset((x, y))
        sample.draw(self)

    def _draw_tick(self, x: float, y: float, direction: str) -> None:
        path = f"M{x:.1f} {self.height - y:.1f}{direction}{_TICK_LENGTH}"
        self.writer.element("path", d=path, style="stroke: #000; stroke-width: 0.8")

    def _draw_label(
        self, text: str, x: float, y: float, anchor: str, size: int = FONT_SIZE, angle: int = 0
    ) -> None:
        transform = f"translate({x:.1f} {self.height - y:.1f}) rotate({-angle})"
        style = f"font: {size}px sans-serif; text-anchor: {anchor}"
        for index, line in enumerate(text.splitlines()):
            self.writer.element("text", line, y=str(index * size), transform=transform, style=style)


def _list_ticks(axis: Axis, start: float, end: float) -> list[tuple[float, str]]:
    """Return the position and the label of each tick on an axis from `start` to `end`."""
    values, (first, last) = axis.get_majorticklocs(), axis.get_view_interval()
    positions = start + (end - start) * (values - first) / (last - first)
    ticks = zip(positions, axis.get_major_formatter().format_ticks(list(values)), strict=True)
    return [(position, label) for position, label in ticks if start - 0.1 < position < end + 0.1]


def _measure_column(handles: list[Any], size: int) -> float:
    font = FontProperties(size=size)
    label_width = max(_measure_text(handle.get_label(), font, False)[0] for handle in handles)
    return label_width + (_LABEL_OFFSET + _COLUMN_GAP) * size


@lru_cache(maxsize=4096)  # matplotlib's own cache lasts for one renderer, and so for one panel
def _measure_text(text: str, font: FontProperties, is_math: Any) -> Any:
    """Count a wide character as one em, as the browser draws it: the font here lacks it."""
    measurable = "".join("—" if get_display_width(char) == 2 else char for char in text)
    return text_to_path.get_text_width_height_descent(measurable, font, is_math)
