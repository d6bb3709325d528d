"""An installed tree, moved elsewhere, as a new user meets it. The argument is the build folder."""
import csv
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1))
KINDS = ("distribution", "estimator", "optimizer")


class Installation(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.home = Path(scratch.name)
        cls.root = cls.home / "a moved tree"
        cls.succeed("cmake", "--install", BUILD, "--prefix", cls.home / "first")
        (cls.home / "first").rename(cls.root)

    @classmethod
    def start(cls, *words):
        environment = {"HOME": cls.home, "PATH": f"{cls.root}/bin:/usr/local/bin:/usr/bin:/bin"}
        return subprocess.run(words, cwd=cls.home, env=environment, capture_output=True, text=True)

    @classmethod
    def succeed(cls, *words):
        done = cls.start(*words)
        assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
        return done.stdout

    def measure(self, results, **wanted):
        with open(self.home / results / "performance.csv") as table:
            (line,) = [line for line in csv.DictReader(table) if wanted.items() <= line.items()]
        return float(line["value"]), float(line["mcse"])

    def test_the_help_names_a_quickstart_that_runs(self):
        command = self.succeed("thetahat", "--help").split("To begin: ")[1].strip()
        self.assertIn("a moved tree", command)
        self.assertIn("coverage", self.succeed("sh", "-c", command + " --set replications=500"))

    def build_scaffolds(self, names):
        """As one project, so that CMake looks for the compilers once."""
        lines = ["cmake_minimum_required(VERSION 3.25)", "project(all C CXX)",
                 "add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)"]
        lines += [f"add_subdirectory({name})" for name in names]
        (self.home / "CMakeLists.txt").write_text("\n".join(lines))
        self.succeed("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None")
        self.succeed("cmake", "--build", "build", "--parallel", "2")

    def test_all_six_scaffolds_build_pass_the_check_and_run(self):
        scaffolds = {f"{kind}_in_{language}": (kind, language) for kind in KINDS for language in ("c", "cpp")}
        for name, (kind, language) in scaffolds.items():
            self.succeed("thetahat", "plugin", "new", kind, name, "--language", language)
        self.build_scaffolds(scaffolds)
        for name in scaffolds:
            self.assertIn(" 0 failed", self.succeed("thetahat", "plugin", "check", f"build/{name}/{name}.so"))
            self.succeed("thetahat", "run", f"{name}/example.toml", "--plugins", f"build/{name}", "--out", name)

        for language in ("c", "cpp"):
            family, estimator, optimizer = (f"{kind}_in_{language}" for kind in KINDS)
            for name, wanted in ((family, {"estimand": "median"}), (estimator, {"method": estimator})):
                coverage, error = self.measure(f"{name}/example", measure="coverage", **wanted)
                self.assertAlmostEqual(coverage, 0.95, delta=4 * error)
            means = [self.measure(f"{optimizer}/example", measure="mean", estimand="shape", method=method)[0]
                     for method in (optimizer, "Newton's")]
            self.assertAlmostEqual(*means, delta=1e-6)

        own_folder = self.home / ".local/share/thetahat/plugins"
        own_folder.mkdir(parents=True)
        (self.home / "build/distribution_in_c/distribution_in_c.so").rename(own_folder / "mine.so")
        self.assertAlmostEqual(float(self.succeed("thetahat", "eval", "mean(distribution_in_c(3, 10))")), 5)

    def test_a_scaffold_is_refused_with_nothing_written(self):
        (self.home / "taken").mkdir()
        (self.home / "taken/example.toml").write_text("mine")
        before = set(self.home.rglob("*"))
        for words, complaint in (
            (["estimator", "taken"], "is here already"),
            (["distribution", "../up"], "cannot name a plugin"),
            (["distribution", "gamma"], "uses the name 'gamma'"),
            (["distribution", "exp"], "uses the name 'exp'"),
            (["optimiser", "fresh"], "did you mean 'optimizer'"),
            (["optimizer", "fresh", "--language", "rust"], "unknown language"),
        ):
            done = self.start("thetahat", "plugin", "new", *words)
            self.assertEqual(done.returncode, 2)
            self.assertIn(complaint, done.stderr)
        self.assertEqual(set(self.home.rglob("*")), before)
        self.assertEqual((self.home / "taken/example.toml").read_text(), "mine")

    def complete(self, *words):
        script = 'source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _thetahat; echo "${COMPREPLY[@]}"'
        file = self.root / "share/bash-completion/completions/thetahat"
        return self.succeed("bash", "-c", script, "bash", file, "thetahat", *words).split()

    def test_completion(self):
        self.assertEqual(self.complete("re"), ["report", "replay", "relay"])
        self.assertEqual(self.complete("run", "--s"), ["--set", "--shard"])
        self.assertEqual(self.complete("plugin", ""), ["list", "show", "new", "check"])
        self.assertEqual(self.complete("plugin", "show", "wei"), ["weibull"])
        self.assertEqual(self.complete("run", "fi"), [])

    def test_the_man_page_has_every_command_and_option(self):
        page = (self.root / "share/man/man1/thetahat.1").read_text().replace("\\-", "-")
        commands = self.complete("")
        self.assertIn("run", commands)
        for command in commands:
            self.assertRegex(page, rf'\n\.BI? "?{command}\b')
            self.assertLessEqual(set(self.complete(command, "--")), set(re.findall(r"--[a-z-]+", page)))


unittest.main()
