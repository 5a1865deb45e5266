"""Values as bytes: a JSON text, then the contents of its arrays and byte strings.

Lists, strings, numbers and None are native JSON. Any other value is an object with one key, its
tag. The decoder trusts nothing: it builds only known types, in time and memory linear in its input.
"""

import json
import math
import numbers
import re
import struct
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray  # by name, since student code may assign to np.ndarray

from grader.messages import build_message
from grader.protocol.libraries import register_library
from grader.protocol.values import (
    MAX_RANGE_LENGTH,
    NATIVE_TYPES,
    TYPES_BY_CLASS,
    TYPES_BY_TAG,
    is_autograd_tensor,
)

MAX_JSON_BYTES = 4 << 20
MAX_ITEMS = MAX_JSON_BYTES // 2  # each takes a digit and a comma
MAX_DEPTH = 100
MAX_KEYS = 10_000  # keys chosen to collide take quadratic time
LENGTH = struct.Struct("<I")
_SHORT_DTYPES = {
    "b": np.dtype("?"),
    "i": np.dtype("<i8"),
    "f": np.dtype("<f8"),
    "c": np.dtype("<c16"),
}
_SHORT_CODES = {dtype: code for code, dtype in _SHORT_DTYPES.items()}
_DTYPE_CODE = re.compile(r"[<>|](?:[iufcUS][1-9]\d{0,5}|[Mm]8(?:\[\w+\])?)")
_SCALARS: dict[type, type] = {np.float64: float, np.int64: int, np.bool_: bool, np.str_: str}
_CONTAINERS = {container.__name__: container for container in (tuple, dict, set, frozenset)}
_BUILTIN_CONTAINERS = {ndarray, list, bytes, *_CONTAINERS.values()}
_decode_json = json.JSONDecoder().raw_decode
# JSONEncoder.encode builds this C encoder anew for each value, which takes longer than using it.
_encode_json = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
    None, None, json.encoder.encode_basestring_ascii, None, ":", ",", False, False, True
)


class CodecError(ValueError):
    """A value that cannot be encoded (`args[0]` is a `Message`), or bytes that encode none."""


class Reference(NamedTuple):
    """Stands for a value that only the two ends of a case can interpret, such as a handle."""

    kind: str
    parts: list[Any]


Exporter = Callable[[Any], Reference | None]  # None leaves the value to the codec
Resolver = Callable[[Reference], Any]


def encode_value(value: Any, export: Exporter | None = None) -> bytes:
    encoder = _Encoder(export)
    tree = encoder.encode(value, 0)
    try:
        text = "".join(_encode_json(tree, 0)).encode()
    except ValueError:
        raise CodecError(build_message("worker.huge_integer")) from None
    if len(text) > MAX_JSON_BYTES:
        raise CodecError(build_message("worker.huge_value", size=len(text), limit=MAX_JSON_BYTES))
    return b"".join([LENGTH.pack(len(text)), text, *encoder.buffers])


def decode_value(data: bytes, resolve: Resolver = lambda reference: reference) -> Any:
    try:
        json_end = LENGTH.size + LENGTH.unpack_from(data)[0]
        if json_end > min(len(data), MAX_JSON_BYTES + LENGTH.size):
            raise ValueError("the JSON length is out of range")
        tree = _decode_json(data[LENGTH.size : json_end].decode())[0]
        return _Decoder(data, json_end, resolve).decode_nodes([tree], 0)[0]
    except Exception as error:
        raise CodecError(f"invalid value encoding ({type(error).__name__})") from None


