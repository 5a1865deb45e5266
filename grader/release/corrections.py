"""Apply the staff's corrections of one stub to a student's version of it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.course.manifest import Exercise
from grader.course.stubs import may_define_member
from grader.i18n import tr
from grader.source import (
    UnparsedBlock,
    find_definition,
    find_docstring,
    get_bound_names,
    get_first_line,
    get_indent,
    set_indent,
    split_lines,
)

Span = tuple[int, int]  # zero-based line indices
Edit = tuple[int, int, str]  # a span and its replacement
Node = ast.stmt | UnparsedBlock
_Correction = tuple[Edit, str]  # with its description
_MAX_LINES = 8


class _Declaration(NamedTuple):
    """A function, class, variable, method or field, in a stub or in a student's file."""

    node: ast.stmt
    lines: list[str]  # of the whole file
    span: Span
    docstring_span: Span  # empty, and after the signature, if there is no docstring

    @property
    def source(self) -> str:
        return "".join(self.lines[slice(*self.span)])

    @property
    def signature(self) -> str:
        return "".join(self.lines[self.span[0] : self.docstring_span[0]])

    @property
    def docstring(self) -> str:
        return "".join(self.lines[slice(*self.docstring_span)])


def list_corrections(
    lines: list[str], nodes: list[Node], new: Exercise, old: Exercise
) -> Iterator[_Correction]:
    """`lines` and `nodes` are those of the student's file, which is based on `old`."""
    node = find_definition(nodes, new.name)
    released = _parse_stub(new.stub), _parse_stub(old.stub)
    if isinstance(node, ast.stmt):
        local = _read_declaration(node, nodes, lines)
        if isinstance(node, ast.FunctionDef):  # its decorators are the student's
            local = local._replace(span=(node.lineno - 1, local.span[1]))
        yield from _correct_declaration(new.name, local, *released)
    else:
        yield _build_comment(new.name, node.lineno - 1 if node else len(lines), *released)


def _parse_stub(stub: str) -> _Declaration:
    body = ast.parse(stub).body
    return _read_declaration(body[0], body, split_lines(stub))


def _read_declaration(node: ast.stmt, siblings: Sequence[Node], lines: list[str]) -> _Declaration:
    start, end = get_span(node)
    if docstring := find_docstring(node, siblings):
        docstring_span = get_span(docstring)
    else:
        index = get_span(node.body[0])[0] if isinstance(node, ast.FunctionDef) else end
        docstring_span = index, index
    return _Declaration(node, lines, (start, max(end, docstring_span[1])), docstring_span)


def _correct_declaration(
    name: str, local: _Declaration, new: _Declaration, old: _Declaration
) -> Iterator[_Correction]:
    lines = local.lines
    if any(is_unedited(lines, local.span, stub.source) for stub in (old, new)):
        source = set_indent(new.source, get_indent(local.source))
        yield (*local.span, source), _describe_replacement(name, new, old, new.source)
        return
    are_classes = all(isinstance(d.node, ast.ClassDef) for d in (local, new, old))
    # A new signature could break the student's body, so only docstrings are replaced.
    if (new.signature, new.docstring) != (old.signature, old.docstring):
        has_docstring = old.docstring and is_unedited(lines, local.docstring_span, old.docstring)
        if new.signature == old.signature and new.docstring and has_docstring:
            docstring = get_indent(local.docstring) + new.docstring.lstrip()
            yield (
                (*local.docstring_span, docstring),
                _describe_replacement(name, new, old, new.docstring),
            )
        else:
            yield _build_comment(name, get_first_line(local.node) - 1, new, old, are_classes)
    elif not are_classes:
        yield _build_comment(name, get_first_line(local.node) - 1, new, old)
    if are_classes:
        yield from _correct_members(name, local, new, old)


def _correct_members(
    class_name: str, local: _Declaration, new: _Declaration, old: _Declaration
) -> Iterator[_Correction]:
    local_members, new_members, old_members = map(_index_members, (local, new, old))
    assert isinstance(local.node, ast.ClassDef) and isinstance(new.node, ast.ClassDef)
    indent = get_indent(local.lines[local.node.body[0].lineno - 1])
    index = local.docstring_span[1]
    for key, member in new_members.items():
        name = f"{class_name}.{key[0]}"
        previous, existing = old_members.pop(key, None), local_members.get(key)
        if existing:
            index = existing.span[1]
        if previous and previous.source == member.source:
            continue
        if existing:
            yield from _correct_declaration(name, existing, member, previous or member)
        elif previous or not indent or may_define_member("".join(local.lines), new.node, key[0]):
            yield _build_comment(name, local.span[0], member, previous or member)
        else:
            separator = "\n" if isinstance(member.node, ast.FunctionDef) else ""
            source = separator + set_indent(member.source, indent)
            yield (index, index, source), tr("added {names}.", names=name)
    for name, _ in old_members:
        text = tr("{name} is no longer assigned. Your code is kept.", name=f"{class_name}.{name}")
        yield (index, index, ""), text


def _index_members(owner: _Declaration) -> dict[tuple[str, int], _Declaration]:
    """Key each member by its name and occurrence, since a property's setter repeats the name."""
    assert isinstance(owner.node, ast.ClassDef)
    members, counts = {}, Counter[str]()
    for node in owner.node.body:
        if name := next(get_bound_names(node), None):
            members[name, counts[name]] = _read_declaration(node, (), owner.lines)
            counts[name] += 1
    return members


def _describe_change(name: str, new: _Declaration, old: _Declaration) -> str:
    if new.signature != old.signature:
        return tr("the signature of {name} was corrected.", name=name)
    return tr("the statement of {name} was corrected.", name=name)


def _describe_replacement(name: str, new: _Declaration, old: _Declaration, text: str) -> str:
    change, released = _describe_change(name, new, old), old.source.splitlines()
    new_lines = [f"\n  {line}" for line in text.splitlines() if line not in released]
    if not new_lines:
        return change
    return tr("{change} It now says:", change=change) + "".join(new_lines[:_MAX_LINES])


def _build_comment(
    name: str, index: int, new: _Declaration, old: _Declaration, omits_members: bool = False
) -> _Correction:
    is_whole = isinstance(new.node, ast.ClassDef) and not omits_members
    text = new.source if is_whole else new.signature + new.docstring
    return build_correction_comment(name, index, text, _describe_change(name, new, old))


def build_correction_comment(name: str, index: int, text: str, change: str) -> _Correction:
    """Quote `text`, the staff's version of `name`, in a comment above line `index`."""
    heading = tr("Corrected by the staff. {name} now reads:", name=name)
    quoted = split_lines(f"{heading}\n{set_indent(text, '')}")
    comment = "".join(f"{get_indent(text)}# {line}".rstrip() + "\n" for line in quoted)
    return (index, index, comment), tr(
        "{change} Read the new one in the comment beside your version.", change=change
    )


def get_span(node: ast.stmt) -> Span:
    return get_first_line(node) - 1, node.end_lineno or 0


def is_unedited(lines: list[str], span: Span, released: str) -> bool:
    """Compare `span` with `released`, ignoring whitespace and unencodable characters."""
    words, expected = "".join(lines[slice(*span)]).split(), released.split()
    return len(words) == len(expected) and all(
        word == expected_word
        or re.fullmatch("".join(map(_build_character_pattern, expected_word)), word)
        for word, expected_word in zip(words, expected, strict=True)
    )


def _build_character_pattern(character: str) -> str:
    if character.isascii():
        return re.escape(character)
    return rf"(?:{character}|\?|{re.escape(ascii(character)[1:-1])})"
