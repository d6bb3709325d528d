"""Writes reference.txt from mpmath:  python3 make_reference.py > reference.txt

Each line has an expression, its value and the relative error allowed. With `--fits` it prints the
maximum likelihood estimates that fits_test.cpp quotes.
"""
import sys

from mpmath import (diff, digamma, exp, factorial, findroot, gammainc, inf, log, log1p, loggamma,
                    matrix, mp, mpf, ncdf, npdf, nstr, pi, quad)

mp.dps = 80
EXACT, NUMERICAL = "1e-12", "1e-9"


def line(expression, value, error=EXACT):
    print(f"{expression} | {nstr(value, 17)} | {error}")


def normal_mass(a, b):
    return ncdf(-a) - ncdf(-b) if a > 0 else ncdf(b) - ncdf(a)


def poisson(rate, k):
    return exp(-mpf(rate)) * mpf(rate)**k / factorial(k)


def truncated_normals():
    for a, b, x in [(-1, 2, 0.5), (40, inf, 40.015625), (-inf, -300, -300.001953125),
                    (-51, -50, -50.0625), (1, 1 + 2.0**-30, 1 + 2.0**-32)]:
        d = f"truncated(normal(0, 1), {float(a)!r}, {float(b)!r})"
        a, b, mass = mpf(a), mpf(b), normal_mass(mpf(a), mpf(b))
        line(f"log_density({d}, {x!r})", log(npdf(x) / mass), NUMERICAL)
        line(f"log_cdf({d}, {x!r})", log(normal_mass(a, x) / mass), NUMERICAL)
        line(f"log_survival({d}, {x!r})", log(normal_mass(x, b) / mass), NUMERICAL)
        line(f"quantile({d}, {nstr(normal_mass(a, x) / mass, 17)})", mpf(x), "1e-11")
        if b - a > 1e-3:
            mean = (npdf(a) - npdf(b)) / mass
            edge = lambda t: 0 if abs(t) == inf else t * npdf(t)
            line(f"mean({d})", mean, NUMERICAL)
            line(f"var({d})", 1 + (edge(a) - edge(b)) / mass - mean**2, "1e-8")
    line("log_cdf(truncated(normal(0, 1), lower = 0), 20)", log1p(-2 * ncdf(-20)))
    line("cdf(truncated(truncated(normal(0, 1), upper = 2), -1, 3), 1)",
         normal_mass(-1, 1) / normal_mass(-1, 2))
    line("mean(truncated(cauchy(0, 1), lower = 0))", inf)


def truncated_counts():
    for rate, a, b in [(2, 1, 3), (2, 0.5, 3.5), (2, 200, inf), (1000, 0, 3), (1e-12, 1, inf)]:
        d = f"truncated(poisson({rate}), {a}, {float(b)})"
        values = [k for k in range(400) if a <= k <= b]
        mass = sum(poisson(rate, k) for k in values)
        p = {k: poisson(rate, k) / mass for k in values}
        x = values[1]
        line(f"log_density({d}, {x})", log(p[x]), "1e-11")
        line(f"log_survival({d}, {x})", log(sum(p[k] for k in values[2:])), NUMERICAL)
        line(f"mean({d})", sum(k * p[k] for k in values), NUMERICAL)


def intervals():
    for a, b in [(-1, 2), (30, 31), (-31, -30), (-inf, -40), (40, inf), (3, 3 + 2.0**-40)]:
        line(f"log_density(interval_censored(normal(0, 1)), [{float(a)!r}, {float(b)!r}])",
             log(normal_mass(mpf(a), mpf(b))))
    line("log_density(interval_censored(normal(0, 1)), [2, 2])", log(npdf(2)))
    line("log_density(interval_censored(normal(0, 1)), [2, 1])", -inf)
    line("log_density(interval_censored(gamma(3, 1)), [0, 1e-30])",
         log(gammainc(3, 0, mpf(1e-30), regularized=True)))
    line("log_density(interval_censored(poisson(2)), [1, 3])", log(sum(poisson(2, k) for k in (1, 2, 3))))
    line("log_density(interval_censored(mixture(0.5, normal(-20, 1), normal(20, 1))), [-1, 2])",
         log((normal_mass(19, 22) + normal_mass(-21, -18)) / 2))


