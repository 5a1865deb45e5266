"""Render feedback.html, a self-contained page."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from markupsafe import Markup, escape
from msgspec.structs import replace

from grader.course.translation import load_translator
from grader.grading.result import ExerciseResult, Result
from grader.i18n import get_language, tr
from grader.reports import summary
from grader.reports.images import (
    PanelRenderer,
    create_image_renderer,
    extract_images,
    render_missing_images,
)
from grader.reports.statement import render_inline, render_statement
from grader.reports.translation import translate_result

if TYPE_CHECKING:
    from jinja2 import Environment

_TEMPLATES = Path(__file__).parent / "templates"
_BYTECODE_DIRECTORY = Path(__file__).with_name("__pycache__")
_MAX_CACHED_OUTCOMES = 1000


@cache
def get_environment(*template_directories: Path) -> "Environment":
    """Return an autoescaping environment with base.html and the shared formatting functions."""
    from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([*template_directories, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # Compiled templates are code, so they are stored with Python's, not in a shared directory.
    if os.access(_BYTECODE_DIRECTORY, os.W_OK):
        environment.bytecode_cache = FileSystemBytecodeCache(str(_BYTECODE_DIRECTORY))
    environment.filters["points"] = summary.format_points
    environment.filters["statement"] = render_statement
    environment.filters["inline_markup"] = render_inline
    environment.globals["style"] = (_TEMPLATES / "style.css").read_text("utf-8")
    environment.globals["summary"] = summary
    environment.globals["tr"] = _translate_to_markup
    environment.globals["get_language"] = get_language
    return environment


def _translate_to_markup(template: str, /, **parameters: object) -> Markup:
    """`tr` for templates: the translation and each parameter that is not Markup are escaped."""
    translation = escape(tr(template))
    return translation.format(**parameters) if parameters else translation


@dataclass
class PageCache:
    """What the pages of one class have in common, in one language."""

    image_directory: Path | None = None
    _outcomes: dict[bytes, Markup] = field(default_factory=dict)

    def get_outcome(
        self, render: Callable[[ExerciseResult], Markup], exercise: ExerciseResult, for_staff: bool
    ) -> Markup:
        """Return `render(exercise)`, which must not show `exercise.line`."""
        identity = msgspec.msgpack.encode([for_staff, replace(exercise, line=None)])
        key = hashlib.sha256(identity).digest()
        # A dict keeps insertion order, so its first key is the least recently used.
        self._outcomes[key] = outcome = self._outcomes.pop(key, None) or render(exercise)
        if len(self._outcomes) > _MAX_CACHED_OUTCOMES:
            del self._outcomes[next(iter(self._outcomes))]
        return outcome


def render_feedback_page(
    result: Result,
    course_title: str,
    previous_page: str = "",
    for_staff: bool = False,
    page_cache: PageCache | None = None,
    render_panels: PanelRenderer | None = None,
) -> str:
    """Only the staff page details hidden cases. Images in `previous_page` are reused."""
    page_cache = page_cache or PageCache()
    page = get_environment().get_template("feedback.html")
    result, images = translate_result(result), extract_images(previous_page)
    if render_panels:
        images |= render_missing_images(result, images, render_panels)
    return page.render(
        result=result,
        title=load_translator().translate(course_title),
        for_staff=for_staff,
        get_image=create_image_renderer(images, page_cache.image_directory),
        get_outcome=page_cache.get_outcome,
    )
