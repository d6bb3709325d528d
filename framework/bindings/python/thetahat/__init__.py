"""Fit statistical models to data frames, and test methods by simulation.

    fit = thetahat.fit("y ~ normal(linear(b, x), s)", data=frame, parameters=["b", "s"])
    fit.estimates

    study = thetahat.run("study.toml", replications=500)
    study.performance

The program thetahat does the work. It is found from the variable THETAHAT, or on the PATH.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._serve import serve
from ._version import VERSION as __version__

if TYPE_CHECKING:
    from ._fit import Fit, fit
    from ._program import Error, ProgramWarning
    from ._run import Results, run

__all__ = ["Error", "Fit", "ProgramWarning", "Results", "__version__", "fit", "run", "serve"]

_HOMES = {"Fit": "_fit", "fit": "_fit", "Error": "_program", "ProgramWarning": "_program", "Results": "_run",
          "run": "_run"}


def __getattr__(name: str) -> Any:
    """A script that only serves imports none of the rest, whose modules a file such as its own signal.py could hide."""
    if name not in _HOMES:
        raise AttributeError(f"module 'thetahat' has no attribute '{name}'")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
