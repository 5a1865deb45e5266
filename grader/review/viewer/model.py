"""The preview of one file."""

from typing import Literal

import msgspec

MAX_FILE_BYTES = 50 << 20
MAX_PIXELS = 120_000_000
MAX_IMAGES = 60
MAX_CHARACTERS = 200_000

Problem = Literal[
    "damaged",
    "encrypted",
    "too_large",
    "unsupported",
    "empty",
    "incomplete",
    "too_many",
    "no_library",
]


class Block(msgspec.Struct, frozen=True, omit_defaults=True):
    # A "page" is an image that fills the viewer. "omitted" stands for an unreadable picture.
    kind: Literal["text", "code", "output", "page", "picture", "omitted"]
    text: str = ""
    image_index: int = 0
    width: int = 0
    height: int = 0


class Preview(msgspec.Struct):
    blocks: list[Block] = []
    problem: Problem | None = None
    library: str = ""  # the module that is missing, if the problem is "no_library"
