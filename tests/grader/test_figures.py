"""The layout of a rendered panel."""

import base64

import numpy as np
import pytest

from grader import plot
from grader.grading.result import Panel
from grader.protocol.codec import encode_value
from grader.reports.figures import render_data_uri
from grader.reports.images import create_image_renderer, open_panel_renderer

LIST_TEXT_BOXES = """() => [...document.querySelectorAll("text")].map(text => {
    const box = text.getBoundingClientRect(), svg = text.ownerSVGElement.getBoundingClientRect();
    const margins = [
        box.left - svg.left, box.top - svg.top, svg.right - box.right, svg.bottom - box.bottom
    ];
    return {text: text.textContent, margin: Math.min(...margins), ...box.toJSON()};
})"""


@pytest.fixture(name="list_text_boxes")
def open_page(browser):
    """`list_text_boxes(layers)` renders a panel, and returns the box of each of its texts."""
    page = browser.new_page()

    def list_text_boxes(layers, x_label="input", y_label="output"):
        uri = render_data_uri(
            Panel("", encode_value(list(map(dict, layers))), x_label, y_label, False)
        )
        page.set_content(base64.b64decode(uri.partition(",")[2]).decode())
        return page.evaluate(LIST_TEXT_BOXES)

    yield list_text_boxes
    page.close()


def test_axis_labels_are_neither_clipped_nor_overlapping(list_text_boxes):
    for low, high in [(0, 3e6), (-9e5, 0), (-9e4, 0), (-2e-4, 0), (-0.009, 0), (1e6, 1e6 + 1)]:
        curve = {"kind": "curve", "label": "loss", "X": np.array([[low, low], [high, high]])}
        boxes = list_text_boxes([curve])
        assert len(boxes) > 6 and [box["text"] for box in boxes if box["margin"] < 0] == []
        [label] = [box for box in boxes if box["text"] == "output"]
        assert [box["text"] for box in boxes if box["left"] < label["right"]] == ["output"], low


def test_scaled_axes_show_their_factors(list_text_boxes):
    curve = {"kind": "curve", "label": "", "X": np.array([[0, 0], [3e6, 4e-5]])}
    assert {"1e6", "1e−5"} <= {box["text"] for box in list_text_boxes([curve])}


def test_tick_labels_are_aligned_with_their_cells(list_text_boxes):
    cells = 100 + np.arange(6).reshape(2, 3)
    boxes = list_text_boxes([plot.matrix(cells, "count")])
    centres = [
        (box["text"], box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes
    ]
    for (row, column), value in np.ndenumerate(cells):
        [(cell_x, cell_y)] = [(x, y) for text, x, y in centres if text == str(value)]
        aligned_below = [text for text, x, y in centres if abs(x - cell_x) < 3 and y > cell_y]
        aligned_left = [text for text, x, y in centres if abs(y - cell_y) < 3 and x < cell_x]
        assert str(column) in aligned_below and str(row) in aligned_left


def test_labels_stay_text_and_a_legend_of_four_rows_fits(list_text_boxes):
    labels = [f"<b>series</b> & $x$ {index}" for index in range(8)]
    layers = [plot.points([[index, index]], label) for index, label in enumerate(labels)]
    boxes = list_text_boxes(layers, "</text><script>", "a < b")
    assert {*labels, "</text><script>", "a < b"} <= {box["text"] for box in boxes}
    assert [box["text"] for box in boxes if box["margin"] < 0] == []


def test_line_break_in_a_label_starts_a_new_line(list_text_boxes):
    boxes = list_text_boxes([plot.points([[0, 0]], "samples")], "length\nin cm")
    tops = {box["text"]: box["top"] for box in boxes}
    assert tops["length"] + 10 < tops["in cm"] < tops["samples"]


def test_images_depend_on_neither_the_process_nor_earlier_panels():
    panels = []
    for count in range(2, 10):
        bars = {"kind": "bars", "label": "", "names": ["a"] * count, "heights": np.arange(count)}
        panels.append(Panel("", encode_value([bars]), "class", "count", False))
    with open_panel_renderer(2) as render_in_child:
        images = render_in_child(panels[::-1])
    assert len(set(images.values())) == len(panels)
    assert images == dict(map(create_image_renderer({}), panels))
