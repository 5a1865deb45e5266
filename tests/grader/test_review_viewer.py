"""Previews of students' files: valid, damaged and oversized."""

import base64
import io
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from grader.review.viewer import converter, model
from grader.review.viewer.cache import PreviewCache
from grader.review.viewer.formulas import render_text
from grader.worker.scratch import get_scratch_directory
from tests.grader.review_batch import encode_image

ATTACHMENTS = Path(__file__).parent / "attachments"


@pytest.fixture
def convert_file(tmp_path, monkeypatch, capfd):
    """`convert_file(suffix, data)` runs the converter in this process, unconfined."""
    monkeypatch.setattr(converter, "_confine_process", lambda _: None)
    Path(get_scratch_directory(tmp_path)).mkdir(parents=True)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)

    def convert_data(suffix, data):
        (tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
        converter.main(str(tmp_path / "file"), str(tmp_path), suffix)
        preview = json.loads(capfd.readouterr().out)
        return [(b["kind"], b.get("text", "")) for b in preview["blocks"]], preview["problem"]

    return convert_data


def encode_word_document():
    document, buffer = docx.Document(), io.BytesIO()
    fraction = "".join(
        f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"
        for tag, text in (("num", 1), ("den", "N"))
    )
    equation = parse_xml(f"<m:oMath {nsdecls('m')}><m:f>{fraction}</m:f></m:oMath>")
    document.add_paragraph("证明: divide by ")._p.append(equation)
    document.add_paragraph("x").add_run("2").font.superscript = True
    document.add_picture(io.BytesIO(encode_image()))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, "ab", strict=True):
        cell.text = text
    document.save(buffer)
    return buffer.getvalue()


def test_word_document_keeps_text_equations_pictures_and_tables_in_order(convert_file):
    expected = [("text", "证明: divide by $\\frac{1}{N}$\u200b"), ("text", "x${}^{2}$\u200b")]
    expected += [("picture", ""), ("text", "a │ b │ ")]
    assert convert_file(".docx", encode_word_document()) == (expected, None)


