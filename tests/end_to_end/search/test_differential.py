"""Fits random problems without starts, and compares each with a far longer search in NumPy.

usage: test_differential.py PROGRAM [PROBLEMS_OF_EACH_KIND [SEED]]

It fails if over 1% of the fits are usable and yet below the best optimum, or if over 5% are not usable.
The longer searches know each problem's form and true scale. The program gets the data in other units.
"""
import csv
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SHORTFALL = 1e-3  # in log likelihood
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def peak(x, centre, width):
    return np.exp(-((x - centre) / width) ** 2 / 2)


class Curve:
    """y = columns(x, *nonlinear) @ linear + noise, for x from 0 to 10.

    `truths` and `box` have a range for each nonlinear parameter: to draw it from, and to search.
    """

    def __init__(self, mean, parameters, columns, truths, box, has_origin=False):
        self.model = f"y ~ normal({mean}, s)"
        self.parameters = parameters.split() + ["s"]
        self.columns, self.truths, self.box = columns, np.array(truths), np.array(box)
        self.has_origin = has_origin

    def design(self, x, points):
        columns = np.broadcast_arrays(*self.columns(x, *points.T[:, :, None]))
        return np.nan_to_num(np.stack(columns, axis=-1), nan=0, posinf=0, neginf=0)

    def draw(self, random):
        x = np.sort(random.uniform(0.05, 10, random.integers(25, 70)))
        design = self.design(x, random.uniform(*self.truths.T)[None])[0]
        signs = random.choice([-1, 1], design.shape[1])
        mean = design @ (signs * random.uniform(0.5, 1.5, design.shape[1]) / np.abs(design).max(axis=0))
        return x, mean + random.normal(0, mean.std() * random.uniform(0.03, 0.3), len(x))

    def squares(self, x, y, points):
        design = self.design(x, points)
        design = design / (np.abs(design).max(axis=1, keepdims=True) + 1e-300)
        gram = design.transpose(0, 2, 1) @ design + 1e-12 * np.eye(design.shape[2])
        fitted = design @ np.linalg.solve(gram, (y @ design)[..., None])
        return ((y - fitted[..., 0]) ** 2).sum(axis=1)

    def best(self, x, y, random):
        """The 12 best of 4,000 points, each refined by ever shorter random steps."""
        points = random.uniform(*self.box.T, (4000, len(self.box)))
        points = points[np.argsort(self.squares(x, y, points))[:12]]
        for round in range(40):
            steps = random.normal(size=(12, 12, len(self.box))) * np.ptp(self.box, axis=1) * 0.04 * 0.82 ** round
            steps[:, 0] = 0
            trials = np.clip(points[:, None] + steps, *self.box.T)
            squares = self.squares(x, y, trials.reshape(144, -1)).reshape(12, 12)
            points = trials[np.arange(12), squares.argmin(axis=1)]
        return -len(x) * (np.log(squares.min() / len(x)) / 2 + 0.5 + LOG_ROOT_TWO_PI)


class RobustLine:
    """A line under Student's t, with a group of rows that lie far out and on another line."""

    has_origin = True
    parameters = ["a", "b", "s"]

    def __init__(self, df):
        self.df = df
        self.model = f"y ~ student_t({df}, a + b*x, s)"

    def draw(self, random):
        n = random.choice([15, 30, 60, 200])
        x = random.normal(size=n)
        y = 1 + 2 * x + 0.5 * random.standard_t(5, n)
        stray = round(n * random.uniform(0.05, 0.3))
        x[:stray] = random.normal(random.uniform(2, 8), 0.3, stray)
        y[:stray] = random.normal(random.uniform(-8, 3), 0.5, stray)
        order = random.permutation(n)
        return x[order], y[order]

    def best(self, x, y, random):
        """The EM algorithm, from the lines through 200 pairs of rows."""
        i = random.integers(len(x), size=200)
        j = (i + random.integers(1, len(x), size=200)) % len(x)
        slope = ((y[i] - y[j]) / (x[i] - x[j]))[:, None]
        residuals = y - y[i][:, None] - slope * (x - x[i][:, None])
        variance = np.median(residuals ** 2, axis=1, keepdims=True)
        for _ in range(120):
            weights = (self.df + 1) / (self.df + residuals ** 2 / variance)
            share = weights / weights.sum(axis=1, keepdims=True)
            dx, dy = x - (share @ x)[:, None], y - (share @ y)[:, None]
            residuals = dy - dx * ((share * dx * dy).sum(axis=1) / (share * dx * dx).sum(axis=1))[:, None]
            variance = (share * residuals ** 2).sum(axis=1, keepdims=True)
        constant = math.lgamma((self.df + 1) / 2) - math.lgamma(self.df / 2) - math.log(self.df * math.pi) / 2
        rows = constant - np.log(variance) / 2 - (self.df + 1) / 2 * np.log1p(residuals ** 2 / variance / self.df)
        return rows.sum(axis=1).max()


