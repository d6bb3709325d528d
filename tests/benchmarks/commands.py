#!/usr/bin/env python3
"""Times whole commands, for docs/performance.md. Each figure is the best of five fresh runs."""

import csv
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/bin/thetahat"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(experiment: Path, *settings: str, jobs: int = 1, vectors: str = "avx512") -> Cost:
    command = [PROGRAM, "run", experiment, "--out", "results", "--fresh", "--quiet", f"--jobs={jobs}"]
    costs = []
    for _ in range(5):
        start = time.monotonic()
        process = subprocess.Popen([*command, *(f"--set={s}" for s in settings)],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                   env={**os.environ, "THETAHAT_SIMD": vectors})
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{experiment} failed")
        costs.append(Cost(time.monotonic() - start, usage.ru_maxrss / 1000))
    return min(costs)


def write(name: str, text: str) -> Path:
    path = Path(f"{name}.toml")
    path.write_text(text)
    return path


def study(name: str, rows: int, truths: str, simulate: str, model: str, parameters: str) -> Path:
    return write(name, f"""constants = {{ {truths} }}
data = {{ rows = {rows}, simulate = "{simulate}" }}
method = [{{ model = "{model}", parameters = {parameters}, interval = "wald" }}]""")


def regression(name: str, family: str, more: str = "") -> Path:
    outcome = "y ~ " + family.replace("ETA", "linear(b, x)")
    truths = "b = [-0.5, 0.5, -0.5, 0.25, 0, 1], k = 4, s = 1"
    return study(name, 500, truths, f"x[5] ~ normal(0, 1); {outcome}", outcome, str(["b", *more]))


def logistic_file(name: str, rows: int, width: int, more: str = "") -> Path:
    generator = random.Random(1)
    names = [f"x{j}" for j in range(width)]
    with open(f"{name}.csv", "w") as file:
        print("y", *names, sep=",", file=file)
        for _ in range(rows):
            x = [generator.gauss(0, 1) for _ in names]
            y = int(generator.random() * (1 + math.exp(0.5 - x[0] + x[1] / 2)) < 1)
            file.write(f"{y}," + ",".join(f"{value:.6f}" for value in x) + "\n")
    return write(name, f"""data.file = "{name}.csv"
[[method]]
model = "y ~ bernoulli(inv_logit(linear(b, {', '.join(names)})))"
parameters = ["b"]
{more}""")


def time_studies() -> None:
    normal = study("normal", 100, "m = 1, s = 2", "x ~ normal(m, s)", "x ~ normal(m, s)", "['m', 's']")
    logistic = regression("logistic", "bernoulli(inv_logit(ETA))")
    counts = {
        normal: 1_000_000,
        study("gamma", 100, "k = 2, r = 1", "x ~ gamma(k, r)", "x ~ gamma(k, r)", "['k', 'r']"): 400_000,
        study("weibull", 200, "k = 1.5, s = 2", "life ~ weibull(k, s); t = min(life, 3); alive = life >= 3",
              "t ~ censored(weibull(k, s), right = alive)", "['k', 's']"): 150_000,
        logistic: 30_000,
        regression("poisson", "poisson(exp(ETA))"): 15_000,
        regression("gamma_regression", "gamma(k, k/exp(ETA))", "k"): 15_000,
        regression("student_t", "student_t(k, ETA, s)", "ks"): 10_000,
        regression("cloglog", "bernoulli(1 - exp(-exp(ETA)))"): 15_000,
    }
    for place, (experiment, count) in enumerate(counts.items()):
        seconds = cost(experiment, f"replications={count}").seconds
        print(f"{experiment.stem}: {count / seconds:.3g} a second")
        if place < 4:
            narrow = cost(experiment, f"replications={count}", vectors="avx2").seconds
            print(f"  under AVX2: {narrow / seconds:.2f} times the time")
    one, two = (cost(logistic, "replications=200000", jobs=jobs).seconds for jobs in (1, 2))
    print(f"a study on two jobs: {one / two:.2f} times as fast")

    def growth(small: list[str], large: list[str], experiment: Path = normal) -> str:
        return f"{cost(experiment, *large).seconds / cost(experiment, *small).seconds:.1f} times the time"

    print("ten times the replications:", growth(["replications=1e5"], ["replications=1e6"]))
    print("ten times the rows:", growth(*(["replications=2000", f"data.rows={n}"] for n in (10**4, 10**5))))
    grid = write("grid", normal.read_text().replace("m = 1, ", "") + "\n[grid]\nm = [1]")
    print("ten times the scenarios:",
          growth(*(["replications=100", f"grid.m={{from=0,to=1,count={n}}}"] for n in (50, 500)), grid))