def mixtures():
    d = "mixture(0.25, normal(-1, 0.5), normal(2, 1.5))"
    density = lambda x: npdf(x, -1, 0.5) / 4 + 3 * npdf(x, 2, 1.5) / 4
    above = lambda x: ncdf(-x, 1, 0.5) / 4 + 3 * ncdf(-x, -2, 1.5) / 4
    for x in (-9, 0, 30):
        line(f"log_density({d}, {x})", log(density(x)))
        line(f"log_cdf({d}, {x})", log1p(-above(x)))
        line(f"log_survival({d}, {x})", log(above(x)))
    line(f"log_density({d}, 1000)", log(density(1000)))
    line(f"quantile({d}, 0.5)", findroot(lambda x: above(x) - 0.5, 1))
    line(f"var({d})", quad(lambda x: (x - 1.25)**2 * density(x), [-inf, -1, 2, inf]))
    line("log_density(mixture(inv_logit(50), normal(0, 1), normal(100, 1)), 100)",
         log(npdf(0) / (1 + exp(50))))
    line("log_density(mixture(0.25, uniform(0, 1), uniform(5, 7)), 3)", -inf)
    line("log_density(mixture(0.25, poisson(0), poisson(3)), 0)", log((1 + 3 * exp(-3)) / 4))
    line("mean(mixture([0.25, 0.25, 0.5], poisson([1, 2, 4])))", mpf(2.75))
    line("var(mixture(0.5, normal(0, 1), pareto(1, 0.5)))", inf)
    line("mean(truncated(mixture(0.25, uniform(0, 1), uniform(5, 7)), upper = 6))", mpf("3.5"), NUMERICAL)
    # The components do not overlap, so the entropy is their own plus that of the choice.
    w = mpf("0.999")
    choice = -w * log(w) - (1 - w) * log(1 - w)
    line("entropy(mixture(0.999, normal(0, 1), normal(1000, 0.001)))",
         choice + log(2 * pi * exp(1)) / 2 + (1 - w) * log(1 - w), NUMERICAL)
    line("mean(truncated(mixture(0.999, poisson(1), poisson(50000)), lower = 1))",
         (w + (1 - w) * 50000) / (1 - w * exp(-1)), NUMERICAL)


def dirichlet(alpha, x):
    return loggamma(sum(alpha)) + sum((a - 1) * log(v) - loggamma(a) for a, v in zip(alpha, x))


