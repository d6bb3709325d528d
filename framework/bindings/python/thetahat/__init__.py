"""Fit statistical models to data frames, and test methods by simulation.

    fit = thetahat.fit("y ~ normal(linear(b, x), s)", data=frame, parameters=["b", "s"])
    fit.estimates

    study = thetahat.run("study.toml", replications=500)
    study.performance

The program thetahat does the work. It is found from the variable THETAHAT, or on the PATH.
"""

from ._fit import Fit, fit
from ._program import Error, ProgramWarning
from ._run import Results, run
from ._serve import serve
from ._version import VERSION as __version__

__all__ = ["Error", "Fit", "ProgramWarning", "Results", "__version__", "fit", "run", "serve"]