def test_notebook_shows_text_and_images_but_no_active_output(convert_file):
    png = base64.b64encode(encode_image()).decode()
    outputs = [
        {"data": {"text/html": "<script>1</script>", "text/plain": ["a table"]}},
        {"data": {"application/javascript": "alert(1)"}},
        {"data": {"image/svg+xml": "<svg/>"}},
        {"data": {"image/png": base64.b64encode(b"<svg/>").decode()}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Proof"], "attachments": {"a": {"image/png": png}}},
        {"cell_type": "code", "source": "f()", "outputs": outputs},
    ]
    blocks, problem = convert_file(".ipynb", json.dumps({"cells": cells}))
    assert blocks[:4] == [
        ("text", "# Proof"),
        ("picture", ""),
        ("code", "f()"),
        ("output", "a table"),
    ]
    assert (blocks[4:], problem) == ([("omitted", "")] * 2, None)


def test_photo_is_upright_even_if_misnamed(convert_file, tmp_path):
    image, buffer, exif = Image.new("RGB", (200, 100), "white"), io.BytesIO(), Image.Exif()
    image.paste("black", (0, 0, 100, 100))
    exif[0x0112] = 6  # the left edge is the top
    image.save(buffer, "JPEG", exif=exif)
    assert convert_file(".pdf", buffer.getvalue()) == ([("page", "")], None)
    with Image.open(Path(get_scratch_directory(tmp_path), "0.jpg")) as shown:
        assert shown.size == (100, 200)
        assert shown.getpixel((50, 20)) < (20, 0, 0) and shown.getpixel((50, 180)) > (230, 0, 0)


def test_each_problem_is_named(convert_file, monkeypatch):
    for suffix, data, expected in [
        (".pdf", encode_image("", "PDF")[:300], "damaged"),
        (".jpg", encode_image("", "JPEG")[:700], "damaged"),
        (".png", "<html>", "damaged"),
        (".docx", encode_word_document()[:2000], "damaged"),
        (".ipynb", '{"cells": 3}', "damaged"),
        (".pdf", "", "empty"),
        (".caj", "CAJ", "unsupported"),
        (".txt", "x" * (model.MAX_CHARACTERS + 1), "incomplete"),
    ]:
        assert convert_file(suffix, data)[1] == expected, suffix
    monkeypatch.setattr(converter, "MAX_IMAGES", 1)
    pdf = encode_image("", "PDF", save_all=True, append_images=[Image.new("RGB", (90, 9))])
    assert convert_file(".pdf", pdf) == ([("page", "")], "incomplete")
    monkeypatch.setattr(converter, "MAX_PIXELS", 100)
    assert convert_file(".png", encode_image()) == ([], "too_large")


def test_cache_refuses_a_huge_file_and_rotates_images(tmp_path):
    cache, path = PreviewCache(tmp_path / "previews"), tmp_path / "proof.png"
    with path.open("wb") as file:
        file.truncate(model.MAX_FILE_BYTES + 1)
    assert cache.get_preview(path).problem == "too_large"
    path.write_bytes(encode_image())
    assert Image.open(io.BytesIO(cache.read_image(path, 0, 1))).size == (120, 200)


def test_confined_converter_reads_each_format(tmp_path):
    cache, word_path = PreviewCache(tmp_path / "previews"), tmp_path / "proof.docx"
    word_path.write_bytes(encode_word_document())
    (text_path := tmp_path / "proof.txt").write_bytes(("证明如下，对均值求导。" * 5).encode("gbk"))
    for path, expected in [
        (ATTACHMENTS / "password.pdf", (0, "encrypted")),
        (ATTACHMENTS / "restricted.pdf", (1, None)),
        (word_path, (4, None)),
        (text_path, (1, None)),
    ]:
        preview = cache.get_preview(path)
        assert (len(preview.blocks), preview.problem) == expected, path
    with Image.open(io.BytesIO(cache.read_image(ATTACHMENTS / "rotated.heic", 0, 0))) as photo:
        assert photo.size == (64, 128)
        assert photo.getpixel((32, 20)) < (20, 0, 0) and photo.getpixel((32, 108)) > (230, 0, 0)


def test_converter_cannot_read_or_write_the_batch(tmp_path):
    Path(get_scratch_directory(tmp_path)).mkdir(parents=True)
    (tmp_path / "gradebook.csv").write_text("scores")
    script = """
import pathlib
from grader.review.viewer import converter
converter._confine_process(pathlib.Path.cwd())
for mode in "ra":
    try:
        open("gradebook.csv", mode)
    except PermissionError:
        print(mode, "refused")
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output == "r refused\na refused\n"


def test_missing_library_is_not_reported_as_a_damaged_file(convert_file, monkeypatch):
    monkeypatch.delitem(sys.modules, "grader.review.viewer.word", raising=False)
    for library, suffix, data in [
        ("pypdfium2", ".pdf", (ATTACHMENTS / "restricted.pdf").read_bytes()),
        ("pi_heif", ".heic", (ATTACHMENTS / "rotated.heic").read_bytes()),
        ("docx", ".docx", b"PK"),
    ]:
        monkeypatch.setitem(sys.modules, library, None)
        assert convert_file(suffix, data) == ([], "no_library"), library


def test_formulas_never_produce_active_markup():
    assert "<mfrac>" in render_text("so $$\\frac{1}\n{N}$$") and "<math" in render_text("$ x $")
    assert render_text("$5 or $10") == "$5 or $10"
    assert "<math" not in render_text("$" + "{" * 990 + "x$")
    pieces = [
        r"$",
        r"$",
        r"$$",
        r"{",
        r"}",
        r"\text{",
        r"\operatorname{",
        r"\href{",
        r"\color{red}",
        r"<script>",
        r"<img",
        r'"',
        r"&",
        r"x",
        r"^",
        r"`",
    ]
    rng = random.Random(0)
    for _ in range(3000):
        html = render_text("".join(rng.choices(pieces, k=rng.randint(1, 10))))
        tags = re.findall("<[^>]*>?", html)
        assert all(re.fullmatch(r'</?(span|m[a-z]+)( [a-z]+="[\w. -]*")*/?>', t) for t in tags), (
            html
        )
