"""Python's values as TOML. The standard library only reads it."""

import json
import numbers
import os
from collections.abc import Iterator, Mapping
from typing import Any


def value(given: Any) -> str:
    if hasattr(given, "tolist"):  # from NumPy or pandas
        given = given.tolist()
    if isinstance(given, (str, os.PathLike)):
        # JSON's escapes are TOML's, which also has one for DEL.
        return json.dumps(os.fspath(given), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(given, bool):
        return str(given).lower()
    if isinstance(given, numbers.Real):
        return repr(given if isinstance(given, int) else float(given))
    if isinstance(given, Mapping):
        return "{" + ", ".join(assignments(given)) + "}"
    if isinstance(given, (list, tuple, range)):
        return "[" + ", ".join("nan" if item is None else value(item) for item in given) + "]"
    raise TypeError(f"an experiment cannot hold a {type(given).__name__}")


def assignments(table: Mapping[str, Any]) -> list[str]:
    """A key whose value is None is left out."""
    return [f"{value(key)} = {value(item)}" for key, item in table.items() if item is not None]


def overrides(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """For --set: each value by its whole path, so that the other keys of its table stay."""
    for key, item in table.items():
        if isinstance(item, Mapping):
            yield from overrides(item, f"{prefix}{value(key)}.")
        elif item is not None:
            yield f"{prefix}{value(key)}={value(item)}"
