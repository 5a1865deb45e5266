"""The names that IPython gives a notebook, and a script that was exported from one."""

from contextlib import suppress
from types import ModuleType
from typing import Any


class _Shell:
    """Runs the code of a magic that wraps Python. Any other magic or command has no effect."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def run_line_magic(self, name: str, line: str) -> Any:
        return self.run_cell_magic(name, "", line)

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        if name not in ("time", "capture", "prun"):
            return None
        code = None
        with suppress(SyntaxError):
            code = compile(cell.strip(), "<magic>", "eval")
        return eval(code or compile(cell.strip(), "<magic>", "exec"), self.user_ns)

    def getoutput(self, command: str) -> list[str]:
        return []

    def __getattr__(self, name: str) -> Any:
        return _ignore_arguments


def _ignore_arguments(*args: Any, **kwargs: Any) -> None:
    pass


def display(*values: Any, **options: Any) -> None:
    for value in values:
        print(repr(value))


def build_builtins(namespace: dict[str, Any]) -> dict[str, Any]:
    return {"display": display, "get_ipython": lambda: _Shell(namespace)}


def build_package(namespace: dict[str, Any]) -> ModuleType:
    """Return a substitute for `IPython` and `IPython.display` that displays only text."""
    package, submodule = ModuleType("IPython"), ModuleType("IPython.display")
    for name in ("HTML", "Image", "Latex", "Markdown", "Math", "SVG"):
        setattr(submodule, name, lambda data="", *args, **kwargs: data)
    vars(submodule).update(display=display, clear_output=_ignore_arguments)
    vars(package).update(build_builtins(namespace), display=submodule)
    return package
