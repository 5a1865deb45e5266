"""Write a starter notebook: each exercise's statement, its stub, and a cell that checks it."""

import hashlib
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from grader.catalogs import PACKAGE_ROOT
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.course.names import select
from grader.course.notes import read_notes_index
from grader.course.translation import translate_chapter
from grader.errors import InputError
from grader.i18n import tr
from grader.pages.stubs import list_sections, remove_statement, split_header
from grader.reports.statement import parse_blocks, split_spans, unwrap_lines
from grader.reports.summary import format_points

METADATA_KEY = "grader"  # of a statement's cell: {exercise name: hash of its stub}
_MARKDOWN_SYMBOL = re.compile(r"[\\`*_\[\]<>#|$&~!]|^[-+=]|(?<=^\d)[.)]")
_Cell = dict[str, Any]


def write_starter_notebooks(course: Course, name: str) -> Iterator[str]:
    """Write a notebook for each chapter that `name` selects from. Yield messages."""
    selection = select(course, [name])
    if not selection.exercises:
        raise InputError(tr("{name} has no exercise to solve in a notebook.", name=name))
    for chapter_id in selection.chapters:
        exercises = [e for e in selection.exercises if e.chapter == chapter_id]
        stem = _choose_stem(course, name, exercises)
        # Two chapters may give one name to different constants, so they never share a notebook.
        if len(selection.chapters) > 1:
            stem += f"_{chapter_id}"
        path = course.root / "exercises" / f"{stem}.ipynb"
        text = json.dumps(_build_notebook(course, exercises, path), indent=1, ensure_ascii=False)
        path.parent.mkdir(exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(text.encode() + b"\n")
        except FileExistsError:
            yield tr(
                "{path} already exists, and is unchanged. To start again, rename it first.",
                path=path,
            )
        else:
            yield tr("Wrote {path}. Open it in JupyterLab or VS Code.", path=path)


def hash_stub(exercise: Exercise) -> str:
    return hashlib.sha256(exercise.stub.encode()).hexdigest()[:16]


def _choose_stem(course: Course, name: str, exercises: list[Exercise]) -> str:
    for known in [*course.assignments, exercises[0].name]:
        if known.lower() == name.lower():
            return re.sub(r"[^\w-]+", "_", known)
    return exercises[0].chapter


def _build_notebook(course: Course, exercises: list[Exercise], path: Path) -> dict[str, Any]:
    chapter = translate_chapter(course.get_chapter(exercises[0].chapter))
    stubs = {exercise.name: exercise.stub for exercise in chapter.exercises}
    introduction, header_code = split_header(chapter.preamble)
    instructions = tr(
        "Run the first two cells. Then write each solution in its cell, run it, and run the "
        "`%check` cell below it. `%hint NAME` shows the next hint. Save before you run `pack`."
    )
    is_bundled = PACKAGE_ROOT.resolve().parent == course.root
    script = "../grader/notebooks/start.py" if is_bundled else "-m grader.notebooks.start"
    heading = f"# {_convert_inline(chapter.title)}"
    cells = [
        _build_cell("markdown", heading, _convert_statement(introduction), instructions),
        _build_cell("code", f"%run {script} {path.name}"),
        _build_cell("code", header_code),
    ]
    notes_index = read_notes_index(course)
    for exercise in exercises:
        links = notes_index.find_links(exercise)
        points = tr("Points: {points}", points=format_points(exercise.points))
        statement = _convert_statement(list_sections(stubs[exercise.name])[0].statement, links)
        cell = _build_cell("markdown", f"## `{exercise.name}`", points, statement)
        cell["metadata"][METADATA_KEY] = {exercise.name: hash_stub(exercise)}
        cells.append(cell)
        cells.append(_build_cell("code", remove_statement(stubs[exercise.name])))
        cells += [
            _build_cell("code", source.strip()) for source in chapter.list_dependents(exercise)
        ]
        cells.append(_build_cell("code", f"%check {exercise.name}"))
    for index, cell in enumerate(cells):
        cell["id"] = f"cell-{index}"
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _build_cell(cell_type: str, *paragraphs: str) -> _Cell:
    source = "\n\n".join(filter(None, paragraphs)).splitlines(keepends=True)
    cell: _Cell = {"cell_type": cell_type, "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if cell_type == "code" else cell


def _convert_statement(text: str, links: Sequence[tuple[str, str]] = ()) -> str:
    """Convert a statement's markup to Markdown, in which more characters are special."""
    blocks = []
    for kind, lines in parse_blocks(text):
        if kind in ("preformatted", "example"):
            language = "python" if kind == "example" else ""
            blocks.append("\n".join([f"```{language}", textwrap.dedent("\n".join(lines)), "```"]))
            continue
        converted = list(map(_convert_inline, unwrap_lines(lines)))
        if kind == "notes":
            converted[0] += "".join(f" [{_escape_markdown(t)}](<{url}>)" for t, url in links)
        block = "  \n".join(converted)
        blocks.append(f"- {block}" if kind == "item" else block)
    return "\n\n".join(blocks)


def _convert_inline(text: str) -> str:
    spans = split_spans(text)
    return "".join(_escape_markdown(s) if kind == "text" else s for kind, _, s in spans)


def _escape_markdown(text: str) -> str:
    """Use no backslash before a bracket or a dollar sign: MathJax would read it as a delimiter."""
    return _MARKDOWN_SYMBOL.sub(
        lambda match: "<span>$</span>" if match[0] == "$" else f"&#{ord(match[0])};", text
    )
