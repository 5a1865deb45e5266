"""Interpreter state that student code can change, and that is restored between exercises."""

import _signal
import builtins
import math
import random
import signal
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np
import numpy.random

from grader.worker import determinism, emulation, libraries
from grader.worker.struct_view import HAS_DICT_VERSIONS, view_struct


class _SavedNamespace:
    def __init__(self, module: ModuleType) -> None:
        self.namespace, self.attributes = vars(module), dict(vars(module))
        self._view = view_struct(self.namespace)
        self._restored_fields = self._view.raw

    def restore_attributes(self) -> None:
        if HAS_DICT_VERSIONS and self._view.raw == self._restored_fields:
            return
        _restore_namespace(self.namespace, self.attributes)
        self._restored_fields = self._view.raw


_saved_namespaces: dict[ModuleType, _SavedNamespace] = {}
_error_handling, _print_options = np.geterr(), np.get_printoptions()
_recursion_limit = sys.getrecursionlimit()
_warning_filters: list[Any] = []
_sys_names: set[str] = set()
_sys_functions: dict[str, Any] = {}


def track_import(name: str, members: Iterable[str]) -> None:
    """Track each module that an import statement can bind: `name`, its packages, its `members`."""
    names = [name, *(f"{name}.{member}" for member in members)]
    while name := name.rpartition(".")[0]:
        names.append(name)
    for module_name in names:
        if module := sys.modules.get(module_name):
            _track_module(module)


def _track_module(module: ModuleType) -> None:
    """Save the attributes of a library module, before student code can assign to them."""
    if module not in _saved_namespaces and module is not sys:
        _saved_namespaces[module] = _SavedNamespace(module)


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        saved = _saved_namespaces.get(pyplot)
        (saved.attributes if saved else vars(pyplot))["close"]("all")


def restore_interpreter() -> None:
    for saved in _saved_namespaces.values():
        saved.restore_attributes()
    if _sys_names:  # this is a worker, not the grader's own process
        _restore_process()
    np.seterr(**_error_handling)
    if np.get_printoptions() != _print_options:
        np.set_printoptions(**_print_options)
    warnings.resetwarnings()  # also forgets which warnings have been shown
    warnings.filters[:] = _warning_filters  # type: ignore[index]
    sys.setrecursionlimit(_recursion_limit)
    determinism.reset_identities()
    determinism.seed_generators()
    if decimal := sys.modules.get("decimal"):
        decimal.setcontext(decimal.DefaultContext.copy())
    if tempfile := sys.modules.get("tempfile"):
        # It caches the zygote's directory, and a random generator.
        vars(tempfile).update(tempdir=None, _name_sequence=None)
    libraries.reset_libraries()


def _restore_process() -> None:
    # Only additions and functions, since the worker itself replaces the streams and hooks.
    if len(vars(sys)) != len(_sys_names):
        for name in vars(sys).keys() - _sys_names:
            delattr(sys, name)
    vars(sys).update(_sys_functions)
    if sys.platform != "win32":  # a pending alarm would interrupt another exercise
        signal.alarm(0)
        _signal.signal(_signal.SIGALRM, _signal.SIG_DFL)  # without signal.py's slow enum lookups


def _restore_namespace(namespace: dict[str, Any], saved: dict[str, Any]) -> None:
    with suppress(Exception):  # a replaced value may fail to compare
        if namespace == saved:
            return
    # The values of private names, and lazily imported submodules, are the library's own state.
    for name in namespace.keys() - saved.keys():
        if isinstance(namespace[name], ModuleType):
            saved[name] = namespace[name]
        else:
            del namespace[name]
    namespace.update({name: value for name, value in saved.items() if not name.startswith("_")})


def prepare_interpreter() -> None:
    """Call before any student code runs in this process."""
    determinism.install_replacements()
    emulation.install_substitutes()
    _sys_names.update(vars(sys))
    for name, value in vars(sys).items():
        if isinstance(value, BuiltinFunctionType) and not name.endswith("hook"):
            _sys_functions[name] = value
    _warning_filters[:] = warnings.filters
    for module in (builtins, math, random, np, np.linalg, np.random):
        _track_module(module)