def log_normal_cdf(z):
    near = np.log(np.frompyfunc(math.erfc, 1, 1)(-np.maximum(z, -30) / math.sqrt(2)).astype(float) / 2)
    far = np.minimum(z, -30)
    return np.where(z > -30, near, -far ** 2 / 2 - np.log(-far) - LOG_ROOT_TWO_PI + np.log1p(-1 / far ** 2))


class Skewed:
    """A skew normal, alone or around a line whose covariate is skewed too."""

    has_origin = True

    def __init__(self, has_line):
        self.has_line = has_line
        self.model = f"y ~ skew_normal(a{' + b*x' if has_line else ''}, s, k)"
        self.parameters = ["a", "b", "s", "k"] if has_line else ["a", "s", "k"]

    def draw(self, random):
        n = random.choice([12, 25, 60])
        x = random.exponential(size=n)
        angle = math.atan(random.uniform(-6, 6))
        errors = math.sin(angle) * np.abs(random.normal(size=n)) + math.cos(angle) * random.normal(size=n)
        return x, errors + (3 * x if self.has_line else 0)

    def best(self, x, y, _):
        """A profile over the shape. Given that, the likelihood is concave in 1/s and the coefficients over s."""
        design = np.stack([y, -np.ones(len(y))] + ([-x] if self.has_line else []), axis=1)
        best = -math.inf
        for sign in (1, -1):
            point = np.append(1, np.linalg.lstsq(-design[:, 1:], y, rcond=None)[0])
            for shape in sign * np.geomspace(0.05, 1e5, 45):
                point, value = self.climb(design, shape, point)
                best = max(best, value)
        return best

    @staticmethod
    def climb(design, shape, point):
        def value_at(at):
            z = design @ at
            return (math.log(2 * max(at[0], 1e-300)) - z ** 2 / 2 - LOG_ROOT_TWO_PI + log_normal_cdf(shape * z)).sum()

        first = np.eye(len(point))[0] * math.sqrt(len(design)) / point[0]
        value = value_at(point)
        for _ in range(30):
            z = design @ point
            ratio = np.exp(np.minimum(-(shape * z) ** 2 / 2 - LOG_ROOT_TWO_PI - log_normal_cdf(shape * z), 50))
            gradient = design.T @ (shape * ratio - z) + np.eye(len(point))[0] * len(design) / point[0]
            curvature = 1 + shape ** 2 * np.clip(ratio * (ratio + shape * z), 0, 1)
            step = np.linalg.solve(design.T * curvature @ design + np.outer(first, first), gradient)
            if step @ gradient < 1e-6:
                break
            while value_at(point + step) < value and np.abs(step).max() > 1e-14:
                step /= 2
            point = point + step
            value = value_at(point)
        return point, value


