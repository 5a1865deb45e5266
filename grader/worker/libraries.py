"""Large libraries that a course may allow: loading them in the zygote, and resetting them."""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

# Libraries import these on first use, which would be charged to the student's call.
_LAZY_MODULES = {
    "matplotlib": """matplotlib.pyplot matplotlib.backends.backend_agg PIL.PngImagePlugin
        matplotlib.backends.backend_svg matplotlib.backends.backend_pdf contourpy""",
    "pandas": """pandas.io.formats.csvs pandas.io.formats.string pandas.core.methods.to_dict
        pandas.core.reshape.reshape numpy.rec""",
    "torch": "torch._dynamo torch.utils.data",
}
_LAZY_PACKAGES = ("scipy", "sklearn")  # `__all__` lists their subpackages

_reset_functions: list[Callable[[], Any]] = []


def preload_libraries(names: Sequence[str]) -> None:
    """Import what is installed of `names`. A student's own import reports any failure."""
    for name in names:
        if not (library := _try_import(name)):
            continue
        submodules = _LAZY_MODULES.get(name, "").split()
        if name in _LAZY_PACKAGES:
            submodules += [f"{name}.{member}" for member in library.__all__]
        with warnings.catch_warnings(action="ignore"):  # some subpackages are deprecated
            for submodule in submodules:
                _try_import(submodule)
    for name, prepare in _PREPARERS.items():
        if name in sys.modules:
            _reset_functions.append(prepare(sys.modules[name]))


def reset_libraries() -> None:
    """Restore the global settings of the preloaded libraries."""
    for reset in _reset_functions:
        reset()


def _try_import(name: str) -> ModuleType | None:
    with suppress(Exception):
        return import_module(name)
    return None


def _prepare_pyplot(pyplot: Any) -> Callable[[], None]:
    pyplot.switch_backend("agg")
    settings = dict(dict.items(pyplot.rcParams))

    def reset_pyplot() -> None:
        pyplot.close("all")
        dict.update(pyplot.rcParams, settings)  # skips the validation, which takes milliseconds

    return reset_pyplot


def _prepare_pandas(pandas: Any) -> Callable[[], None]:
    def reset_pandas() -> None:
        with warnings.catch_warnings(action="ignore"):  # some options are deprecated
            pandas.reset_option("^(display|compute|mode|future)")

    return reset_pandas


def _prepare_sklearn(sklearn: Any) -> Callable[[], None]:
    # The first call inspects every loaded shared library.
    with suppress(AttributeError):
        sklearn.utils.parallel._get_threadpool_controller()
    return partial(sklearn.set_config, **sklearn.get_config())


def _prepare_torch(torch: Any) -> Callable[[], None]:
    # No backward pass here: it may start threads, which a forked worker would lack.
    parameter = torch.nn.Parameter(torch.zeros(1))
    parameter.grad = torch.ones(1)
    torch.optim.Adam([parameter]).step()

    def reset_torch() -> None:
        torch.set_default_dtype(torch.float32)
        torch.set_grad_enabled(True)
        torch.use_deterministic_algorithms(True, warn_only=True)  # also fills torch.empty

    reset_torch()
    return reset_torch


_PREPARERS = {
    "matplotlib.pyplot": _prepare_pyplot,
    "pandas": _prepare_pandas,
    "sklearn": _prepare_sklearn,
    "torch": _prepare_torch,
}
