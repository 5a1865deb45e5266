"""Messages as codes with parameters. messages.toml holds the template of each code."""

import re
import tomllib
from functools import cache
from pathlib import Path

import msgspec

from grader.i18n import tr

_HAN = "[\u4e00-\u9fff]"
_SPACE_BESIDE_HAN = f"(?<={_HAN}) | (?={_HAN})"


class Message(msgspec.Struct, frozen=True):
    code: str
    parameters: "dict[str, str | int | float | Message]" = {}

    def __str__(self) -> str:
        template = tr(load_templates()[self.code])
        if template.isascii():
            return template.format_map(self.parameters)
        # A Chinese template has spaces around its fields, which only a Latin value needs.
        text, *parts = (
            p.format_map(self.parameters) for p in re.split(_SPACE_BESIDE_HAN, template)
        )
        for part in parts:
            text += part if re.fullmatch(_HAN * 2, text[-1:] + part[:1]) else f" {part}"
        return text

    def __hash__(self) -> int:
        return hash((self.code, frozenset(self.parameters.items())))


# A plain string is shown verbatim: the course or the student wrote it.
Text = Message | str


def build_message(code: str, /, **parameters: str | int | float | Message) -> Message:
    return Message(code, parameters)


@cache
def load_templates() -> dict[str, str]:
    """Map each code, such as "worker.timeout", to its `str.format` template."""
    tables = tomllib.loads(Path(__file__).with_name("messages.toml").read_text("utf-8"))
    return {
        f"{group}.{name}": template
        for group, table in tables.items()
        for name, template in table.items()
    }