KINDS = {
    "logistic": Curve("a/(1 + exp((m - x)/c))", "a m c", lambda x, m, c: [1 / (1 + np.exp((m - x) / c))],
                      [(3, 7), (0.4, 1.5)], [(-5, 15), (-4, 4)], True),
    "gompertz": Curve("a*exp(-b*exp(-c*x))", "a b c", lambda x, b, c: [np.exp(-b * np.exp(-c * x))],
                      [(2, 12), (0.4, 1.2)], [(0.1, 40), (-0.2, 3)]),
    "hill": Curve("a + b*x^h/(k^h + x^h)", "a b h k", lambda x, h, k: [1.0, x ** h / (k ** h + x ** h)],
                  [(1.5, 5), (2, 6)], [(0.2, 12), (0.1, 20)]),
    "saturation": Curve("a*x/(k + x)", "a k", lambda x, k: [x / (k + x)], [(0.3, 4)], [(0.01, 50)]),
    "decay": Curve("a + b*exp(-exp(k)*x)", "a b k", lambda x, k: [1.0, np.exp(-np.exp(k) * x)],
                   [(-1.2, 0.7)], [(-4, 3)]),
    "ricker": Curve("a*x*exp(-k*x)", "a k", lambda x, k: [x * np.exp(-k * x)], [(0.2, 1.5)], [(-1, 5)]),
    "power": Curve("a + b*x^k", "a b k", lambda x, k: [1.0, x ** k], [(1.5, 3)], [(-3, 8)]),
    "peak": Curve("a + b*exp(-(x - m)^2/(2*w^2))", "a b m w", lambda x, m, w: [1.0, peak(x, m, w)],
                  [(1, 9), (0.25, 1)], [(0, 10), (0.05, 3)], True),
    "two_peaks": Curve("a*exp(-((x - m)/v)^2/2) + b*exp(-((x - n)/w)^2/2)", "a m v b n w",
                       lambda x, m, v, n, w: [peak(x, m, v), peak(x, n, w)],
                       [(1.5, 4), (0.4, 0.9), (6, 8.5), (0.4, 0.9)], [(0, 5), (0.1, 2), (5, 10), (0.1, 2)], True),
    "lorentz": Curve("a + b/((x - m)^2 + w^2)", "a b m w", lambda x, m, w: [1.0, 1 / ((x - m) ** 2 + w ** 2)],
                     [(1, 9), (0.3, 1)], [(0, 10), (0.05, 3)], True),
    "wave": Curve("a + b*sin(2*pi*x/p + f)", "a b p f", lambda x, w, f: [1.0, np.sin(w * x + f)],
                  [(1, 6), (-3, 3)], [(0.2, 10), (-3.2, 3.2)]),
    "damped": Curve("a*exp(-k*x)*cos(w*x + f)", "a k w f", lambda x, k, w, f: [np.exp(-k * x) * np.cos(w * x + f)],
                    [(0.1, 0.3), (1, 4), (-3, 3)], [(-0.2, 1), (0.2, 7), (-3.2, 3.2)]),
    "broken": Curve("a + b*x + c*max(x - k, 0)", "a b c k", lambda x, k: [1.0, x, np.maximum(x - k, 0)],
                    [(2, 8)], [(0, 10)], True),
    "step": Curve("a + b*x + c*(x > k)", "a b c k", lambda x, k: [1.0, x, 1.0 * (x > k)], [(2, 8)], [(0, 10)], True),
    "two_steps": Curve("a + b*(x > j) + c*(x > k)", "a b c j k", lambda x, j, k: [1.0, 1.0 * (x > j), 1.0 * (x > k)],
                       [(2, 4), (6, 8)], [(0, 10), (0, 10)], True),
    "cauchy_line": RobustLine(1),
    "t2_line": RobustLine(2),
    "t4_line": RobustLine(4),
    "skewed_sample": Skewed(False),
    "skewed_line": Skewed(True),
}


def compare(program, kind, count, random, folder):
    """The numbers of the problems whose fits fall short, and of those without a usable fit."""
    lines, bests = ["problem,x,y"], []
    for problem in range(count):
        x, y = kind.draw(random)
        x_unit, y_unit = 10 ** random.uniform(-3, 3, 2)
        origin = random.choice([0, 2000]) if kind.has_origin else 0
        bests.append(kind.best(x, y, random) - len(y) * math.log(y_unit))
        lines += [f"{problem},{float(u)!r},{float(v)!r}" for u, v in zip((x + origin) * x_unit, y * y_unit)]
    (folder / "data.csv").write_text("\n".join(lines) + "\n")
    (folder / "fit.toml").write_text(
        f"[data]\nfile = 'data.csv'\nby = 'problem'\nsummary_rows = 'keep'\n"
        f"[[method]]\nmodel = '{kind.model}'\nparameters = {kind.parameters}\n")
    run = subprocess.run([program, "run", folder / "fit.toml", "--out", folder], capture_output=True, text=True)
    assert run.returncode in (0, 3), run.stderr
    with open(folder / "fit" / "fits.csv", newline="") as table:
        fits = {int(fit["problem"]): fit for fit in csv.DictReader(table)}
    failed = [k for k in range(count) if fits[k]["status"] not in ("ok", "boundary")]
    short = [k for k in range(count) if k not in failed and float(fits[k]["log_likelihood"]) < bests[k] - SHORTFALL]
    return short, failed


def main(program, count=3, seed=1):
    totals = np.zeros(2)
    with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
        for index, (name, kind) in enumerate(KINDS.items()):
            folder = Path(scratch, name)
            folder.mkdir()
            short, failed = compare(program, kind, count, np.random.default_rng([seed, index]), folder)
            print(f"{name}: below the best {short}; not usable {failed}", flush=True)
            totals += len(short), len(failed)
    problems = count * len(KINDS)
    print(f"of {problems} fits, {totals[0]:.0f} are below the best optimum and {totals[1]:.0f} are not usable")
    return int(totals[0] > 0.01 * problems or totals[1] > 0.05 * problems)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
