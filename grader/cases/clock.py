"""Find the cases that may time a call. Their verdicts do not follow from the replies alone."""

import re
from functools import cache
from pathlib import Path

_CLOCK_USE = re.compile(rb"(?:import +(?:[\w. ]+, *)*|from +)(?:time|timeit)\b|\.now\(")


@cache
def may_read_clock(root: Path, test_file: str) -> bool:
    """Judge by `test_file` and by every helper module: a false alarm costs only time."""
    return _has_clock_use(root / test_file) or _helpers_have_clock_use(root)


@cache
def _helpers_have_clock_use(root: Path) -> bool:
    paths = [*root.glob("tests/*.py"), *root.glob("tests/public/**/*.py")]
    paths += root.glob("tests/hidden/**/*.py")
    return any(_has_clock_use(path) for path in paths if not path.name.startswith("test_"))


def _has_clock_use(path: Path) -> bool:
    return bool(_CLOCK_USE.search(path.read_bytes()))
