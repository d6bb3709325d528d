"""Prints reference.txt: log densities, tails and their derivatives, from mpmath at 160 digits.

    python make_reference.py > reference.txt
"""

import functools

import mpmath
from mpmath import atan, exp, expm1, inf, log, log1p, loggamma, mp, mpf, ncdf, npdf, pi, quad, sqrt

mp.dps = 160
GAUSS = "gauss-legendre"


def log_beta(a, b):
    return loggamma(a) + loggamma(b) - loggamma(a + b)


def from_smaller(lower, upper):
    """The logs of both tails. Only the smaller one need be accurate."""
    return (log(lower), log1p(-lower)) if lower < upper else (log1p(-upper), log(upper))


def integrated_tails(log_density, x, mean, sd):
    """For shapes at which mpmath's hypergeometric series take too long."""
    sign = 1 if x > mean else -1
    peak = log_density(x)
    scaled = quad(lambda z: exp(log_density(x + sign * sd * z) - peak), [0, 1, 4, 12, 30], method=GAUSS)
    tail = scaled * sd * exp(peak)
    return from_smaller(1 - tail, tail) if x > mean else from_smaller(tail, 1 - tail)


def gamma_density(a, b, x):
    return a * log(b) + (a - 1) * log(x) - b * x - loggamma(a)


def gamma_tails(a, b, x):
    if a > 1e4:
        return integrated_tails(lambda t: gamma_density(a, b, t), x, a / b, sqrt(a) / b)
    if b * x > a + 1:
        return from_smaller(1, mpmath.gammainc(a, b * x, inf, regularized=True))
    lower = mpmath.gammainc(a, 0, b * x, regularized=True)
    return from_smaller(lower, 1 - lower)


