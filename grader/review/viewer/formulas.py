"""Render the LaTeX in untrusted text as MathML. All other text is escaped."""

import re

from markupsafe import Markup, escape

from grader.reports.statement import render_inline, render_statement

# The length limit bounds the converter's recursion. As in Jupyter, `$ x $` is a formula.
_FORMULA = re.compile(r"\$\$([^$`]{1,1000})\$\$|(?<!\\)\$([^$`\n]{1,1000})\$(?!\d)")
# A macro can expand to a huge formula, and a phantom would hide text from the marker.
_FORBIDDEN_COMMAND = re.compile(r"\\([egx]?def|let|\w*command|newenv|Declare|[hv]?phantom)")
_STYLE_ATTRIBUTE = re.compile(r' style="[^"<>]*"(?=[^<>]*>)')


def render_text(text: str) -> Markup:
    """Return `text` as HTML. A formula that does not convert stays as its source."""
    parts, position = [], 0
    for match in _FORMULA.finditer(text):
        if not _FORBIDDEN_COMMAND.search(match[0]):
            delimiter, latex = "$$" if match[1] else "$", " ".join((match[1] or match[2]).split())
            formula = _remove_styles(render_inline(f"{delimiter}{latex}{delimiter}"))
            parts += [escape(text[position : match.start()]), formula]
            position = match.end()
    return Markup().join([*parts, escape(text[position:])])


def render_course_text(text: str) -> Markup:
    """Render a statement or a model answer."""
    return _remove_styles(render_statement(text))


def _remove_styles(html: Markup) -> Markup:
    """The Content-Security-Policy forbids inline styles."""
    return Markup(_STYLE_ATTRIBUTE.sub("", html))
