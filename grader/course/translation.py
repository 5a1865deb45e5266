"""Translate a course's own text: its stubs, and the strings that its cases put in a result."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.catalogs import COURSE_DOMAIN, load_translations
from grader.course.manifest import Chapter
from grader.i18n import N_, get_course_root, get_language, tr
from grader.source import list_docstrings, split_lines

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_DEFAULT_NAMES = (N_("answer"), N_("labels"), N_("gradient"), N_("the objective"))  # of `expect`
_LABELLED_TITLE = re.compile(r"(.+) \(([A-Za-z ]+)\)")
_INDEXED_NAME = re.compile(r"([^\[]+)(\[.*\])")
_MAX_DEPTH = 3


class Translator:
    """Looks up the text of one catalogue. Text that has no translation is returned unchanged."""

    def __init__(self, translations: dict[str, str]) -> None:
        self.translations = translations
        self._templates: list[str] | None = None

    def translate(self, text: str, depth: int = 0) -> str:
        """Also translate the output of an f-string, whose entry has a `{name}` for each value."""
        if text in self.translations:
            return self.translations[text]
        if text in _DEFAULT_NAMES:
            return tr(text)
        if depth == _MAX_DEPTH:
            return text
        for template in self._list_templates():
            if (values := _match_template(template, text)) is not None:
                return self._fill_template(self.translations[template], values, depth + 1)
        if indexed := _INDEXED_NAME.fullmatch(text):
            return self.translate(indexed[1], depth + 1) + indexed[2]
        if (labelled := _LABELLED_TITLE.fullmatch(text)) and labelled[1] in self.translations:
            title, label = (self.translate(part, depth + 1) for part in labelled.groups())
            return tr("{title} ({label})", title=title, label=label)
        message, separator, explanation = text.partition("\nassert ")  # appended by pytest
        return self.translate(message, depth + 1) + separator + explanation if separator else text

    def translate_docstrings(self, source: str) -> str:
        """Return the Python `source` with its docstrings translated and their examples kept."""
        lines = split_lines(source)
        for node, prose, example in reversed(list(find_docstrings(source))):
            if prose in self.translations:
                text = "\n\n".join(filter(None, [self.translations[prose].strip(), example]))
                before = lines[node.lineno - 1].encode()[: node.col_offset].decode()
                after = lines[(node.end_lineno or 0) - 1].encode()[node.end_col_offset :].decode()
                literal = _format_docstring(text, " " * node.col_offset)
                lines[node.lineno - 1 : node.end_lineno] = [before + literal + after]
        return "".join(lines)

    def _list_templates(self) -> list[str]:
        """Return the entries with placeholders, those with the most literal text first."""
        if self._templates is None:
            sources = [s for s in self.translations if PLACEHOLDER.search(s) and "$" not in s]
            self._templates = sorted(sources, key=lambda s: -len(PLACEHOLDER.sub("", s)))
        return self._templates

    def _fill_template(self, template: str, values: dict[str, str], depth: int) -> str:
        translated = {name: self.translate(value, depth) for name, value in values.items()}
        return PLACEHOLDER.sub(lambda field: translated.get(field[1], field[0]), template)


def load_translator(
    domain: str = COURSE_DOMAIN, root: Path | None = None, language: str | None = None
) -> Translator:
    """`domain` is a chapter id. `root` and `language` default to the active ones."""
    root = root or get_course_root()
    return Translator(load_translations(root, language or get_language(), domain) if root else {})


def translate_chapter(
    chapter: Chapter, root: Path | None = None, language: str | None = None
) -> Chapter:
    """Return `chapter` with its title and its stubs' docstrings translated."""
    translator = load_translator(chapter.id, root, language)
    if not translator.translations:
        return chapter
    exercises = [
        replace(e, stub=translator.translate_docstrings(e.stub)) for e in chapter.exercises
    ]
    title = translator.translate(chapter.title)
    header = translator.translate_docstrings(chapter.header)
    return replace(chapter, title=title, header=header, exercises=tuple(exercises))


def find_docstrings(source: str) -> Iterator[tuple[ast.stmt, str, str]]:
    """Yield each docstring in `source`, in order, as (statement, prose, `>>>` example)."""
    for node in list_docstrings(ast.parse(source)):
        if text := inspect.cleandoc(ast.literal_eval(node.value)):
            prose, prompt, example = text.partition("\n>>> ")
            yield node, prose.strip(), (prompt + example).strip()


def _format_docstring(text: str, indent: str) -> str:
    if "\n" in text or text.endswith(('"', "\\")):
        text = textwrap.indent(text, indent).lstrip() + f"\n{indent}"
    if '"""' in text:
        return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""'
    return f'r"""{text}"""' if "\\" in text else f'"""{text}"""'


def _match_template(template: str, text: str) -> dict[str, str] | None:
    """Return the value of each placeholder if `text` is an instance of `template`."""
    parts = PLACEHOLDER.split(template)
    literals, names = parts[::2], parts[1::2]
    if not text.startswith(literals[0]) or not text.endswith(literals[-1]):
        return None
    match = re.fullmatch("(.*?)".join(map(re.escape, literals)), text, re.S)
    return dict(zip(names, match.groups(), strict=True)) if match else None