def vectors():
    m, s = [1, 2, 3], [[4, 1, -0.5], [1, 3, 0.25], [-0.5, 0.25, 1]]
    n, t = [0, 2, 5], [[2, -1, 0], [-1, 2, 0.5], [0, 0.5, 3]]
    p, q = f"multivariate_normal({m}, {s})", f"multivariate_normal({n}, {t})"
    s, t, d = matrix(s), matrix(t), matrix(n) - matrix(m)
    line(f"log_density({p}, {n})", -((d.T * s**-1 * d)[0] + log(mp.det(2 * pi * s))) / 2)
    line(f"entropy({p})", (3 + log(mp.det(2 * pi * s))) / 2)
    trace = sum((t**-1 * s)[k, k] for k in range(3))
    line(f"kl({p}, {q})", (trace + (d.T * t**-1 * d)[0] - 3 + log(mp.det(t) / mp.det(s))) / 2)
    line(f"var(mixture(0.25, {p}, {q}))[0, 2]", s[0, 2] / 4 + 3 * t[0, 2] / 4 + 3 * d[0] * d[2] / 16)

    x, other = [0.25, 0.25, 0.5], [3, 1, 0.5]
    for alpha in ([2, 3.5, 1.25], [1e-3, 1e-3, 1e-3], [1e10, 1.00001e10, 2e10]):
        d = f"dirichlet({alpha})"
        alpha = [mpf(a) for a in alpha]
        logs = [exp(digamma(a) - digamma(sum(alpha))) for a in alpha]
        line(f"log_density({d}, {x})", dirichlet(alpha, x))
        line(f"entropy({d})", -dirichlet(alpha, logs))
        line(f"kl({d}, dirichlet({other}))", dirichlet(alpha, logs) - dirichlet(other, logs))
        line(f"var({d})[0, 2]", -alpha[0] * alpha[2] / sum(alpha)**2 / (sum(alpha) + 1))
    line("log_density(dirichlet([1, 1, 1]), [0, 0.5, 0.5])", log(2))
    line("log_density(dirichlet([2, 2, 2]), [0.5, 0.5, 0.5])", -inf)

    for counts in ([2, 0, 8], [20000, 0, 30000], [250000100, 249999900, 500000000]):
        line(f"log_density(multinomial({sum(counts)}, {x}), {counts})",
             loggamma(sum(counts) + 1) + sum(k * log(v) - loggamma(k + 1) for k, v in zip(counts, x)))
    line(f"log_density(multinomial(1e9, {x}), [250000000, 250000000, 500000001])", -inf)
    line(f"kl(multinomial(7, {x}), multinomial(7, [0.5, 0.25, 0.25]))", 7 * log(2) / 4)
    line(f"sd(multinomial(16, {x}))[2]", mpf(2))


def show_fit(title, log_likelihood, start):
    size = range(len(start))
    order = lambda *by: [by.count(k) for k in size]
    best = list(findroot([lambda *p, i=i: diff(log_likelihood, p, order(i)) for i in size], start))
    errors = matrix([[-diff(log_likelihood, best, order(i, j)) for j in size] for i in size])**-1
    print(title, nstr(log_likelihood(*best), 12),
          *(f"{nstr(best[i], 10)} ({nstr(errors[i, i]**0.5, 8)})" for i in size))


def fits():
    mp.dps = 40
    rows = [(0, 1), (1, 3), (2, 2), (2, 5), (3, 4), (4, inf), (1.5, 1.5), (6, inf)]
    above = lambda x, k, s: 0 if x == inf else exp(-(x / s)**k) if x > 0 else 1
    row = lambda a, b, k, s: (k / s * (a / s)**(k - 1) * above(a, k, s) if a == b
                              else above(a, k, s) - above(b, k, s))
    show_fit("intervals", lambda k, s: sum(log(row(a, b, k, s)) for a, b in rows), [1.3, 4])
    rows = [(0, 2, 0), (1, 3, 0), (0.5, 1, 0), (2, 5, 1), (3, 4, 0), (1, 6, 1), (0, 2.5, 0)]
    row = lambda entry, t, alive, k, s: (above(t, k, s) / above(entry, k, s)
                                         * (1 if alive else k / s * (t / s)**(k - 1)))
    show_fit("late entry", lambda k, s: sum(log(row(*r, k, s)) for r in rows), [1.2, 3.8])
    days = [162, 267, 271, 185, 111, 61, 27, 8, 3, 1]
    show_fit("notices", lambda w, a, b: sum(n * log(w * poisson(a, k) + (1 - w) * poisson(b, k))
                                            for k, n in enumerate(days)), [0.36, 1.256, 2.663])
    shares = [(.2, .3, .5), (.1, .6, .3), (.3, .3, .4), (.25, .5, .25), (.05, .35, .6)]
    show_fit("shares", lambda *alpha: sum(dirichlet(alpha, x) for x in shares), [2.3, 5.4, 5.4])


if "--fits" in sys.argv:
    fits()
else:
    for part in (truncated_normals, truncated_counts, intervals, mixtures, vectors):
        part()