def time_fits() -> None:
    print(f"a small fit: {1000 * cost(ROOT / 'configs/diabetes.toml').seconds:.0f} ms")
    fits = [logistic_file("million_rows", 10**6, 10),
            logistic_file("bootstrap", 500, 5, 'interval = { name = "percentile", resamples = 10000 }'),
            *(logistic_file(f"nuts_{rows}", rows, 5, 'prior = "b ~ normal(0, 2.5)"\nestimator = "nuts"')
              for rows in (500, 20_000))]
    for experiment in fits:
        one, two = (cost(experiment, jobs=jobs) for jobs in (1, 2))
        print(f"{experiment.stem}: {one.seconds:.3f} s and {one.megabytes:.0f} MB;"
              f" on two jobs {two.seconds:.3f} s and {two.megabytes:.0f} MB")
    schools = ROOT / "configs/eight_schools.toml"
    seconds = cost(schools).seconds
    with open("results/eight_schools/fits.csv") as file:
        least = float(next(csv.DictReader(file))["min_ess"])
    print(f"eight schools: {least:.0f} effective draws in {seconds:.3f} s")


def time_predictors() -> None:
    for name, estimator in {"kde": "'kde'", "knn": "{ name = 'knn', columns = ['a', 'b', 'c'] }"}.items():
        experiment = write(name, f"""replications = 1
data = {{ rows = 100000, simulate = "a ~ normal(0, 1); b ~ normal(0, 1); c ~ normal(0, 1); y ~ normal(a, 1)" }}
method = [{{ estimator = {estimator} }}]
predict = {{ target = "y", rows = 100000, losses = ["{'log' if name == 'kde' else 'squared'}"] }}""")
        print(f"{name}: {cost(experiment).seconds:.2f} s")


def time_large_jobs() -> None:
    def job(name: str, rows: int, simulate: str, method: str, top: str = "") -> Path:
        return write(name, f'{top}\n[data]\nrows = {rows}\nsimulate = "{simulate}"\n[[method]]\n{method}')

    groups = "g = floor(row/40); x ~ normal(0, 1); y ~ poisson(exp(1 + x/3))"
    for experiment in [
        job("poisson_1500_levels", 60_000, groups,
            "model = 'y ~ poisson(exp(linear(b, factor(g), x)))'\nparameters = ['b']"),
        job("least_squares_1500_levels", 60_000, groups,
            "model = 'y ~ normal(linear(b, factor(g), x), s)'\nparameters = ['b', 's']\nestimator = 'least_squares'"),
        job("reml_500_levels", 20_000, groups + "; h = row - 30*floor(row/30)",
            "model = 'u[h] ~ normal(0, t); y ~ normal(linear(b, factor(g), x) + u[h], s)'\n"
            "parameters = ['b', 's', 't']\nestimator = 'reml'"),
        job("cox_500_levels", 20_000, groups + "; t ~ exponential(exp(x/3)); died ~ bernoulli(0.5)",
            "parameters = ['b']\nestimator = { name = 'cox', time = 't', event = 'died', "
            "predictor = 'linear(b, x, factor(g), intercept = false)' }"),
        job("normal_40_dimensions", 1000, "x[40] ~ normal(0, 1)", "model = 'x ~ multivariate_normal'"),
        job("mixture_20", 2000, "x ~ normal(5*floor(row/100), 1)",
            "model = 'x ~ mixture(w, normal(m, s))'\nparameters = ['w', 'm[20]', 's[20]']"),
        job("array_20000", 10, "x[20000] ~ normal(mu, 1)", "estimator = 'statistic'\nderive.mu = 'mean(mean(x))'",
            "replications = 2\nconstants.mu = 0"),
        job("scenarios_500", 30, "x ~ gamma(shape, rate)", "model = 'x ~ gamma'",
            "replications = 5\nconstants.rate = 1\ngrid.shape = { from = 1, to = 5, count = 500 }"),
    ]:
        print(f"{experiment.stem}: {cost(experiment).seconds:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        time_studies()
        time_fits()
        time_predictors()
        time_large_jobs()
