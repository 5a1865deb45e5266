"""The exceptions that end a command. The argument is a str or a `Message`."""

from collections.abc import Iterable
from difflib import get_close_matches

from grader.i18n import tr


class InputError(Exception):
    """Invalid input. The message is one line that names the cause; the exit status is 2."""


class InternalError(Exception):
    """A fault in the grader or the course, never a student's; the exit status is 3."""


def suggest_names(name: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the names in `known` closest to `name`, or ""."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case)
    names = tr(" or ").join(by_lower_case[match] for match in nearest)
    return tr(" Did you mean {names}?", names=names) if nearest else ""
