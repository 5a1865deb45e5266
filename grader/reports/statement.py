"""Render the markup of statements and hints as HTML. docs/authoring.md defines the markup."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from grader.i18n import N_, tr
from grader.text import get_display_width

_NOTES_LABEL = N_("Notes:")
_DIFFERENCE_LABEL = N_("The notes differ:")
_MIN_WRAPPED_WIDTH = 32  # columns; the break after a shorter line is deliberate
_PUNCTUATION = ",.;:)，。；：、）"
# The conditions around an inline formula leave "$5 or $10" and "$HOME/$USER" as text.
_SPAN = re.compile(
    r"(?P<ticks>`{1,2})(?P<code>[^`]+)(?P=ticks)"
    r"|\$\$(?P<display>[^$\n]+)\$\$"
    r"|(?<![A-Za-z0-9$])\$(?P<inline>[^\s$](?:[^$`]*[^\s$])?)\$(?=th\b|s\b|[^A-Za-z0-9]|\Z)"
)

BlockKind = Literal["paragraph", "notes", "item", "formula", "preformatted", "example"]


class Block(NamedTuple):
    kind: BlockKind
    lines: list[str]


def render_statement(text: str, links: Sequence[tuple[str, str]] = ()) -> Markup:
    """Render a dedented docstring. `links`, as (label, URL), follow its `Notes:` line."""
    html = ""
    for kind, lines in parse_blocks(text):
        if kind in ("preformatted", "example"):
            html += f'<pre class="{kind}">{escape(textwrap.dedent(chr(10).join(lines)))}</pre>'
            continue
        rendered = [str(render_inline(line)) for line in unwrap_lines(lines)]
        if kind == "notes":
            for label, url in links:
                rendered[0] += f' <a href="{escape(url)}" rel="noreferrer">{escape(label)}</a>'
        content = "<br>".join(rendered)
        html += (
            f"<ul><li>{content}</li></ul>" if kind == "item" else _format_paragraph(kind, content)
        )
    return Markup(f'<div class="statement">{html.replace("</ul><ul>", "")}</div>')


def render_inline(text: str) -> Markup:
    """Render code spans and formulas. A formula that does not convert stays as it is written."""
    html, spans = Markup(), list(split_spans(text))
    for index, (kind, content, source) in enumerate(spans):
        if kind == "code":
            html += Markup("<code>{}</code>").format(content)
        elif kind == "text":
            html += content
        else:
            try:
                mathml = Markup(_convert_formula(content, kind == "display"))
            except LatexError:
                html += source
                continue
            # Punctuation goes inside the formula's box, or a line could start with it.
            following = spans[index + 1][1]
            rest = following.lstrip(_PUNCTUATION)
            spans[index + 1] = "text", rest, rest
            box = Markup('<span class="math {}">{}{}</span>')
            html += box.format(kind, mathml, following.removesuffix(rest))
    return html


def find_formula_errors(text: str) -> Iterator[str]:
    """Describe each formula in the markup `text` that does not convert."""
    for block in parse_blocks(text):
        if block.kind in ("preformatted", "example"):
            continue
        for kind, content, source in split_spans(" ".join(unwrap_lines(block.lines))):
            if kind == "text" and re.search(r"\$\$\s*\S.*\$\$", content):
                yield f"the $$ formula in {content.strip()!r:.70} is not closed on its line"
            elif kind in ("inline", "display"):
                try:
                    _convert_formula(content, kind == "display")
                except LatexError as error:
                    yield f"the formula {source} does not convert: {error}"


def split_spans(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield (kind, content, source) for each span of text, code, inline or display formula."""
    position = 0
    for match in _SPAN.finditer(text):
        yield "text", text[position : match.start()], text[position : match.start()]
        kind = next(name for name in ("code", "display", "inline") if match[name])
        yield kind, match[kind], match[0]
        position = match.end()
    yield "text", text[position:], text[position:]


def parse_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    previous: BlockKind | None = None
    for line in text.expandtabs(4).splitlines():
        if not line.strip():
            previous = None
            continue
        kind = _classify_line(line, previous)
        is_item = kind == "item" and line.lstrip().startswith("- ")
        if kind != previous or is_item or kind == "formula":
            blocks.append(Block(kind, []))
        blocks[-1].lines.append(line.lstrip()[2:] if is_item else line.rstrip())
        previous = kind
    return blocks


def unwrap_lines(lines: Sequence[str]) -> list[str]:
    """Join the lines that were broken only to fit the editor."""
    joined = [lines[0].strip()]
    for previous, line in zip(lines, map(str.strip, lines[1:]), strict=False):
        is_short = get_display_width(previous) < _MIN_WRAPPED_WIDTH
        if is_short or line.startswith((_DIFFERENCE_LABEL, tr(_DIFFERENCE_LABEL))):
            joined.append(line)
        elif _needs_space(previous[-1], line[0]):
            joined[-1] += f" {line}"
        else:
            joined[-1] += line
    return joined


def _needs_space(before: str, after: str) -> bool:
    """Chinese has no space between two characters, or after its punctuation."""
    return get_display_width(before) == 1 or (before.isalpha() and get_display_width(after) == 1)


def _classify_line(line: str, previous: BlockKind | None) -> BlockKind:
    if previous == "example" or line.lstrip().startswith(">>>"):
        return "example"
    if re.fullmatch(r"\s*\$\$[^$]+\$\$\s*", line):
        return "formula"
    if line.startswith("- ") or (previous == "item" and line.startswith(" ")):
        return "item"
    if line.startswith((_NOTES_LABEL, tr(_NOTES_LABEL))) or previous == "notes":
        return "notes"
    return "preformatted" if line.startswith(" ") else "paragraph"


def _format_paragraph(kind: BlockKind, content: str) -> str:
    return f"<p>{content}</p>" if kind == "paragraph" else f'<p class="{kind}">{content}</p>'


@cache
def _get_converter() -> LatexToMathML:
    return LatexToMathML(fancy_error=False)


def _convert_formula(latex: str, is_display: bool) -> str:
    return _get_converter().convert_with_local_state(latex, displaystyle=is_display)
