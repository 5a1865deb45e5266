"""pandas and torch values, for a course that allows them. Neither is imported until it is used."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.protocol.values import IN_PLACE_UPDATES, MAX_RANGE_LENGTH, register_type, require_type

_EXTENSION_DTYPE = re.compile(r"[A-Za-z]+\d*(\[[\w ,/+:\[\]-]{1,60}\])?")
_enabled: set[str] = set()
_registered: set[str] = set()


def enable_libraries(allowed_imports: Iterable[str]) -> None:
    _enabled.update(_ADAPTERS.keys() & set(allowed_imports))


def register_library(qualified_name: str) -> None:
    """Register the types of the library that a module name or a tag begins with."""
    package = qualified_name.partition(".")[0]
    if package in _enabled and package not in _registered:
        _registered.add(package)
        _ADAPTERS[package]()


def _register_pandas() -> None:
    import pandas as pd
    from pandas.api.extensions import ExtensionArray

    def get_values(column: Any) -> Any:
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array

    def require_values(values: Any) -> Any:
        """pandas would broadcast a scalar to any length."""
        return values if isinstance(values, ExtensionArray) else require_type(values, np.ndarray)

    def split_index(index: Any) -> list[Any]:
        if isinstance(index, pd.MultiIndex):
            return [[index.get_level_values(level) for level in range(index.nlevels)], None, None]
        if isinstance(index, pd.RangeIndex) and len(index) <= MAX_RANGE_LENGTH:
            return [range(index.start, index.stop, index.step), index.name, None]
        is_timed = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex)
        return [get_values(index), index.name, index.freqstr if is_timed else None]

    def build_index(values: Any, name: Any, frequency: str | None) -> Any:
        if type(values) is list:
            return pd.MultiIndex.from_arrays(values)
        if type(values) is range:
            return pd.RangeIndex.from_range(values, name)
        index = pd.Index(require_values(values), dtype=values.dtype, name=name, tupleize_cols=False)
        return type(index)(index, freq=frequency) if frequency else index

    def build_series(values: Any, index: Any, name: Any) -> Any:
        return pd.Series(require_values(values), index, values.dtype, name)

    def split_frame(frame: Any) -> list[Any]:
        return [[get_values(column) for _, column in frame.items()], frame.index, frame.columns]

    def build_frame(columns: list[Any], index: Any, labels: Any) -> Any:
        positions = pd.RangeIndex(len(index))
        series = [build_series(values, positions, None) for values in require_type(columns, list)]
        frame = pd.DataFrame(dict(enumerate(series)), positions)
        frame.index, frame.columns = index, labels
        return frame

    def build_array(items: list[Any], dtype: str) -> Any:
        if not _EXTENSION_DTYPE.fullmatch(dtype) or dtype[0] in "USV" and dtype[1:].isdigit():
            raise ValueError("invalid dtype")
        return pd.array(require_type(items, list), dtype)

    adapters: list[tuple[Any, Any, Any]] = [
        (pd.Index, split_index, build_index),
        (pd.Series, lambda series: [get_values(series), series.index, series.name], build_series),
        (pd.DataFrame, split_frame, build_frame),
        (ExtensionArray, lambda array: [list(array), str(array.dtype)], build_array),
        (pd.Categorical, lambda c: [c.codes, c.categories, c.ordered], pd.Categorical.from_codes),
        (pd.Timestamp, lambda t: [t.isoformat()], lambda text: pd.Timestamp(text)),
        (pd.Timedelta, lambda span: [span.to_timedelta64()], pd.Timedelta),
        (pd.Period, lambda period: [str(period.start_time), period.freqstr], pd.Period),
        (pd.Interval, lambda span: [span.left, span.right, span.closed], pd.Interval),
        (type(pd.NA), lambda _: [], lambda: pd.NA),
        (type(pd.NaT), lambda _: [], lambda: pd.NaT),
    ]
    for cls, split, build in adapters:
        register_type(cls, split, build, f"pandas.{cls.__name__}")
    for cls in (pd.DataFrame, pd.Series):
        IN_PLACE_UPDATES[cls] = lambda target, source: target._update_inplace(source)


def _register_torch() -> None:
    import torch

    def split_tensor(tensor: Any) -> list[Any]:
        dense = tensor.detach().to_dense().resolve_conj().resolve_neg()
        array = (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy()
        return [array.reshape(-1), tuple(tensor.shape), tensor.dtype == torch.bfloat16]

    def build_tensor(array: np.ndarray, shape: tuple[int, ...], is_bfloat16: bool) -> Any:
        tensor = torch.from_numpy(array).reshape(shape)
        if any(length > MAX_RANGE_LENGTH for length in shape) and not array.size:
            raise ValueError("invalid shape")
        return tensor.bfloat16() if is_bfloat16 else tensor

    def replace_data(target: Any, source: Any) -> None:
        if target.shape == source.shape:
            target.data.copy_(source.data)
        else:
            target.data = source.data.clone()

    def find_dtype(name: str) -> Any:
        return require_type(vars(torch)[name], torch.dtype)

    register_type(torch.Tensor, split_tensor, build_tensor, "torch.Tensor")
    register_type(torch.Size, lambda size: [tuple(size)], torch.Size, "torch.Size")
    register_type(torch.dtype, lambda dtype: [str(dtype)[6:]], find_dtype, "torch.dtype")
    IN_PLACE_UPDATES[torch.Tensor] = replace_data


_ADAPTERS = {"pandas": _register_pandas, "torch": _register_torch}
