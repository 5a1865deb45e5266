"""Generate model-written answers to a written question, as PDFs, images and text."""

import io
import random
from functools import cache

from matplotlib.figure import Figure

QUESTION = "boundary_derivation"
_EXTENSIONS = ("pdf", "png", "pdf", "jpg", "pdf", "txt")
# Each step of the derivation: its correct form, then its faulty or omitted forms.
_STEPS = (
    ("Equal priors: choose class 1 where ln p(x|1) > ln p(x|2).", ""),
    (
        "The terms xᵀC⁻¹x cancel, so w = C⁻¹(m₁ − m₂)\nand b = (m₂ᵀC⁻¹m₂ − m₁ᵀC⁻¹m₁) / 2.",
        "The boundary is obviously linear, with w = m₁ − m₂.",
    ),
    ("m₁ = (1, 1), m₂ = (5, 5) and C = I.", "m₁ = (1, 1), m₂ = (5, 5) and C = 4I."),
    ("So the boundary is x₁ + x₂ = 6.", "So the boundary is x₁ + x₂ = 12."),
)


def generate_written_work(index: int) -> tuple[str, bytes]:
    """Return the extension and the contents of student number `index`'s answer."""
    rng = random.Random(index)
    steps = [correct if rng.random() < 0.75 else faulty for correct, faulty in _STEPS]
    extension = _EXTENSIONS[index % len(_EXTENSIONS)]
    return extension, _render_page("\n\n".join(filter(None, steps)), extension)


@cache
def _render_page(text: str, extension: str) -> bytes:
    if extension == "txt":
        return text.encode()
    figure = Figure(figsize=(6.5, 4.5), facecolor="white" if extension == "pdf" else "#f4efe2")
    figure.text(0.07, 0.92, "The boundary between two normal classes", size=13, weight="bold")
    figure.text(0.07, 0.82, text, size=12, verticalalignment="top", color="#1b2a5c")
    metadata = {"CreationDate": None} if extension == "pdf" else None  # for repeatable checksums
    figure.savefig(buffer := io.BytesIO(), format=extension, dpi=110, metadata=metadata)
    return buffer.getvalue()
