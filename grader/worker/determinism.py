"""Replace the sources of run-to-run variation that student code can reach.

They are entropy from the operating system, memory addresses, and uninitialised memory.
"""

import os
import random
import sys
import weakref
from collections.abc import Callable
from functools import cache, wraps
from itertools import count
from typing import Any

import numpy as np
import numpy.random
from numpy import ndarray

from grader.worker.struct_view import view_struct

_entropy = random.Random(0)
_entropy_requests = 0
_serial_numbers = count(1)
_identities: dict[int, tuple[int, Any]] = {}  # address -> (serial number, reference to the object)
# Bound here, since student code may assign to them, as in `np.random.seed = 0`.
_seed_python, _seed_numpy = random.seed, np.random.seed
_python_generator, _get_bit_generator = random._inst, np.random.get_bit_generator  # type: ignore[attr-defined]
_view_generator = cache(view_struct)  # `getstate` would convert the state word by word
_seeded_state: tuple[bytes, bytes] | None = None


def seed_generators() -> None:
    """Restart the global generators, and the entropy from which unseeded ones start."""
    global _entropy_requests, _seeded_state
    _entropy_requests = 0
    if _read_generator_state() != _seeded_state:  # seeding takes longer than a typical call
        _seed_python(0)
        _seed_numpy(0)
        _seeded_state = _read_generator_state()
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)  # torch.manual_seed also visits every GPU backend


def _read_generator_state() -> tuple[bytes, bytes]:
    return _view_generator(_python_generator).raw, _view_generator(_get_bit_generator()).raw


def reset_identities() -> None:
    global _serial_numbers
    _identities.clear()
    _serial_numbers = count(1)


def get_identity(value: Any) -> int:
    """`id` for student code: never reused for another object, unlike an address."""
    address = id(value)
    if address not in _identities:
        try:
            reference = weakref.ref(value, lambda _: _identities.pop(address, None))
        except TypeError:
            reference = value  # keeps the address in use
        _identities[address] = next(_serial_numbers) << 4, reference
    return _identities[address][0]


def stabilize_hash(cls: Any) -> Any:
    """Make sets of a student's objects iterate in an order that does not depend on addresses."""
    if isinstance(cls, type) and cls.__hash__ is object.__hash__:
        type.__setattr__(cls, "__hash__", lambda self: get_identity(self) >> 4)
    return cls


@cache
def install_replacements() -> None:
    """Patch this process for good. Each patched function keeps its documented behaviour."""
    seed_random = random.Random.seed

    @wraps(seed_random)
    def seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_random(self, _draw_bits(128) if a is None else a, version)

    random.Random.seed = seed_from_entropy  # type: ignore[method-assign]
    random.seed = random._inst.seed
    os.urandom = random._urandom = _draw_bytes  # type: ignore[attr-defined]
    np.random.bit_generator.randbits = _draw_bits  # type: ignore[attr-defined]
    np.empty, np.empty_like = _fill_result(np.empty), _fill_result(np.empty_like)  # type: ignore[misc]


def _draw_bits(bit_count: int) -> int:
    global _entropy_requests
    _entropy_requests += 1
    _entropy.seed(_entropy_requests)
    return _entropy.getrandbits(bit_count)


def _draw_bytes(size: int, /) -> bytes:
    return _draw_bits(8 * size).to_bytes(size)


def _fill_result(allocate: Callable[..., Any]) -> Any:
    """Code that reads an element before writing it then fails always, instead of sometimes."""

    @wraps(allocate)
    def allocate_filled(*args: Any, **kwargs: Any) -> Any:
        array = allocate(*args, **kwargs)
        if isinstance(array, ndarray) and array.dtype.kind in "biufc":
            array.fill(np.nan if array.dtype.kind in "fc" else 113)
        return array

    return allocate_filled
