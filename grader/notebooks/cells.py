"""Apply the cells that ran since a notebook was saved, to predict what a save would store."""

import ast
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from grader.source import UnparsedBlock, get_bound_names, parse_statements
from grader.submission.notebook import normalize_newlines, translate_cell

_CELL_ID = re.compile(r"[\w-]{1,64}")  # nbformat's; VS Code sends a URI instead


class CellRun(msgspec.Struct):
    source: str
    cell_id: str | None = None
    deleted_ids: list[str] = []  # the cells that were deleted since the previous run


class _SavedCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] | None = None
    id: str | None = None
    metadata: dict[str, Any] = {}


class _SavedNotebook(msgspec.Struct):
    cells: list[_SavedCell]


@dataclass
class Cell:
    cell_type: str
    source: str
    id: str | None
    metadata: dict[str, Any]


class _Names(NamedTuple):
    defined: frozenset[str]  # functions and classes
    bound: frozenset[str]
    used: frozenset[str]


def parse_cells(text: str) -> list[Cell]:
    """Parse a notebook that the submission reader has accepted."""
    cells = msgspec.convert(json.loads(text, strict=False), _SavedNotebook).cells
    return [Cell(c.cell_type, "".join(c.source or ""), c.id, c.metadata) for c in cells]


def encode_cells(cells: Sequence[Cell]) -> str:
    return json.dumps({"cells": [{"cell_type": c.cell_type, "source": c.source} for c in cells]})


def apply_runs(saved: Sequence[Cell], runs: Sequence[CellRun], exercises: set[str]) -> list[Cell]:
    """Return `saved` with the edits, insertions and deletions that `runs` show."""
    cells = [Cell(**vars(cell)) for cell in saved]
    saved_ids = {cell.id for cell in saved if cell.id}
    for run in runs:
        cells = [cell for cell in cells if cell.id not in run.deleted_ids]
        target = next((cell for cell in cells if run.cell_id and cell.id == run.cell_id), None)
        is_new = bool(saved_ids and run.cell_id and _CELL_ID.fullmatch(run.cell_id))
        if target is None and not is_new:
            target = _find_edited_cell(cells, run.source, exercises)
        if target:
            target.cell_type, target.source = "code", run.source
        elif _read_names(run.source).bound:  # other cells only print or plot
            cell = Cell("code", run.source, run.cell_id if is_new else None, {})
            cells.insert(_find_insertion_index(cells, run.source), cell)
    return cells


def list_bound_names(cells: Sequence[Cell]) -> set[str]:
    return {name for c in cells if c.cell_type == "code" for name in _read_names(c.source).bound}


def _find_edited_cell(cells: list[Cell], source: str, exercises: set[str]) -> Cell | None:
    """Without a cell ID, identify a cell by its text or by what it defines."""
    code_cells = [cell for cell in reversed(cells) if cell.cell_type == "code"]
    if same := [cell for cell in code_cells if cell.source.strip() == source.strip()]:
        return same[0]
    new = _read_names(source)
    candidates = [(cell, _read_names(cell.source)) for cell in code_cells]
    for cell, old in candidates:
        if old.bound & new.bound & exercises:
            return cell
    for cell, old in candidates:
        is_similar = old.defined & new.defined or (new.bound and old.bound == new.bound)
        if is_similar and not old.bound & exercises:
            return cell
    return None


def _find_insertion_index(cells: list[Cell], source: str) -> int:
    """An editor does not report a new cell's index: put it after what it uses or redefines."""
    names, index = _read_names(source), 0
    for number, cell in enumerate(cells, 1):
        if cell.cell_type == "code" and _read_names(cell.source).bound & (names.used | names.bound):
            index = number
    return index


@lru_cache(maxsize=1024)
def _read_names(source: str) -> _Names:
    defined: set[str] = set()
    bound: set[str] = set()
    used: set[str] = set()
    for node in parse_statements("\n".join(translate_cell(normalize_newlines(source), {})) + "\n"):
        if isinstance(node, UnparsedBlock):
            defined.update([node.name] if node.name else [])
            continue
        bound.update(get_bound_names(node))
        used.update(child.id for child in ast.walk(node) if isinstance(child, ast.Name))
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
    return _Names(frozenset(defined), frozenset(bound | defined), frozenset(used))
