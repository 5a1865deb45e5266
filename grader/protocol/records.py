"""Dataclass instances, named tuples and enum members, which cross as a class name and fields."""

import dataclasses
import enum
from collections import namedtuple
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from grader.protocol.codec import CodecError, Reference, encode_value
from grader.protocol.values import TYPES_BY_CLASS, is_autograd_tensor, is_mutable

RECORD_KINDS = ("dataclass", "namedtuple", "enum")
_MAX_FIELDS = 200


def export_record(value: Any) -> Reference | None:
    cls = type(value)
    if isinstance(value, enum.Enum):
        return Reference("enum", [cls.__name__, value.value])
    if isinstance(value, tuple) and hasattr(cls, "_fields"):
        return Reference("namedtuple", [cls.__name__, dict(zip(cls._fields, value, strict=True))])
    if dataclasses.is_dataclass(cls):
        return Reference("dataclass", [cls.__name__, get_fields(value)])
    return None


def get_fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}


def build_record(reference: Reference, find_class: Callable[[str], Any]) -> Any:
    """Rebuild a record with this side's class of that name, or else with a generated one."""
    name, content = reference.parts
    cls = find_class(name)
    if reference.kind == "enum":
        return cls(content) if isinstance(cls, enum.EnumMeta) else content
    names = tuple(content)
    if reference.kind == "namedtuple":
        if getattr(cls, "_fields", None) != names:
            cls = _generate_class(reference.kind, name, names)
        return cls._make(content.values())
    if not dataclasses.is_dataclass(cls) or names != tuple(f.name for f in dataclasses.fields(cls)):
        cls = _generate_class(reference.kind, name, names)
    instance = object.__new__(cls)  # __init__ and __post_init__ have run on the other side
    for field_name, value in content.items():
        object.__setattr__(instance, field_name, value)
    return instance


def _compare_records(first: Any, second: Any) -> Any:
    if not dataclasses.is_dataclass(second) or type(first).__name__ != type(second).__name__:
        return NotImplemented
    return get_fields(first) == get_fields(second)


@lru_cache(maxsize=256)
def _generate_class(kind: str, name: str, field_names: tuple[str, ...]) -> Any:
    if len(field_names) > _MAX_FIELDS or any(field.startswith("__") for field in field_names):
        raise ValueError("invalid field names")
    if kind == "namedtuple":
        return namedtuple(name, field_names, rename=True)
    methods = {"__eq__": _compare_records, "__hash__": lambda self: hash(name)}
    return dataclasses.make_dataclass(name, field_names, namespace=methods, eq=False)


def take_snapshot(value: Any) -> bytes:
    """Return bytes that differ once `value` has been changed in place."""
    try:
        return encode_value(value, _export_for_snapshot)
    except CodecError:
        return b""


def _export_for_snapshot(value: Any) -> Reference | None:
    """Identify an object by its address, and never consume an iterator."""
    if is_mutable(value) or isinstance(value, tuple):
        return export_record(value)
    is_value = isinstance(value, tuple(TYPES_BY_CLASS)) and not is_autograd_tensor(value)
    return None if is_value else Reference("address", [id(value)])
