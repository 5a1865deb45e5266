"""The contents of a matplotlib figure, as plain data."""

import sys
from typing import Any

import numpy as np


def extract_figure(target: Any) -> list[dict[str, Any]]:
    """Describe each Axes of `target`: a Figure, an Axes, or None for pyplot's current figure."""
    if target is None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return extract_figure(pyplot.gcf()) if pyplot and pyplot.get_fignums() else []
    all_axes = target.axes if isinstance(target.axes, list) else [target]
    return [_extract_axes(axes) for axes in all_axes if axes.get_label() != "<colorbar>"]


def _extract_axes(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection
    from matplotlib.patches import Rectangle

    legend = axes.get_legend()
    scatters = [artist for artist in axes.collections if isinstance(artist, PathCollection)]
    bars = [patch for patch in axes.patches if isinstance(patch, Rectangle)]
    return {
        "title": axes.get_title(),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [np.asarray(line.get_xydata(), float) for line in axes.lines],
        "points": [np.asarray(scatter.get_offsets(), float) for scatter in scatters],
        "bars": np.array([(bar.get_center()[0], bar.get_height()) for bar in bars]).reshape(-1, 2),
        "images": [np.asarray(image.get_array(), float) for image in axes.images],
    }