class _Encoder:
    def __init__(self, export: Exporter | None) -> None:
        self.export = export
        self.buffers: list[bytes] = []

    def encode_items(self, items: Any, depth: int) -> list[Any]:
        return [v if type(v) in NATIVE_TYPES else self.encode(v, depth + 1) for v in items]

    def encode(self, value: Any, depth: int) -> Any:
        value_type = type(value)
        if value_type in NATIVE_TYPES:
            return value
        if value_type in _SCALARS:
            return _SCALARS[value_type](value)
        if depth > MAX_DEPTH:
            raise CodecError(build_message("worker.deep_value"))
        if value_type is ndarray:
            return self._encode_array(value, depth)
        if value_type is dict and not value:
            return {"dict": []}
        if value_type not in _BUILTIN_CONTAINERS:
            register_library(str(value_type.__module__))
            if value_type in TYPES_BY_CLASS and not _needs_reference(value):
                return self._encode_registered(value, value_type, depth)
            reference = value if value_type is Reference else self.export and self.export(value)
            if reference:
                return {"reference": self.encode_items([reference.kind, *reference.parts], depth)}
        if isinstance(value, tuple):
            return {"tuple": self.encode_items(value, depth)}
        if isinstance(value, list):
            return self.encode_items(value, depth)
        if isinstance(value, ndarray):
            return self._encode_array(np.asarray(value), depth)
        if isinstance(value, bytes):
            self.buffers.append(bytes(value))
            return {"bytes": len(value)}
        return self._encode_by_interface(value, depth)

    def _encode_array(self, array: ndarray, depth: int) -> Any:
        if not array.ndim:
            return self.encode(array[()], depth + 1)
        code = _SHORT_CODES.get(array.dtype) or array.dtype.str
        if len(code) > 1 and not _DTYPE_CODE.fullmatch(code):
            return self._encode_registered(array, ndarray, depth)
        self.buffers.append(array.tobytes())
        return {"array": [code, *array.shape]}

    def _encode_registered(self, value: Any, cls: type, depth: int) -> Any:
        tag, split, _ = TYPES_BY_CLASS[cls]
        return {tag: self.encode_items(split(value), depth)}

    def _encode_by_interface(self, value: Any, depth: int) -> Any:
        """Encode a subclass, or an implementation of an abstract class, as the built-in type."""
        type_name = type(value).__name__[:60]
        if isinstance(value, dict | set | frozenset) and len(value) > MAX_KEYS:
            raise CodecError(build_message("worker.many_keys", type=type_name, limit=MAX_KEYS))
        if type(value) is range and value[MAX_ITEMS:]:  # len() would overflow
            raise CodecError(build_message("worker.many_items", type=type_name, limit=MAX_ITEMS))
        for base in type(value).__mro__:
            if base in TYPES_BY_CLASS and base is not range:
                return self._encode_registered(value, base, depth)
        if isinstance(value, Mapping):
            return {"dict": [self.encode_items(pair, depth) for pair in value.items()]}
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, numbers.Rational) and value.denominator == 1:
            return int(value.numerator)
        if isinstance(value, numbers.Number):
            return float(value)  # type: ignore[arg-type]
        if isinstance(value, Sequence | Iterator | MappingView):
            return self.encode_items(value, depth)
        if isinstance(value, Set):
            tag = "frozenset" if isinstance(value, frozenset) else "set"
            return {tag: self.encode_items(sorted(value, key=repr), depth)}
        raise CodecError(build_message("worker.not_plain_data", type=type_name))


def _needs_reference(value: Any) -> bool:
    return bool(value[MAX_RANGE_LENGTH:]) if type(value) is range else is_autograd_tensor(value)


def _parse_dtype(code: str) -> np.dtype:
    if not _DTYPE_CODE.fullmatch(code):
        raise ValueError("invalid dtype")
    return np.dtype(code)


class _Decoder:
    remaining_keys = MAX_KEYS
    remaining_free_cells = 1 << 20  # elements that take no bytes in the message

    def __init__(self, data: bytes, offset: int, resolve: Resolver) -> None:
        self.data, self.offset, self.resolve = data, offset, resolve

    def decode_nodes(self, nodes: list[Any], depth: int) -> list[Any]:
        """Replace JSON nodes by their values, in place."""
        if depth > 2 * MAX_DEPTH:
            raise ValueError("the nesting is too deep")
        for index, node in enumerate(nodes):
            if type(node) is dict:
                [(tag, content)] = node.items()
                if tag == "array":
                    nodes[index] = self._decode_array(*content)
                elif tag == "tuple" and type(content) is list:
                    nodes[index] = tuple(self.decode_nodes(content, depth + 1))
                elif tag == "dict" and content == []:  # the keyword arguments of most calls
                    nodes[index] = {}
                else:
                    nodes[index] = self._decode_tagged(tag, content, depth)
            elif type(node) is list:
                self.decode_nodes(node, depth + 1)
        return nodes

    def _charge_cells(self, cell_count: int) -> None:
        self.remaining_free_cells -= cell_count
        if self.remaining_free_cells < 0:
            raise ValueError("too many implicit elements")

    def _decode_array(self, code: str, *shape: int) -> ndarray:
        dtype = _SHORT_DTYPES[code] if code in _SHORT_DTYPES else _parse_dtype(code)
        array = ndarray(shape, dtype, self.data, self.offset)
        if array.shape != shape or not 0 < len(shape) <= 16:
            raise ValueError("invalid shape")
        if not array.size:  # shape (10**9, 0) takes no bytes here, but gigabytes as a list
            self._charge_cells(math.prod(max(length, 1) for length in shape))
        elif "U" in code:
            array.tobytes().decode("utf-32-le" if code[0] == "<" else "utf-32-be")
        self.offset += array.nbytes
        return array.view(np.uint8) != 0 if code == "b" else array.copy()

    def _decode_tagged(self, tag: str, content: Any, depth: int) -> Any:
        if tag == "bytes":
            start, self.offset = self.offset, self.offset + content
            if not start <= self.offset <= len(self.data):
                raise ValueError("the byte count is out of range")
            return self.data[start : self.offset]
        if type(content) is not list:
            raise ValueError("the content is not a list")
        if tag in _CONTAINERS:
            if not content:
                return _CONTAINERS[tag]()
            self.remaining_keys -= len(content)
            if self.remaining_keys < 0:
                raise ValueError("too many keys")
        parts = self.decode_nodes(content, depth + 1)
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](parts)
        if tag == "reference":
            return self.resolve(Reference(parts[0], parts[1:]))
        register_library(tag)
        value = TYPES_BY_TAG[tag].build(*parts)
        if type(value) is range:
            self._charge_cells(len(value))
        return value
