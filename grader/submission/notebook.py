"""Translate a Jupyter notebook's code cells to one Python source, line by line."""

import json
import posixpath
import re
from collections.abc import Iterator

import msgspec

from grader.errors import InputError
from grader.submission.model import (
    CELL_FILE_SEPARATOR,
    SourceFile,
    build_note,
    normalize_module_name,
)

_CELL_MAGIC = re.compile(r"\s*%%(\S+)(.*)\n?")
_PYTHON_CELL_MAGICS = ("time", "capture", "prun")  # they run the cell in the notebook's namespace
_HASHED_CELL_MAGICS = ("%%time", "%%capture", "%%prun", "%%writefile")
_ESCAPED_LINE = re.compile(
    r"(?P<indent>\s*)(?P<target>[\w.,()\[\]* ]+=\s*)?(?:%+(?P<magic>[A-Za-z_]\w*)|!)(?P<rest>.*)"
)
_IGNORED_LINE = re.compile(r"(\s*)(?:\?.*|[\w.*%]+\?\??\s*|(?:pip|conda) +[a-z]+\b(?<! if).*)")
_START_SCRIPT = re.compile(r"\bgrader[./]notebooks[./]start\b")  # it only adds %check and %hint
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)(?: |$)", re.M)
_TOKEN = re.compile(r"""\\.?|'{3}|"{3}|['"#()\[\]{}]""")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_notebook(text: str, path: str) -> tuple[SourceFile, dict[str, str]]:
    """Return the notebook's code, and the files that its `%%writefile` cells write, by name."""
    try:  # unlike msgspec, json accepts the NaN that some outputs hold
        cells = msgspec.convert(json.loads(text, strict=False), _Notebook).cells
    except json.JSONDecodeError as error:
        raise InputError(build_note("invalid_json", path=path, line=error.lineno)) from None
    except (msgspec.ValidationError, ValueError, RecursionError):
        raise InputError(build_note("no_cells", path=path)) from None
    lines: list[str] = []
    starts, hashed_sources = [], []
    written: dict[str, str] = {}
    for number, cell in enumerate(cells, 1):
        if cell.cell_type != "code":
            continue
        source = "".join(cell.source or "").encode(errors="replace").decode()
        if source.startswith(_HASHED_CELL_MAGICS) or not source.startswith("%%"):
            hashed_sources.append(source)
        starts.append((len(lines) + 1, number))
        lines += [*translate_cell(normalize_newlines(source), written), ""]
    original_text = normalize_newlines("\n\n".join(hashed_sources) + "\n")
    return SourceFile(path, "\n".join(lines), tuple(starts), original_text), written


def build_cell_file(notebook: SourceFile, name: str, text: str) -> SourceFile:
    return SourceFile(f"{notebook.path}{CELL_FILE_SEPARATOR}{posixpath.basename(name)}", text)


def normalize_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def translate_cell(source: str, written: dict[str, str]) -> list[str]:
    header: list[str] = []
    while magic := _CELL_MAGIC.match(source):
        header += [f"# {line}" for line in magic[0].removesuffix("\n").split("\n")]
        source = source[magic.end() :]
        if magic[1] in ("writefile", "file"):
            name = re.sub(r"^(-a|--append)\s+", "", argument := magic[2].strip())
            is_append, name = name != argument, name.strip("'\"")
            previous = written.get(name, "") if is_append else ""
            written[name] = previous + source.removesuffix("\n") + "\n"
        if magic[1] not in _PYTHON_CELL_MAGICS:
            return header
    if _PROMPT.match(source.lstrip("\n")):
        source = _PROMPT.sub("", source)
    lines = source.split("\n")
    first_line = next((line for line in lines if line.strip()), "")
    if not first_line.lstrip().startswith("#"):
        indent = first_line.removesuffix(first_line.lstrip())
        lines = [line.removeprefix(indent) for line in lines]
    return [*header, *_translate_lines(lines)]


def _translate_lines(lines: list[str]) -> Iterator[str]:
    """Translate only where a statement starts: `%` and `!` also occur in strings and formulas."""
    quote, depth, is_continued, is_command = "", 0, False, False
    for line in lines:
        if is_command and is_continued:
            is_continued = line.endswith("\\")
            yield f"# {line}"
            continue
        is_command = False
        if not (quote or depth or is_continued):
            line, is_command = _translate_statement(line)
        is_continued = is_command and line.endswith("\\")
        for token in _TOKEN.findall(line):
            if token == "\\":
                is_continued = True
            elif quote:
                quote = "" if token.startswith(quote) else quote
            elif token == "#":
                break
            elif token[0] in "'\"":
                quote = token
            elif token in "([{":
                depth += 1
            elif token in ")]}":
                depth = max(depth - 1, 0)
        if len(quote) == 1 and not is_continued:
            quote = ""
        yield line


def _translate_statement(line: str) -> tuple[str, bool]:
    """Return the Python for `line`, and whether it is a command that is not run."""
    if ignored := _IGNORED_LINE.fullmatch(line):
        return f"{ignored[1]}pass  # {line.strip()}", True
    code = line.lstrip()
    indent, match = line.removesuffix(code), _ESCAPED_LINE.fullmatch(code)
    if not match:
        return line, False
    target, magic, argument = match["target"] or "", match["magic"], match["rest"].strip()
    if magic in ("time", "prun") and argument:
        return indent + target + re.sub(r"^(--no-raise-error|-q) +", "", argument), False
    if magic == "run" and _START_SCRIPT.search(argument):
        return f"{indent}pass  # {code}", True
    if magic == "run" and (script := re.search(r"""["'](.+?)["']|(?<!\S)[^-\s]\S*""", argument)):
        stem = posixpath.splitext(posixpath.basename(script[1] or script[0]))[0]
        return f"{indent}from {normalize_module_name(stem)} import *  # {code}", True
    if magic == "pylab":
        return f"{indent}from numpy import *; import numpy, numpy as np  # {code}", True
    # A shell command has no shell to run in, so its output is empty.
    statement = f"{target}{'None' if magic else '[]'}" if target else "pass"
    return f"{indent}{statement}  # {code}", True