def beta_density(a, b, x):
    return (a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta(a, b)


def beta_tails(a, b, x):
    if min(a, b) > 1e4:
        sd = sqrt(a * b / (a + b) ** 3)
        return integrated_tails(lambda t: beta_density(a, b, t), x, a / (a + b), sd)
    if x < a / (a + b) or b > 1e4:
        lower = mpmath.betainc(a, b, 0, x, regularized=True)
        return from_smaller(lower, 1 - lower)
    return from_smaller(1, mpmath.betainc(b, a, 0, 1 - x, regularized=True))


def from_log_survival(value):
    return from_smaller(-expm1(value), exp(value))


def binomial_density(n, p, x):
    return x * log(p) + (n - x) * log1p(-p) - log(n + 1) - log_beta(x + 1, n - x + 1)


def from_log_cdf(value):
    return from_log_survival(value)[::-1]


def from_log_odds(t):
    return -log1p(exp(-t)), -log1p(exp(t))


def symmetric_tails(z, beyond):
    """`beyond` is P(Z > |z|)."""
    return from_smaller(beyond, 1) if z < 0 else from_smaller(1, beyond)


def student_density(df, location, scale, x):
    z = (x - location) / scale
    return -log_beta(df / 2, 0.5) - log(scale * sqrt(df)) - (df + 1) / 2 * log1p(z * z / df)


def student_tails(df, location, scale, x):
    z = (x - location) / scale
    if z * z < min(df, 100):
        half = z * exp(student_density(df, 0, 1, 0)) * mpmath.hyp2f1(0.5, (df + 1) / 2, 1.5, -z * z / df)
        return log(0.5 + half), log(0.5 - half)
    return symmetric_tails(z, mpmath.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2)


def reduced(z, shape):
    return log1p(shape * z) / shape if shape else z


def gev_density(location, scale, shape, x):
    y = reduced((x - location) / scale, shape)
    return -log(scale) - (1 + shape) * y - exp(-y)


def skew_normal_tails(location, scale, shape, x):
    """By Owen's T, with enough digits to survive the subtraction."""
    z = (x - location) / scale
    with mp.extradps(40):
        owen = quad(lambda t: exp(-z * z * t * t / 2) / (1 + t * t), [0, shape], method=GAUSS)
        twice_t = owen * npdf(z) * sqrt(2 / pi)
        return from_smaller(ncdf(z) - twice_t, ncdf(-z) + twice_t)


def inverse_gaussian_tails(mean, shape, x):
    c = sqrt(shape / x)
    reflected = exp(2 * shape / mean) * ncdf(-c * (x / mean + 1))
    return from_smaller(ncdf(c * (x / mean - 1)) + reflected, ncdf(c * (1 - x / mean)) - reflected)


def negative_binomial_density(mean, size, x):
    return -log_beta(size, x + 1) - log(size + x) - size * log1p(mean / size) - x * log1p(size / mean)


def negative_binomial_tails(mean, size, x):
    if x > 100:
        return beta_tails(size, x + 1, size / (size + mean))
    lower = sum(exp(negative_binomial_density(mean, size, k)) for k in range(int(x) + 1))
    return from_smaller(lower, 1 - lower)


def beta_binomial_density(a, b, n, x):
    return log_beta(a + x, b + n - x) - log_beta(a, b) - log(n + 1) - log_beta(x + 1, n - x + 1)


def beta_binomial_tails(a, b, n, x):
    mass = lower = exp(beta_binomial_density(a, b, n, 0))
    for k in range(int(x)):
        mass *= (n - k) * (a + k) / ((k + 1) * (b + n - k - 1))
        lower += mass
    return from_smaller(lower, 1 - lower)


# For each family: the distribution, the point's variables, the log density and the log tails (which
# take the variables and then the counts), and points as (variables, counts).
FAMILIES = [
    ("normal(a, b), x", "a b x",
     lambda a, b, x: log(npdf(x, a, b)),
     lambda a, b, x: from_smaller(ncdf(x, a, b), ncdf(a, x, b)),
     [(1, 3, 2.2), (1, 2, -10.9), (1, 2, -11.1), (-2, 0.5, 11), (3, 1, -2e5)]),
    ("exponential(a), x", "a x",
     lambda a, x: log(a) - a * x,
     lambda a, x: from_log_survival(-a * x),
     [(3, 0.4), (3, 90), (0.5, 1e-9), (1e-12, 1e-13)]),
    ("weibull(a, b), x", "a b x",
     lambda a, b, x: log(a / b) + (a - 1) * log(x / b) - (x / b) ** a,
     lambda a, b, x: from_log_survival(-((x / b) ** a)),
     [(2.2, 7, 5), (1, 7, 5), (0.03, 2, 1e-40), (300, 50, 50.25), (9, 2, 1e-20), (3, 2, 11)]),
    ("gamma(a, b), x", "a b x", gamma_density, gamma_tails,
     [(3.3, 2, 0.9), (3.3, 2, 4), (4, 2, 6), (1, 2, 0.3), (0.4, 2, 0.15), (0.4, 2, 0.75),
      (1e-9, 2, 0.3), (1e-9, 2, 3), (0.02, 1e-100, 1e-120), (6, 3, 1e-30), (6, 3, 1e5),
      (150, 2, 70), (499, 2, 247), (501, 2, 249), (501, 2, 252), (501, 2, 130), (501, 2, 370),
      (2000, 2, 400), (2000, 2, 1600), (2.0**40, 2, 2.0**39 + 3e5), (2.0**40, 2, 2.0**39 - 4e6)]),
    ("beta(a, b), x", "a b x", beta_density, beta_tails,
     [(3.5, 2.2, 0.3), (3.5, 2.2, 0.85), (3, 4, 0.3), (1, 3, 0.1), (0.3, 0.6, 0.2),
      (0.3, 0.6, 0.9), (1e-8, 5, 0.01), (5, 1e-8, 0.99), (1e-6, 1e-7, 0.4), (4, 7, 1e-60),
      (4, 7, 1 - 2.0**-40), (2.5, 1e10, 1e-10), (2.5, 1e10, 9e-10), (200, 300, 0.41),
      (501, 700, 0.4), (501, 700, 0.45), (501, 700, 0.1),
      (2.0**33, 3 * 2.0**33, 0.25 + 2.0**-18)]),
    ("poisson(a), {}", "a",
     lambda a, x: x * log(a) - a - loggamma(x + 1),
     lambda a, x: gamma_tails(x + 1, 1, a)[::-1],
     [(2.5, 0), (2.5, 6), (2.5, 300), (1e-30, 2), (900, 3), (140, 127), (140, 128),
      (1e12, 10**12 + 2 * 10**6)]),
    ("binomial({}, a), {}", "a", lambda a, n, x: binomial_density(n, a, x),
     lambda a, n, x: beta_tails(x + 1, n - x, a)[::-1],
     [(0.3, 12, 0), (0.3, 12, 5), (0.3, 127, 60), (0.3, 128, 60), (0.4, 3000, 1230),
      (0.4, 3000, 20), (1e-25, 9, 1), (2e-11, 10**11, 3), (0.25, 2**36, 2**34 + 10**5)]),
    ("geometric(a), {}", "a", lambda a, x: log(a) + x * log1p(-a),
     lambda a, x: from_log_survival((x + 1) * log1p(-a)),
     [(0.3, 0), (0.3, 500), (1e-14, 7), (0.999, 2)]),
    ("negative_binomial(a, b), {}", "a b", negative_binomial_density, negative_binomial_tails,
     [(3.5, 2.2, 0), (3.5, 2.2, 4), (3.5, 2.2, 900), (3.5, 15, 11), (40, 1e-7, 0), (40, 1e-7, 6),
      (1e-20, 3, 2), (3000, 700, 8), (3000, 700, 3100), (1e10, 2.5, 3 * 10**9), (7, 1e3, 5)]),
    ("beta_binomial({}, a, b), {}", "a b", beta_binomial_density, beta_binomial_tails,
     [(2.5, 1.5, 20, 0), (2.5, 1.5, 20, 13), (0.2, 0.4, 20, 19), (1e-3, 3, 20, 0),
      (700, 900, 3000, 4), (700, 900, 3000, 1400), (3e3, 1e3, 12, 7), (2.5, 4, 4000, 1500),
      (2.5, 4, 4001, 1500), (0.3, 0.2, 10**9, 0), (2.5, 4e6, 10**9, 900), (9e4, 8e5, 5000, 600),
      (900, 800, 5000, 3)]),
    ("student_t(a, b, c), x", "a b c x", student_density, student_tails,
     [(3.5, 1, 2, 1), (3.5, 1, 2, 1.99), (3.5, 1, 2, 2.01), (3.5, 1, 2, -9), (3.5, 1, 2, 3e10),
      (3.5, 1, 2, -5e10), (3.5, 1, 2, 1e30), (0.02, 1, 2, 1.1), (0.02, 1, 2, 40), (25, 1, 2, 5),
      (1e3, 1, 2, -4), (400, 1, 2, 300)]),
    ("f(a, b), x", "a b x",
     lambda a, b, x: beta_density(a / 2, b / 2, a * x / (a * x + b)) + log(a * b / (a * x + b) ** 2),
     lambda a, b, x: beta_tails(a / 2, b / 2, a * x / (a * x + b)),
     [(4, 19, 1), (4, 19, 1e-9), (4, 19, 1e6), (0.6, 1.5, 2), (300, 900, 1.2)]),
    ("cauchy(a, b), x", "a b x", lambda *p: student_density(1, *p),
     lambda *p: student_tails(mpf(1), *p),
     [(1, 2, 1), (1, 2, 2.9), (1, 2, -1.1), (1, 2, 1e8), (1, 2, -1e9), (1, 2, 1e30)]),
    ("half_cauchy(a), x", "a x", lambda a, x: log(2 * a / pi / (a * a + x * x)),
     lambda a, x: from_smaller(2 / pi * atan(x / a), 2 / pi * atan(a / x)),
     [(2, 1.5), (2, 2.5), (2, 1e-12), (2, 1e40)]),
    ("half_normal(a), x", "a x", lambda a, x: log(2 * npdf(x, 0, a)),
     lambda a, x: from_smaller(mpmath.erf(x / a / sqrt(2)), 2 * ncdf(-x / a)),
     [(2, 1.9), (2, 2.1), (2, 1e-30), (2, 70)]),
    ("laplace(a, b), x", "a b x", lambda a, b, x: -abs(x - a) / b - log(2 * b),
     lambda a, b, x: symmetric_tails(x - a, exp(-abs(x - a) / b) / 2),
     [(1, 2, 1.7), (1, 2, -300), (1, 2, 4000)]),
    ("logistic(a, b), x", "a b x", lambda a, b, x: sum(from_log_odds((x - a) / b)) - log(b),
     lambda a, b, x: from_log_odds((x - a) / b),
     [(1, 2, 1.7), (1, 2, -300), (1, 2, 4000)]),
    ("loglogistic(a, b), x", "a b x",
     lambda a, b, x: sum(from_log_odds(a * log(x / b))) + log(a / x),
     lambda a, b, x: from_log_odds(a * log(x / b)),
     [(2.5, 3, 4), (2.5, 3, 1e-40), (0.3, 3, 1e60), (200, 3, 3.03)]),
    ("lognormal(a, b), x", "a b x", lambda a, b, x: log(npdf(log(x), a, b) / x),
     lambda a, b, x: from_smaller(ncdf(log(x), a, b), ncdf(a, log(x), b)),
     [(1, 0.6, 2), (1, 2, 1e-20), (-3, 5, 1e50)]),
    ("gumbel(a, b), x", "a b x", lambda a, b, x: gev_density(a, b, 0, x),
     lambda a, b, x: from_log_cdf(-exp((a - x) / b)),
     [(1, 2, 2.5), (1, 2, -9), (1, 2, 40), (1, 2, 42), (1, 2, 3000)]),
    ("gev(a, b, c), x", "a b c x", gev_density,
     lambda a, b, c, x: from_log_cdf(-exp(-reduced((x - a) / b, c))),
     [(1, 2, 0.3, 4), (1, 2, 0.3, -4), (1, 2, 0.3, 1e40), (1, 2, -0.4, 5.9), (1, 2, 0, 4),
      (1, 2, 1e-11, -2), (1, 2, 0.0066, 4), (1, 2, 0.0067, 4), (1, 2, -0.0067, 4)]),
    ("generalized_pareto(a, b), x", "a b x",
     lambda a, b, x: -log(a) - (1 + b) * reduced(x / a, b),
     lambda a, b, x: from_log_survival(-reduced(x / a, b)),
     [(2, 0.3, 5), (2, 0.3, 1e-25), (2, 3, 1e50), (2, -0.4, 4.9), (2, 0, 5), (2, -1e-10, 5)]),
    ("pareto(a, b), x", "a b x", lambda a, b, x: log(b / x) - b * log(x / a),
     lambda a, b, x: from_log_survival(-b * log(x / a)),
     [(2, 3, 2.9), (2, 3, 3.1), (2, 3, 1e60), (1e9, 1e8, 1e9 + 3), (2, 1e-10, 7)]),
    ("skew_normal(a, b, c), x", "a b c x",
     lambda a, b, c, x: log(2 * npdf(x, a, b) * ncdf(c * (x - a) / b)), skew_normal_tails,
     [(1, 2, 0, 2), (1, 2, 0.6, 1), (1, 2, 0.6, -5), (1, 2, 0.6, -6), (1, 2, 0.05, -30),
      (1, 2, 4, 1), (1, 2, 4, 0.1), (1, 2, 4, -0.1), (1, 2, 4, -4), (1, 2, 4, 1.5), (1, 2, -4, -6),
      (1, 2, 30, 1.01)]),
    ("inverse_gamma(a, b), x", "a b x", lambda a, b, x: gamma_density(a, b, 1 / x) - 2 * log(x),
     lambda a, b, x: gamma_tails(a, b, 1 / x)[::-1],
     [(3.3, 2, 0.9), (3.3, 2, 0.002), (3.3, 2, 1e30), (0.01, 2, 50), (800, 2, 0.0026)]),
    ("chi_squared(a), x", "a x", lambda a, x: gamma_density(a / 2, mpf(0.5), x),
     lambda a, x: gamma_tails(a / 2, 0.5, x),
     [(3, 2), (3, 900), (0.1, 1e-30), (5000, 5100)]),
    ("inverse_gaussian(a, b), x", "a b x",
     lambda a, b, x: log(sqrt(b / x**3) * npdf(sqrt(b / x) * (x / a - 1))), inverse_gaussian_tails,
     [(2, 3, 1.2), (2, 3, 2.2), (2, 3, 0.004), (2, 3, 30), (2, 3, 4000), (2, 1e-9, 5),
      (2, 1e-9, 1e10), (2, 1e6, 2.002), (2, 1e6, 1.99)]),
]


def numbers(values):
    return " ".join(repr(float(x)) for x in values)


def row(expression, names, function, point):
    """It differentiates by relative steps, as the variables' sizes are far apart."""
    size = len(names.split())
    point = [mpf(x) for x in point]
    variables, counts = point[:size], point[size:]

    def at(*steps):
        moved = list(variables)
        for index, sign in steps:
            moved[index] += sign * step[index]
        return function(*moved, *counts)

    step = [(abs(x) or 1) * mpf(10) ** -30 for x in variables]
    results = [at()] + [(at((i, 1)) - at((i, -1))) / (2 * step[i]) for i in range(size)]
    results += [
        sum(s * t * at((i, s), (j, t)) for s in (1, -1) for t in (1, -1))
        / (4 * step[i] * step[j])
        for i in range(size) for j in range(i + 1)]
    text = expression.format(*map(int, counts))
    return " | ".join([text, names, numbers(variables), numbers(results)])


print(f"# Made by make_reference.py with mpmath {mpmath.__version__}.")
print("# expression | variables | point | value, gradient, the Hessian's lower triangle by rows")
for arguments, names, density, tails, points in FAMILIES:
    tails = functools.cache(tails)
    for point in points:
        print(row(f"log_density({arguments})", names, density, point))
        print(row(f"log_cdf({arguments})", names, lambda *p: tails(*p)[0], point))
        print(row(f"log_survival({arguments})", names, lambda *p: tails(*p)[1], point))
