"""Data frames to the program, and its tables back. pandas is imported late, as `serve` can do without it."""

from __future__ import annotations

import struct
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# The format is in framework/input/data/formats/frame_file.hpp.
_NUMBERS, _TEXT, _FACTOR = range(3)
_TEXT_COLUMNS = {"data", "method", "baseline", "estimand", "effect", "first", "second", "measure", "loss", "status",
                 "message", "factor"}


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"the data frame has a zero byte in {text!r}; remove it")
    return text.encode() + b"\0"


def _as_stored(column: Series) -> tuple[int, list[str], Series]:
    """The kind, the levels, and the numbers or the places of the levels."""
    import pandas
    if isinstance(column.dtype, pandas.CategoricalDtype):
        return _FACTOR, [str(level) for level in column.cat.categories], column.cat.codes.where(column.notna())
    kind = pandas.api.types.infer_dtype(column, skipna=True)
    if kind in ("floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty"):
        return _NUMBERS, [], column
    if kind.startswith("timedelta"):
        return _NUMBERS, [], column / pandas.Timedelta(days=1)
    places, levels = pandas.factorize(column)
    is_date = kind.startswith(("date", "time"))
    text = [level.isoformat() if is_date else str(level) for level in levels]
    return _TEXT, text, pandas.Series(places).where(places >= 0)


def write_frame(frame: DataFrame, file: Path) -> set[str]:
    """Returns the names of the columns that are not numbers."""
    text = set()
    with file.open("wb") as stream:
        stream.write(b"thetahat frame 1\0" + struct.pack("<II", *frame.shape))
        for name, column in frame.items():
            kind, levels, numbers = _as_stored(column)
            if kind != _NUMBERS:
                text.add(str(name))
            stream.write(_encoded(str(name)) + struct.pack("<II", kind, len(levels)) + b"".join(map(_encoded, levels)))
            stream.write(numbers.to_numpy("<f8", na_value=float("nan")).tobytes())
    return text


def read_table(file: Path, text: Collection[str]) -> DataFrame:
    """`text` names further columns that must stay text, whatever they hold."""
    import pandas
    table = pandas.read_csv(file, dtype=dict.fromkeys(_TEXT_COLUMNS.union(text), str), keep_default_na=False,
                            na_values=[""], float_precision="round_trip", low_memory=False)
    for name, column in table.items():
        # The program guards text that a spreadsheet would run.
        if not pandas.api.types.is_numeric_dtype(column) and any(str(cell)[0] == "'" for cell in column.unique()):
            table[name] = column.str.replace(r"^'(?=[-=+@\t\r])", "", regex=True)
    return table
