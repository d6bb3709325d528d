"""Running an experiment, and its results."""

from __future__ import annotations

import html
import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from . import _toml
from ._frames import read_table, write_frame
from ._program import find_program, start
from ._serve import Estimator

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = Union[str, "os.PathLike[str]"]

_TABLES = ("estimates", "fits", "covariance", "effects", "performance", "comparisons", "failures", "solutions",
           "predictions", "risk", "draws")


class _Workspace:
    """A private folder, which lasts as long as this object, and the inputs of one run."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="thetahat-"))
        self.remove = weakref.finalize(self, _remove, self.folder, os.getpid())
        self.functions: list[Estimator] = []
        self.text_columns: set[str] = set()

    def source(self, given: Any, name: str) -> Any:
        """The keys of [data] or [predict], with a file for any data frame."""
        if isinstance(given, (list, tuple)):
            return [self.source(item, f"{name}{i + 1}") for i, item in enumerate(given)]
        keys = dict(given) if isinstance(given, Mapping) else {"file": given}
        if hasattr(keys.get("columns"), "iloc"):
            keys["file"] = keys.pop("columns")
        if hasattr(keys.get("file"), "iloc"):
            file = self.folder / f"{name}.frame"
            self.text_columns |= write_frame(keys["file"], file)
            keys["file"] = file
        elif keys.get("file") is not None:
            if not isinstance(keys["file"], (str, os.PathLike)):
                raise TypeError(f"{name} is a {type(keys['file']).__name__}; give a pandas data frame, or a path")
            keys["file"] = os.path.abspath(keys["file"])
        return keys

    def method(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A function becomes a command that passes each data set back to this process."""
        keys = dict(given)
        if callable(keys.get("estimator")):
            relay = [find_program(), "relay", self.folder, str(len(self.functions)), str(os.getpid())]
            self.functions.append(keys["estimator"])
            keys["estimator"] = {"name": "command", "run": relay, "estimands": keys.pop("estimands", None),
                                 "columns": keys.pop("columns", None)}
        return keys

    def clear_inputs(self) -> None:
        for file in self.folder.iterdir():
            if not file.is_dir():
                file.unlink()


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked copy must leave it.
        shutil.rmtree(folder, ignore_errors=True)


class Results:
    """What a run found. Each of its tables is an attribute, as a data frame, or None if it has no such table:

    estimates, fits, covariance, effects, performance, comparisons, failures, solutions, predictions, risk, draws.

    `folder` holds the files. Unless `out` was given, it is removed with this object.
    """

    def __init__(self, folder: Path, printed: str, workspace: _Workspace) -> None:
        self.folder = folder
        self._printed = printed
        self._workspace = workspace

    @property
    def report(self) -> Path:
        """The page with the plots."""
        return self.folder / "report.html"

    def __getattr__(self, name: str) -> DataFrame | None:
        if name not in _TABLES:
            raise AttributeError(f"there is no table '{name}'; there are {', '.join(_TABLES)}")
        file = self.folder / f"{name}.csv"
        is_study = (self.folder / "performance.csv").exists()
        if not file.exists() and name in (("estimates", "fits") if is_study else ("covariance",)):
            start(["export", str(self.folder), *([] if is_study else ["--covariance"])], self._workspace.folder)
        table = read_table(file, self._workspace.text_columns) if file.exists() else None
        setattr(self, name, table)
        return table

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_TABLES})

    def __repr__(self) -> str:
        return self._printed.rstrip()

    def _repr_html_(self) -> str:
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe sandbox style="width: 100%; height: 40em; border: 0" srcdoc="{page}"></iframe>'


def _merged(keys: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(keys)
    for key, change in changes.items():
        are_tables = isinstance(change, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merged(merged[key], change) if are_tables else change
    return merged


def _words_for(experiment: PathLike | Mapping[str, Any], changes: dict[str, Any], workspace: _Workspace) -> list[str]:
    """The experiment's file and each --set."""
    def with_files(keys: Mapping[str, Any]) -> dict[str, Any]:
        return {key: workspace.source(item, key) if key in ("data", "predict") else item
                for key, item in keys.items() if item is not None}

    if not isinstance(experiment, Mapping):
        return [os.path.abspath(experiment), *(f"--set={each}" for each in _toml.overrides(with_files(changes)))]
    keys = _merged(with_files(experiment), with_files(changes))
    if "method" in keys:
        methods = [keys["method"]] if isinstance(keys["method"], Mapping) else keys["method"]
        keys["method"] = [workspace.method(method) for method in methods]
    file = workspace.folder / "experiment.toml"
    file.write_text("\n".join(_toml.assignments(keys)) + "\n", encoding="utf-8")
    return [str(file)]


def run(experiment: PathLike | Mapping[str, Any], *, data: Any = None, out: PathLike | None = None,
        jobs: int | None = None, plugins: PathLike | Sequence[PathLike] = (), allow_commands: bool = False,
        **keys: Any) -> Results:
    """Runs an experiment: a TOML file, or a dict of its keys.

    In a dict, a method's `estimator` may be a function of a data frame, with `estimands` beside it.

    Args:
        data: a data frame or a path, in place of the experiment's data file; or a dict of keys of [data].
        out: keep the results of a.toml in `out`/a, or of a dict in `out`/experiment. A later run reuses them.
        jobs: the number of worker processes; by default one for each core.
        plugins: further plugins, or folders of them.
        allow_commands: let the experiment run the programs that it names.
        keys: changes to the experiment, such as replications=500 or constants={"mu": 2}.

    Raises:
        Error: with the program's message.
    """
    workspace = _Workspace()
    try:
        words = _words_for(experiment, {**keys, "data": data}, workspace)
        results = Path(os.path.abspath(out)) if out is not None else workspace.folder / "results"
        words += [f"--out={results}", *([] if jobs is None else [f"--jobs={jobs}"])]
        words += [f"--plugins={os.fspath(path)}"
                  for path in ([plugins] if isinstance(plugins, (str, os.PathLike)) else plugins)]
        if allow_commands or workspace.functions:
            words.append("--allow-commands")
        printed = start(["run", *words], workspace.folder, workspace.functions)
    except BaseException:
        workspace.remove()
        raise
    workspace.clear_inputs()
    return Results(results / Path(words[0]).stem, printed, workspace)
