"""Read the text, equations and pictures of a .docx file in document order."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

_SKIPPED_TAGS = "Fallback", "del", "moveFrom", "pPr"  # duplicates, deleted text and tab stops
# Equations become LaTeX. Each field is the name of a child element.
_EQUATION_TEMPLATES = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSub": "{{{e}}}_{{{sub}}}",
    "sSup": "{{{e}}}^{{{sup}}}",
    "sSubSup": "{{{e}}}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{{{e}}}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "limLow": r"\underset{{{lim}}}{{{e}}}",
    "limUpp": r"\overset{{{lim}}}{{{e}}}",
    "bar": r"\overline{{{e}}}",
    "func": r"\mathrm{{{fName}}}\,{e}",
}
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0305": r"\bar", "\u20d7": r"\vec"}
_LATEX_ESCAPES = str.maketrans({c: f"\\{c}" for c in "{}%#$_"} | {"\\": r"\backslash ", "&": ""})


def iter_contents(data: bytes) -> Iterator[str | bytes]:
    """Yield each paragraph as text, with equations between dollar signs, and each picture."""
    document = docx.Document(io.BytesIO(data))
    paragraph = ""
    for item in _iter_items(document.element.body, document.part.rels):
        if isinstance(item, str):
            paragraph += item
        else:
            yield paragraph
            paragraph = ""
            if item is not None:
                yield item
    yield paragraph


def _iter_items(element: Any, relationships: Any) -> Iterator[str | bytes | None]:
    """None ends a paragraph. A picture that is not stored in the file is empty bytes."""
    tag = _get_tag(element)
    if tag == "t":
        yield element.text or ""
    elif tag in ("tab", "br", "cr"):
        yield "\t" if tag == "tab" else "\n"
    elif tag == "oMath":
        yield _delimit_formula(_convert_equation(element))
    elif tag == "r" and (operator := _get_script_operator(element)):
        text = "".join(child.text or "" for child in element.iterchildren(qn("w:t")))
        yield _delimit_formula(f"{{}}{operator}{{{text.translate(_LATEX_ESCAPES)}}}")
    elif tag in ("blip", "imagedata"):
        link = relationships.get(element.get(qn("r:embed")) or element.get(qn("r:id")))
        yield link.target_part.blob if link and not link.is_external else b""
    elif tag in ("wsp", "chart", "relIds", "contentPart", "sym", "footnoteReference"):
        yield b""  # a drawn shape, chart, diagram, ink stroke, symbol or footnote
        for child in element:
            yield from _iter_items(child, relationships)
    elif tag == "tr":
        for cell in element.iterchildren(qn("w:tc")):
            yield from (" " if item is None else item for item in _iter_items(cell, relationships))
            yield "│ "
        yield None
    elif tag not in _SKIPPED_TAGS:
        for child in element:
            yield from _iter_items(child, relationships)
        if tag == "p":
            yield None


def _get_script_operator(run: Any) -> str | None:
    """Return "^" or "_" if `run` is text that is formatted as a superscript or subscript."""
    alignment = run.find(f"{qn('w:rPr')}/{qn('w:vertAlign')}")
    if alignment is None or run.find(qn("w:t")) is None:
        return None
    return {"superscript": "^", "subscript": "_"}.get(alignment.get(qn("w:val")))


def _delimit_formula(latex: str) -> str:
    # Without the zero-width space, a digit after the formula would make it read as a price.
    return f"${latex.strip()}$\u200b" if latex.strip() else ""


def _get_tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _get_property(element: Any, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{qn(f'm:{name}')}")
    return default if found is None else found.get(qn("m:val"), default)


def _convert_equation(element: Any) -> str:
    tag = _get_tag(element)
    if tag == "t":
        return (element.text or "").translate(_LATEX_ESCAPES)
    children = [child for child in element if _get_tag(child) not in _SKIPPED_TAGS]
    pairs = [(_get_tag(child), _convert_equation(child)) for child in children]
    parts = dict.fromkeys(("num", "den", "e", "sub", "sup", "deg", "lim", "fName"), "") | dict(
        pairs
    )
    items = [text for name, text in pairs if name in ("e", "mr")]
    if tag in _EQUATION_TEMPLATES:
        return _EQUATION_TEMPLATES[tag].format_map(parts).replace(r"\sqrt[]", r"\sqrt")
    if tag == "nary":
        operator = _get_property(element, "chr", "∫")
        return f"{operator}_{{{parts['sub']}}}^{{{parts['sup']}}}{parts['e']}"
    if tag == "acc":
        accent = _get_property(element, "chr", "\u0302")
        command = _ACCENTS.get(accent, rf"\overset{{{accent}}}")
        return f"{command}{{{parts['e']}}}"
    if tag == "d":
        opening = _get_property(element, "begChr", "(").translate(_LATEX_ESCAPES)
        closing = _get_property(element, "endChr", ")").translate(_LATEX_ESCAPES)
        return opening + _get_property(element, "sepChr", "|").join(items) + closing
    if tag == "mr":
        return " & ".join(items)
    if tag in ("m", "eqArr"):
        return r"\begin{matrix}" + r" \\ ".join(items) + r"\end{matrix}"
    return "".join(text for _, text in pairs)
