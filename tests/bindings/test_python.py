"""The Python package, installed as a user would. The argument is the program."""
import gc
import importlib
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
import unittest
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

os.environ["THETAHAT"] = sys.argv.pop(1)
ROOT = Path(__file__).resolve().parents[2]
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)


def installed_from_git():
    clone = FOLDER / "clone"
    shutil.copytree(ROOT / "framework/bindings/python", clone / "framework/bindings/python")
    for words in (["init", "-q"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a", "commit", "-qm", "a"]):
        subprocess.run(["git", *words], cwd=clone, check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-qq", "--no-index", "--no-deps", "--no-build-isolation",
                    "--no-cache-dir", "--target", FOLDER / "site",
                    f"git+{clone.as_uri()}#subdirectory=framework/bindings/python"], check=True)
    sys.path.insert(0, str(FOLDER / "site"))
    return importlib.import_module("thetahat")


thetahat = installed_from_git()
LINE = pd.DataFrame({"x": [1.0, 2, 3, 4, 5, 6], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9]})
STUDY = {"replications": 20, "constants": {"mu": 0, "sd": 1}, "data": {"rows": 5, "simulate": "x ~ normal(mu, sd)"}}
MEAN = {"name": "mean", "estimator": "statistic", "derive": {"mu": "mean(x)"}}


