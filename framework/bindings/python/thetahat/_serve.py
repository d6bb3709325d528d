"""Lets a Python function be a thetahat method.

    import thetahat

    def fit(data):
        return {"mu": {"estimate": data.x.mean(), "se": data.x.sem()}}

    thetahat.serve(fit)

The function gets a pandas data frame and, if it names them, `values`, `null`, `level` and `seed`.
It returns a dictionary: for each estimand a number, or its estimate, se, lower, upper, df and p_value.
"""

import contextlib
import importlib
import importlib.util
import inspect
import json
import math
import os
import random
import sys
from collections.abc import Callable, Mapping
from typing import Any

Estimator = Callable[..., Mapping[str, Any]]
Columns = dict[str, list[Any]]
Frame = Callable[[Columns], Any]

# It starts each line that is for thetahat. All other output is the user's.
_MARK = "\x1ethetahat\x1e"


class _LoadedFiles:
    """The modules that have been imported, and the files that have been opened for reading."""

    def __init__(self) -> None:
        self._unreported = {sys.executable}
        self._reported: set[str] = set()
        self._modules: set[str] = set()
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_ACCMODE == os.O_WRONLY:
            return
        with contextlib.suppress(OSError, ValueError):
            path = os.path.join(os.getcwd(), os.fsdecode(arguments[0]))
            self._unreported.add(importlib.util.source_from_cache(path) if path.endswith(".pyc") else path)

    def take_new(self) -> list[str]:
        if len(sys.modules) != len(self._modules):
            modules = dict(sys.modules)
            for name in modules.keys() - self._modules:
                file = inspect.getattr_static(modules[name], "__file__", None)
                if isinstance(file, str):
                    self._unreported.add(file)
            self._modules = set(modules)
        new = self._unreported - self._reported
        self._reported |= new
        self._unreported.clear()
        return list(new)


# Only a script that the program has started is watched, since an audit hook cannot be removed.
_loaded = _LoadedFiles() if "THETAHAT_R" in os.environ else None


def _as_json(value: Any) -> float | str | None:
    if isinstance(value, (list, tuple)) or getattr(value, "size", 1) != 1:
        raise ValueError("each part of an estimand must be one number")
    number = math.nan if value is None else float(value.item() if hasattr(value, "item") else value)
    if math.isnan(number):
        return None
    return number if math.isfinite(number) else str(number)


def _as_entry(entry: Any) -> dict[str, float | str | None]:
    parts = entry if isinstance(entry, Mapping) else {"estimate": entry}
    if not set(parts) <= {"estimate", "se", "lower", "upper", "df", "p_value"}:
        raise ValueError("name the parts of an estimand estimate, se, lower, upper, df and p_value")
    return {part: _as_json(value) for part, value in parts.items()}


def _as_value(value: Any) -> Any:
    """A whole number is an int, up to the 64 bits that NumPy can compute with."""
    if isinstance(value, list):
        return [_as_value(element) for element in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return int(value)
    return math.nan if value is None else value


def _as_data(frame: Frame, request: dict[str, Any]) -> Any:
    data = frame({
        name: cells if name in request["levels"] else [math.nan if cell is None else float(cell) for cell in cells]
        for name, cells in request["columns"].items()
    })
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        for name in set(request["ordered"]).intersection(data.columns):
            data[name] = pandas.Categorical(data[name], request["levels"][name], ordered=True)
    return data


def _answer(fit: Estimator, frame: Frame, request: dict[str, Any]) -> dict[str, Any]:
    random.seed(request["seed"])
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(request["seed"])
    request["values"] = {name: _as_value(value) for name, value in request["values"].items()}
    wanted = inspect.signature(fit).parameters
    extras = {name: request[name] for name in ("values", "null", "level", "seed") if name in wanted}
    entries = list(fit(_as_data(frame, request), **extras).items())
    if len(dict(entries)) < len(entries):
        raise ValueError("an estimand is given twice")
    return {"estimates": {name: _as_entry(entry) for name, entry in entries}}


def reply_to(line: bytes, fit: Estimator, frame: Frame) -> dict[str, Any]:
    try:
        return _answer(fit, frame, json.loads(line))
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def serve(fit: Estimator, frame: Frame | None = None) -> None:
    """Makes `fit` the method of a script that the estimator `command` runs.

    `frame` makes the data from a dictionary of lists: `dict` does without pandas.
    """
    # The function may do what it likes with the standard streams, even from C.
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    print(_MARK, file=answers, flush=True)

    make_frame = frame or importlib.import_module("pandas").DataFrame
    # Were the function to import NumPy itself, its first draws would come before any seed.
    with contextlib.suppress(ImportError):
        importlib.import_module("numpy.random")
    for line in requests:
        reply = reply_to(line, fit, make_frame)
        with contextlib.suppress(AttributeError, OSError, ValueError):
            sys.stdout.flush()
        reply["loaded"] = _loaded.take_new() if _loaded else []
        print(_MARK + json.dumps(reply, ensure_ascii=False, default=str), file=answers, flush=True)
