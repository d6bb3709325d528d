"""One model, fitted to one data frame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._run import PathLike, Results, run

if TYPE_CHECKING:
    from pandas import DataFrame

_TOP_KEYS = ("title", "seed", "level", "timeout", "constants", "null")
_DATA_KEYS = ("cluster", "levels")
_LABELS = ["scenario", "data", "replication", "method"]


def _without_labels(table: DataFrame | None) -> DataFrame | None:
    return None if table is None else table.drop(columns=_LABELS, errors="ignore")


class Fit:
    """A fitted model. `results` has all its tables, as the program writes them."""

    def __init__(self, experiment: dict[str, Any], options: dict[str, Any], results: Results) -> None:
        self._experiment = experiment
        self._options = options
        self.results = results

    def _figure(self, name: str) -> Any:
        fits: DataFrame = self.results.fits
        return fits[name].iloc[0]

    @property
    def estimates(self) -> DataFrame:
        """A row for each estimand: its estimate, se, lower, upper, df and p_value."""
        return _without_labels(self.results.estimates)

    @property
    def covariance(self) -> DataFrame | None:
        """Of the parameters, as a square table with their names on both sides."""
        pairs = self.results.covariance
        if pairs is None or pairs.empty:
            return None
        names = list(pairs["first"].unique())
        square = pairs.pivot(index="first", columns="second", values="covariance")
        return square.loc[names, names].rename_axis(index=None, columns=None)

    @property
    def status(self) -> str:
        """The estimates stand only if this is "ok" or "boundary"."""
        return str(self._figure("status"))

    @property
    def log_likelihood(self) -> float:
        return float(self._figure("log_likelihood"))

    @property
    def draws(self) -> DataFrame | None:
        """A sampler's draws."""
        return _without_labels(self.results.draws)

    @property
    def report(self) -> Path:
        """The page with the plots, which lasts as long as this object."""
        return self.results.report

    def predict(self, new: DataFrame, target: str | None = None) -> DataFrame:
        """Predictions for the rows of `new`, which `row` counts from 0. The model is fitted again.

        `target` is the column to predict. It is needed only if the model gives several a distribution.
        """
        predict = {"target": target or self._outcome(), "file": new}
        return _without_labels(run({**self._experiment, "predict": predict}, **self._options).predictions)

    def _outcome(self) -> str:
        model = self._experiment["method"][0]["model"] or ""
        outcomes = {name.strip("`") for name in re.findall(r"(?:^|[;\n])\s*(`[^`]+`|[\w.]+)\s*~", model)}
        if len(outcomes) != 1:
            raise ValueError("say which column to predict, with target=")
        return str(outcomes.pop())

    def summary(self) -> str:
        """The tables that the program prints."""
        return repr(self.results)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self.results._repr_html_()


def fit(model: str | None, data: DataFrame | PathLike, *, out: PathLike | None = None, jobs: int | None = None,
        plugins: PathLike | Sequence[PathLike] = (), **keys: Any) -> Fit:
    """Fits a model, such as "y ~ normal(a + b*x, s)", to a data frame or a file.

    Args:
        keys: any key of a method, such as parameters, estimator, derive or prior; `cluster` and `levels`
            of the data; and title, seed, level, timeout, constants and null.
        out, jobs, plugins: as for `run`.

    Raises:
        Error: with the program's message. A fit that fails is no error: it warns, and has a `status`.
    """
    experiment = {key: keys.pop(key) for key in _TOP_KEYS if key in keys}
    # A later prediction must see the data as they are now.
    experiment["data"] = {"file": data.copy() if hasattr(data, "iloc") else data,  # type: ignore[union-attr]
                          **{key: keys.pop(key) for key in _DATA_KEYS if key in keys}}
    experiment["method"] = [{"model": model, **keys}]
    options: dict[str, Any] = {"jobs": jobs, "plugins": plugins}
    return Fit(experiment, options, run(experiment, out=out, **options))