class Package(unittest.TestCase):
    def setUp(self):
        self.temporary = Path(tempfile.mkdtemp(prefix="a '$(b) ", dir=FOLDER))
        self.enterContext(mock.patch.object(tempfile, "tempdir", str(self.temporary)))
        os.chdir(tempfile.mkdtemp(dir=FOLDER))

    def test_a_line_is_that_of_numpy(self):
        frame = LINE.copy()
        fit = thetahat.fit("y ~ normal(a + b*x, s)", frame, parameters=["a", "b", "s"], estimator="least_squares")
        frame["y"] = 0
        (slope, intercept), covariance = np.polyfit(LINE.x, LINE.y, 1, cov=True)
        np.testing.assert_allclose(fit.estimates.estimate[:2], [intercept, slope], rtol=1e-10)
        np.testing.assert_allclose(fit.covariance.loc[["b", "a"], ["b", "a"]], covariance, rtol=1e-9)
        np.testing.assert_allclose(fit.predict(pd.DataFrame({"x": [10]})).estimate, intercept + 10 * slope)
        self.assertEqual((fit.status, fit.draws), ("ok", None))
        self.assertIn("lower 95%", fit.summary())
        self.assertNotIn("<script", fit._repr_html_())

    def test_numbers_keep_every_bit(self):
        values = np.random.default_rng(1).normal(size=300) * 10.0 ** np.arange(-150, 150)
        found = thetahat.run({"data": {"columns": pd.DataFrame({"x": values, "g": range(300)}), "by": "g"},
                              "method": {"estimator": "statistic", "derive": {"m": "max(x)"}}})
        self.assertEqual(list(found.estimates.estimate), list(values))

    def test_names_and_levels_stay_text(self):
        levels = ["z", "NA", "", " 01", "=1+1", '"]\n[x', "$(touch a)", "Total", "é"]
        frame = pd.DataFrame({'a "b" = ; $c': np.arange(9.0), "g": pd.Categorical(levels, [*levels, "unused"])})
        fit = thetahat.fit('`a "b" = ; $c` ~ normal(m[g], 1)', frame, parameters=["m"])
        self.assertEqual(list(fit.estimates.estimand), [f"m[{level}]" for level in levels])
        np.testing.assert_allclose(fit.estimates.estimate, range(9), atol=1e-9)
        by = thetahat.run({"data": {"file": pd.DataFrame({"x": [1, 2, 3], "g": ["=a", "1", "01"]}), "by": "g"},
                           "method": [{"estimator": "statistic", "derive": {"m": "mean(x)"}}]})
        self.assertEqual(dict(zip(by.estimates.g, by.estimates.estimate)), {"=a": 1, "1": 2, "01": 3})

    def test_each_kind_of_column_keeps_its_missing_values(self):
        frame = pd.DataFrame({"n": pd.array([1, None, 3], "Int64"), "b": [True, None, False], "t": ["a", None, "b"],
                              "d": pd.to_datetime(["1970-01-02", None, "1970-01-04"])})
        for code, expected in {"n": 2, "b": 0.5, "t == 'a'": 0.5, "date(d)": 2}.items():
            with self.subTest(code), self.assertWarnsRegex(thetahat.ProgramWarning, "1 of"):
                fit = thetahat.fit(None, frame, estimator="statistic", derive={"m": f"mean({code})"})
                self.assertEqual(fit.estimates.estimate[0], expected)

    def test_a_mistake_raises_the_message_and_a_failed_fit_warns(self):
        with self.assertRaisesRegex(thetahat.Error, "did you mean 'normal'"):
            thetahat.fit("y ~ nromal", LINE)
        with self.assertRaisesRegex(thetahat.Error, "twice"):
            thetahat.fit("y ~ normal", pd.concat([LINE, LINE], axis=1))
        self.assertEqual(list(self.temporary.iterdir()), [])
        with self.assertWarns(thetahat.ProgramWarning):
            fit = thetahat.fit("z ~ bernoulli(inv_logit(a + b*x))", LINE.assign(z=LINE.x > 3), parameters=["a", "b"])
        self.assertEqual(fit.status, "no_maximum")

    def test_files_are_private_and_go_with_the_results(self):
        fit = thetahat.fit("y ~ normal", LINE)
        (folder,) = self.temporary.iterdir()
        self.assertEqual(stat.S_IMODE(folder.stat().st_mode), 0o700)
        self.assertEqual([file.name for file in folder.iterdir()], ["results"])
        del fit
        gc.collect()
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_file_takes_changes_and_keeps_results(self):
        Path("s.toml").write_text('replications = 9\nconstants = { mu = 0, sd = 1 }\n[data]\nrows = 5\n'
                                  'simulate = "x ~ normal(mu, sd)"\n[[method]]\nestimator = "statistic"\n'
                                  'derive = { mu = "mean(x)" }\n')
        study = thetahat.run("s.toml", replications=30, constants={"mu": 0.1}, out="kept", jobs=1)
        self.assertEqual((len(study.estimates), set(study.estimates.truth)), (30, {0.1}))
        self.assertEqual(study.report, Path("kept/s/report.html").absolute())

    def test_a_function_sees_the_data_of_the_other_methods(self):
        def mine(data):
            if data.x[0] > 1:
                raise ValueError("too high")
            return {"mu": data.x.mean() + 0 * np.random.rand()}

        np.random.seed(1)
        with warnings.catch_warnings(action="ignore"):
            study = thetahat.run({**STUDY, "method": [MEAN, {"name": "mine", "estimator": mine, "estimands": ["mu"]}]},
                                 jobs=2)
        self.assertEqual(np.random.rand(), np.random.RandomState(1).rand())
        both = study.estimates.pivot(index="replication", columns="method", values="estimate").dropna()
        np.testing.assert_allclose(both["mine"], both["mean"])
        self.assertEqual(list(study.failures.message), ["ValueError: too high"])
        self.assertEqual(len(both) + study.failures["count"][0], 20)

    def test_an_interrupt_stops_the_run(self):
        def interrupting(data):
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(60)

        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous)
        with self.assertRaises(KeyboardInterrupt):
            thetahat.run({**STUDY, "method": [{"estimator": interrupting, "estimands": ["mu"]}]})
        self.assertRaises(ChildProcessError, os.wait)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_missing_or_other_program_is_explained(self):
        Path("old").write_text("#!/bin/sh\necho thetahat 0.1.0\n")
        Path("old").chmod(0o700)
        for program, message in {"./absent": "not a program", "./old": "is thetahat 0.1.0; install both"}.items():
            with mock.patch.dict(os.environ, THETAHAT=program), self.assertRaisesRegex(thetahat.Error, message):
                thetahat.fit("y ~ normal", LINE)


unittest.main()
