"""The child process that parses one untrusted file: `python -m ... FILE RUNTIME_DIRECTORY SUFFIX`.

It writes numbered JPEG files to the scratch directory there, and prints a `Preview` as JSON.
"""

import base64
import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image, ImageOps, ImageSequence

from grader.review.viewer.model import (
    MAX_CHARACTERS,
    MAX_IMAGES,
    MAX_PIXELS,
    Block,
    Preview,
    Problem,
)
from grader.text import decode_text, sanitize_text
from grader.worker.scratch import get_scratch_directory

_MEMORY_BYTES, _CPU_SECONDS = 1536 << 20, 30
_IMAGE_SIZE = 1600, 6000
_IMAGE_FORMATS = "JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "HEIF"
_IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".gif", ".bmp"),
    *(".tif", ".tiff", ".webp", ".heic", ".heif"),
)
_SOURCE_SUFFIXES = ".html", ".htm", ".svg", ".tex", ".py"


class _ConversionError(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class _Converter:
    def __init__(self, output_directory: Path) -> None:
        self.preview, self._output_directory = Preview(), output_directory
        self._image_count = self._character_count = 0

    def convert_file(self, data: bytes, suffix: str) -> None:
        if not data.strip():
            raise _ConversionError("empty")
        # The contents decide where they can, because students rename photos to .pdf.
        if image := _open_image(data):
            frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
            for frame in frames:
                self._add_image(frame, is_page=True)
        elif data.startswith(b"%PDF") or suffix == ".pdf":
            self._add_pdf(data)
        elif suffix in _IMAGE_SUFFIXES:
            raise _ConversionError("damaged")
        elif suffix == ".docx" or (suffix == ".doc" and data.startswith(b"PK")):
            self._add_word_document(data)
        elif suffix == ".ipynb":
            self._add_notebook(json.loads(decode_text(data), strict=False))
        elif suffix in (".md", ".txt", *_SOURCE_SUFFIXES):
            kind = "code" if suffix in _SOURCE_SUFFIXES else "text"
            self._add_text(kind, decode_text(data[: 4 * MAX_CHARACTERS + 4]))
        else:
            raise _ConversionError("unsupported")
        if not self.preview.blocks:
            raise _ConversionError("empty")

    def _add_text(self, kind: Any, text: str) -> None:
        text = sanitize_text(text.replace("\r\n", "\n"), " ").strip("\n")
        remaining_count = MAX_CHARACTERS - self._character_count
        if text.strip():
            self.preview.blocks.append(Block(kind, text[:remaining_count]))
            self._character_count += len(text)
        if len(text) > remaining_count:
            raise _ConversionError("incomplete")

    def _add_image(self, image: Image.Image, is_page: bool) -> None:
        if self._image_count == MAX_IMAGES:
            raise _ConversionError("incomplete")
        if image.width * image.height > MAX_PIXELS:
            raise _ConversionError("too_large")
        image.draft("RGB", (_IMAGE_SIZE[0], _IMAGE_SIZE[0]))
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I;16"):  # `convert` would clip a 16-bit scan to white
            image = image.convert("I").point(lambda value: value / 256)
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail(_IMAGE_SIZE)
        canvas = Image.new("RGB", image.size, "white")
        canvas.paste(image, mask=image if image.mode == "RGBA" else None)
        canvas.save(self._output_directory / f"{self._image_count}.jpg", quality=82)
        block = Block("page" if is_page else "picture", "", self._image_count, *canvas.size)
        self.preview.blocks.append(block)
        self._image_count += 1

    def _add_picture(self, data: bytes) -> None:
        with suppress(OSError):  # a truncated picture does not hide the text after it
            if image := _open_image(data):
                self._add_image(image, is_page=False)
                return
        self.preview.blocks.append(Block("omitted"))

    def _add_pdf(self, data: bytes) -> None:
        import pypdfium2

        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            is_encrypted = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
            raise _ConversionError("encrypted" if is_encrypted else "damaged") from None
        document.init_forms()
        for page in document:
            width, height = page.get_size()
            scale = min(_IMAGE_SIZE[0] / width, _IMAGE_SIZE[1] / height)
            self._add_image(page.render(scale=scale).to_pil(), is_page=True)
            page.close()

    def _add_word_document(self, data: bytes) -> None:
        from grader.review.viewer.word import iter_contents

        for item in iter_contents(data):
            if isinstance(item, str):
                self._add_text("text", item)
            else:
                self._add_picture(item)

    def _add_notebook(self, notebook: Any) -> None:
        for cell in notebook["cells"]:
            kind = "code" if cell["cell_type"] == "code" else "text"
            self._add_text(kind, "".join(cell.get("source") or ""))
            for bundle in _iter_mime_bundles(cell):
                if encoded := bundle.get("image/png") or bundle.get("image/jpeg"):
                    self._add_picture(base64.b64decode("".join(encoded)))
                elif "image/svg+xml" in bundle:
                    self.preview.blocks.append(Block("omitted"))
                else:
                    self._add_text("output", "".join(bundle.get("text/plain", ""))[:2000])


def _iter_mime_bundles(cell: Any) -> Iterator[dict[str, Any]]:
    yield from (cell.get("attachments") or {}).values()
    for output in cell.get("outputs") or ():
        yield output.get("data") or {"text/plain": output.get("text", "")}


def _open_image(data: bytes) -> Image.Image | None:
    """Return None if `data` is not in one of `_IMAGE_FORMATS`."""
    if data[4:8] == b"ftyp":
        from pi_heif import register_heif_opener

        register_heif_opener()
    Image.init()
    try:
        return Image.open(io.BytesIO(data), formats=[f for f in _IMAGE_FORMATS if f in Image.OPEN])
    except Image.UnidentifiedImageError:
        return None


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_AS: _MEMORY_BYTES, resource.RLIMIT_CPU: _CPU_SECONDS}
        for name, value in (limits | {resource.RLIMIT_CORE: 0}).items():
            with suppress(ValueError, OSError):  # the hard limit is already lower
                resource.setrlimit(name, (value, value))


def _confine_process(runtime_directory: Path) -> None:
    """Allow only reading libraries and writing images. Without Landlock, the limits alone apply."""
    _limit_resources()
    if sys.platform == "linux":
        from grader.worker.confinement import prepare_confinement

        with suppress(OSError, RuntimeError):  # no Landlock, or no libseccomp
            prepare_confinement("landlock", runtime_directory, [])()


def main(path: str, runtime_directory: str, suffix: str) -> None:
    Image.MAX_IMAGE_PIXELS = None  # `_add_image` checks MAX_PIXELS before it decodes
    converter = _Converter(Path(get_scratch_directory(runtime_directory)))
    data = Path(path).read_bytes()
    try:
        if suffix in (".doc", ".docx"):  # a confined process cannot read the grader's source
            import_module("grader.review.viewer.word")
        _confine_process(Path(runtime_directory))
        converter.convert_file(data, suffix)
    except _ConversionError as error:
        converter.preview.problem = error.problem
    except MemoryError:
        converter.preview.problem = "too_large"
    except ImportError as error:
        converter.preview.problem, converter.preview.library = "no_library", error.name or ""
    except Exception:  # each parser has its own exception types for invalid input
        converter.preview.problem = "damaged"
    sys.stdout.buffer.write(msgspec.json.encode(converter.preview))


if __name__ == "__main__":
    main(*sys.argv[1:])
