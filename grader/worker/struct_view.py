"""Detect a change to a C object from its raw fields, without visiting what it refers to.

Reading a Python object writes its reference count, which in a forked worker copies its page.
"""

import ctypes
from typing import Any

StructView = ctypes.Array[ctypes.c_char]


def view_struct(value: Any) -> StructView:
    """Return a live view of the fields of `value`, which the caller must keep alive."""
    header_bytes = object.__basicsize__  # includes the reference count
    array_type = ctypes.c_char * (type(value).__basicsize__ - header_bytes)
    return array_type.from_address(id(value) + header_bytes)


def _has_dict_versions() -> bool:
    probe = {"key": 0}
    fields = view_struct(probe).raw
    probe["key"] = 1
    return view_struct(probe).raw != fields


# Until Python 3.14, every change to a dict increments one of its fields.
HAS_DICT_VERSIONS = _has_dict_versions()
