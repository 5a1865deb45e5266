"""The image of each panel: from an earlier page, from a cache directory, or newly rendered."""

import gc
import hashlib
import os
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path

import msgspec

from grader.files import write_atomic
from grader.grading.result import Panel, Result
from grader.i18n import get_language

_DATA_URI = r"data:image/svg\+xml;base64,[A-Za-z0-9+/=]+"
_IMAGE = re.compile(rf'data-panel="(\w+)" src="({_DATA_URI})"')
_MIN_PANELS_PER_PROCESS = 3
PanelRenderer = Callable[[list[Panel]], dict[str, str]]  # returns the images by key


def extract_images(page: str) -> dict[str, str]:
    """Return the data URI of each panel in the HTML `page`, by key."""
    return dict(_IMAGE.findall(page))


def create_image_renderer(
    images: Mapping[str, str], directory: Path | None = None
) -> Callable[[Panel], tuple[str, str | None]]:
    """Return `get_image` for results.html. It reuses `images`, which `extract_images` returns.

    Images of students' answers are cached in `directory`, and the others in the user's cache.
    """

    def get_image(panel: Panel) -> tuple[str, str | None]:
        key = _compute_key(panel)
        if key in images:
            return key, images[key]
        path = _get_cache_path(panel, directory)
        if image := _read_image(path):
            return key, image
        from grader.reports.figures import render_data_uri  # matplotlib is slow to import

        if (image := render_data_uri(panel)) and path:
            with suppress(OSError):  # a read-only home directory costs only time
                write_atomic(path, image)
        return key, image

    return get_image


def render_missing_images(
    result: Result, images: Mapping[str, str], render: PanelRenderer
) -> dict[str, str]:
    """Return the images of `result` that `images` lacks. `render` gets the uncached panels."""
    details = [case.detail for e in result.exercises for case in e.cases if case.detail]
    panels = [panel for detail in details for figure in detail.figures for panel in figure.panels]
    cached, missing = {}, []
    for panel in panels:
        if (key := _compute_key(panel)) in images:
            continue
        if image := _read_image(_get_cache_path(panel, None)):
            cached[key] = image
        else:
            missing.append(panel)
    return cached | render(missing) if missing else cached


def render_panels(panels: list[Panel], process_count: int) -> dict[str, str]:
    """Render `panels` in parallel, and return their images by key."""
    from grader.pool import map_parallel

    prepare_renderer()  # once, before the fork
    outputs = map_parallel(
        create_image_renderer({}),
        panels,
        process_count,
        min_jobs_per_process=_MIN_PANELS_PER_PROCESS,
    )
    return {key: image for _, (key, image) in outputs if image}


def open_panel_renderer(process_count: int) -> AbstractContextManager[PanelRenderer | None]:
    """Yield `render_panels` of a child that imports matplotlib meanwhile; None for one process."""
    from grader.pool import prepare_in_child

    if process_count < 2:
        return nullcontext()
    return prepare_in_child(prepare_renderer, partial(render_panels, process_count=process_count))


def prepare_renderer() -> None:
    """Import matplotlib and load its fonts, which the first panel would otherwise wait for."""
    from grader.reports.figures import warm_up_renderer

    warm_up_renderer()
    gc.freeze()  # otherwise a collection in a forked process would copy every page


def _compute_key(panel: Panel) -> str:
    identity = msgspec.msgpack.encode([_hash_renderer(), get_language(), panel])
    return hashlib.sha256(identity).hexdigest()[:16]


@cache
def _hash_renderer() -> bytes:
    sources = [Path(__file__).with_name(name) for name in ("figures.py", "svg.py")]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).digest()


def _get_cache_path(panel: Panel, directory: Path | None) -> Path | None:
    if panel.is_shared:
        user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        directory = Path(user_cache, "grader", "figures")
    return directory / _compute_key(panel) if directory else None


def _read_image(path: Path | None) -> str | None:
    if path:
        with suppress(OSError):
            image = path.read_text("ascii", "replace")
            if re.fullmatch(_DATA_URI, image):  # a page includes it unescaped
                return image
    return None
