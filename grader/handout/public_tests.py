"""Select the files, tests and data under tests/ that belong to the released exercises."""

import ast
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from grader.cases.collection import Case
from grader.course.config import Course
from grader.handout.references import Node, ReferenceGraph
from grader.release.trees import Files, read_tree
from grader.source import get_first_line, split_lines

_TEST_MODULE = re.compile(r"tests/public/(.*/)?test_[^/]*\.py")


def collect_public_files(course: Course, cases: list[Case], released: set[str]) -> Files:
    """`cases` are the public cases of the `released` exercises."""
    tests = {tuple(re.split(r"::|\[", case.id)[:2]) for case in cases}  # paths and names
    tree = read_tree(course.root, "tests/public/**/*", "tests/*.py", "conftest.py")
    tree = {path: data for path, data in tree.items() if "/." not in path}
    unreleased = {exercise.name for exercise in course.exercises} - released
    unused_files = _remove_unreleased_code(tree, course, tests, unreleased) if unreleased else set()
    chapters = {exercise.chapter for exercise in course.exercises if exercise.name in released}
    unreleased_chapters = [chapter.id for chapter in course.chapters if chapter.id not in chapters]
    test_paths = {path for path, _ in tests}
    files: Files = {}
    on_demand: Files = {}
    for path, data in tree.items():
        if _TEST_MODULE.fullmatch(path):
            if path in test_paths:
                files[path] = data
        elif path in ("conftest.py", "tests/conftest.py"):
            files[path] = data
        elif path.count("/") == 1 or any(chapter in path for chapter in unreleased_chapters):
            on_demand[path] = data
        elif path not in unused_files:
            files[path] = data
    while referenced := [path for path in on_demand if _is_referenced(path, files)]:
        files |= {path: on_demand.pop(path) for path in referenced}
    return files


def _is_referenced(path: str, files: Files) -> bool:
    pattern = re.escape(Path(path).name)
    if path.endswith(".py"):
        pattern = rf"^\s*(from|import) ([^\n(]*|[^\n(]*\([^()]*)\b{re.escape(Path(path).stem)}\b"
    code = [data for name, data in files.items() if name.endswith(".py")]
    return any(re.search(pattern.encode(), data, re.M) for data in code)


def _remove_unreleased_code(
    tree: Files, course: Course, tests: set[tuple[str, ...]], unreleased: set[str]
) -> set[str]:
    """Remove from the modules in `tree` the tests not in `tests`, and what only they use.

    Return the paths of the data files that only removed code names.
    """
    texts = {path: data.decode("utf-8-sig") for path, data in tree.items() if path.endswith(".py")}
    modules = {path: ast.parse(text) for path, text in texts.items()}
    graph = ReferenceGraph(modules)
    partial_chapters = {e.chapter for e in course.exercises if e.name in unreleased}
    used = set().union(*graph.edges.values())
    roots: list[Node] = []
    unreleased_tests: list[Node] = []
    for node, path in graph.paths.items():
        if _TEST_MODULE.fullmatch(path) and _is_test(node):
            is_released = (path, getattr(node, "name", "")) in tests
            (roots if is_released else unreleased_tests).append(node)
        elif not graph.names[node] or path.endswith("conftest.py"):
            roots.append(node)
        elif node not in used and (
            _TEST_MODULE.fullmatch(path) or not any(chapter in path for chapter in partial_chapters)
        ):
            roots.append(node)  # pytest finds it by name, or it is a shared utility
    kept = graph.find_reachable(roots)
    required_strings = _list_strings(graph, kept)
    removed_strings = _list_strings(graph, set(graph.paths) - kept)
    kept |= _find_earlier_shared_code(graph, course, unreleased_tests, unreleased)
    for path, module in modules.items():
        if (text := _filter_module(texts[path], module, kept, unreleased)) != texts[path]:
            tree[path] = text.encode()
    return {
        path
        for path in tree.keys() - modules.keys()
        if {Path(path).name, Path(path).stem} & removed_strings
        and not any(_may_name_file(text, Path(path)) for text in required_strings)
    }


def _find_earlier_shared_code(
    graph: ReferenceGraph, course: Course, unreleased_tests: list[Node], unreleased: set[str]
) -> set[Node]:
    """Return what omitted earlier chapters use of the modules that belong to no chapter.

    A student may have those chapters from another handout, and `update` replaces these modules.
    """
    chapters = {e.chapter for e in course.exercises if e.name not in unreleased}
    earlier = [c.id for c in course.chapters if c.id < max(chapters) and c.id not in chapters]
    roots = [node for node in unreleased_tests if any(c in graph.paths[node] for c in earlier)]
    return {
        node
        for node in graph.find_reachable(roots)
        if not any(chapter.id in graph.paths[node] for chapter in course.chapters)
    }


def _list_strings(graph: ReferenceGraph, nodes: Iterable[Node]) -> set[str]:
    """Return the last path component of each string literal in `nodes`."""
    parts = (part for node in nodes for part in graph.descendants[node])
    literals = (part.value for part in parts if isinstance(part, ast.Constant))
    return {text.rpartition("/")[2] for text in literals if isinstance(text, str)}


def _may_name_file(text: str, path: Path) -> bool:
    """Whether `text` is a glob pattern for `path`, or its name without a number or extension."""
    if "*" in text:
        return fnmatchcase(path.name, text)
    return text in (path.name, path.stem, re.sub(r"\d+$|(?<=[-_])[^-_]+$", "", path.stem))


def _filter_module(text: str, module: ast.Module, kept: set[Node], unreleased: set[str]) -> str:
    """Return `text` with only the `kept` nodes, and without imports of `unreleased` exercises."""
    body, lines = module.body, split_lines(text)
    for index, node in reversed(list(enumerate(body))):
        if isinstance(node, ast.ImportFrom):
            if (node.module or "").startswith("exercises."):
                aliases = [alias for alias in node.names if alias.name not in unreleased]
            else:
                aliases = [a for a in node.names if a in kept or node.module == "__future__"]
            if aliases != node.names:
                line = ast.unparse(ast.ImportFrom(node.module, aliases, node.level)) + "\n"
                lines[get_first_line(node) - 1 : node.end_lineno] = [line] if aliases else []
        elif isinstance(node, ast.Import):
            if kept.isdisjoint(node.names):
                del lines[node.lineno - 1 : node.end_lineno]
        elif node not in kept:  # with the comments and blank lines above it
            del lines[body[index - 1].end_lineno if index else 0 : node.end_lineno]
    return "".join(lines)


def _is_test(node: Node) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(_is_test, node.body))
    if not isinstance(node, ast.FunctionDef) or not node.name.startswith("test"):
        return False
    return not any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
