"""The examples and links of the manual, and the JSON Schema. The argument is the program.

A `toml` block is an experiment, or the part of one that CONTEXT completes. If its first line is
`# NAME.toml`, later commands of its page find it under that name. In a `console` block, each
`$ thetahat` command must print the lines below it, where `...` stands for any others. An `r` or
`python` block must print its `#>` lines, and an `sh` block must succeed.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path

import jsonschema

PROGRAM = sys.argv.pop(1)
ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCHEMA = jsonschema.Draft7Validator(json.loads((ROOT / "packaging/experiment.schema.json").read_text()))

A_SAMPLE = '[data]\nrows = 30\nsimulate = "x ~ normal(0, 1)"\n'
A_MEAN = '[[method]]\nmodel = "x ~ normal"\n'
DIABETES = '[data]\nfile = "data/diabetes.csv"\n'
# What a page's examples leave out: by the page, and by a word that marks the example.
CONTEXT = {
    ("bayes.md", "school"): '[data]\nfile = "data/eight_schools.csv"\n',
    ("commands.md", "command"): A_SAMPLE,
    ("data.md", "trees.csv"): A_MEAN,
    ("estimators.md", "conc"): '[data]\nfile = "data/puromycin.csv"\n',
    ("inference.md", "median"): A_SAMPLE,
    ("prediction.md", "lasso"): DIABETES + '[predict]\ntarget = "progression"\nfolds = 2\n',
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.S | re.M)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def completed(page, block):
    return block + "".join(rest for (name, word), rest in CONTEXT.items() if name == page.name and word in block)


class Manual(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "configs").symlink_to(ROOT / "configs")
        (self.folder / "data").symlink_to(ROOT / "configs/data")
        (self.folder / "trees.csv").write_text("x\n1\n2\n4\n")
        (self.folder / "trimmed.R").write_text(blocks(ROOT / "docs/commands.md", "r")[0])

    def start(self, *words):
        environment = {"HOME": self.folder, "PATH": "/usr/bin:/bin"}
        return subprocess.run([PROGRAM, *words], cwd=self.folder, env=environment, capture_output=True, text=True)

    def succeed(self, *words):
        done = self.start(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def run_experiment(self, toml, name="example.toml"):
        SCHEMA.validate(tomllib.loads(toml))
        (self.folder / name).write_text(toml)
        self.succeed("run", name, "--allow-commands", "--out", tempfile.mkdtemp(dir=self.folder))

    def check_session(self, session):
        for command, shown in re.findall(r"^\$ (?:thetahat|\./dev) (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
            if command.startswith("submit"):  # tests/end_to_end/batches has a cluster for that
                continue
            pattern = "".join("(?:.*\n)*" if line == "...\n" else re.escape(line) for line in shown.splitlines(True))
            printed = self.succeed(*shlex.split(command))
            self.assertTrue(re.fullmatch(pattern, printed), f"thetahat {command} now prints\n{printed}")

    def test_examples_run_and_print_what_is_shown(self):
        for page in PAGES:
            for block in blocks(page, "toml"):
                with self.subTest(page=page.name, block=block):
                    self.run_experiment(completed(page, block), *re.findall(r"\A# (\w+\.toml)\n", block))
            for session in blocks(page, "console"):
                with self.subTest(page=page.name):
                    self.check_session(session)

    def test_shell_commands_succeed(self):
        for page in PAGES:
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            (folder / "configs").symlink_to(ROOT / "configs")
            for block in blocks(page, "toml"):
                for name in re.findall(r"\A# (\w+\.toml)\n", block):
                    (folder / name).write_text(block.replace("replications = 2000", "replications = 50"))
            # What builds the project itself cannot be run from within its tests.
            for block in (each for each in blocks(page, "sh") if not re.search(r"\./dev|cmake --build build", each)):
                with self.subTest(page=page.name, block=block):
                    script = block.replace("/usr/share/thetahat", shlex.quote(str(ROOT)))
                    path = f"{Path(PROGRAM).parent}:/usr/bin:/bin"
                    done = subprocess.run(["bash", "-ec", script], cwd=folder, env={"HOME": folder, "PATH": path},
                                          capture_output=True, text=True)
                    self.assertEqual(done.returncode, 0, done.stderr)

    def test_r_and_python_print_what_is_shown(self):
        subprocess.run(["R", "CMD", "INSTALL", "-l", self.folder, ROOT / "framework/bindings/r"], check=True,
                       capture_output=True)
        environment = {**os.environ, "THETAHAT": PROGRAM, "R_LIBS": self.folder, "PYTHONDONTWRITEBYTECODE": "1",
                       "PYTHONPATH": ROOT / "framework/bindings/python"}
        for page in (each for each in PAGES if each.name != "commands.md"):
            for language, interpreter in {"r": "Rscript", "python": sys.executable}.items():
                for block in blocks(page, language):
                    with self.subTest(page=page.name, block=block):
                        (self.folder / "snippet").write_text(block)
                        done = subprocess.run([interpreter, "snippet"], cwd=self.folder, env=environment,
                                              capture_output=True, text=True)
                        self.assertEqual(done.returncode, 0, done.stderr)
                        self.assertEqual([line.rstrip() for line in done.stdout.splitlines()],
                                         re.findall(r"^#> (.*)", block, re.M))

    def test_the_python_method_runs(self):
        page = ROOT / "docs/commands.md"
        (self.folder / "mean.py").write_text(blocks(page, "python")[0])
        toml = blocks(page, "toml")[0].replace('"Rscript", "trimmed.R"', '"python3", "mean.py"')
        self.assertIn("mean.py", toml)
        self.run_experiment(completed(page, toml))

    def test_cpp_is_quoted_from_code_that_is_compiled(self):
        files = [*(ROOT / "plugins").rglob("*.cpp"), *(ROOT / "framework/sdk/templates").glob("*.cpp"),
                 *(ROOT / "tests/fixtures").glob("*.cpp")]
        code = "".join("".join(file.read_text().replace("@NAME@", "lomax").split()) for file in files)
        for page in PAGES:
            for block in blocks(page, "cpp"):
                self.assertTrue("".join(block.split()) in code, f"{page.name}:\n{block}")

    def test_the_reference_is_current(self):
        self.assertEqual((ROOT / "docs/reference.md").read_text(), self.succeed("plugin", "list", "--markdown"),
                         "run: build/bin/thetahat plugin list --markdown > docs/reference.md")

    def test_links_and_paths_lead_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
            for path in re.findall(r"`((?:configs|docs|framework|packaging|plugins|tests)/[\w./-]*)`", prose(page)):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue((ROOT / path).exists())

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertTrue(f"(docs/{page.name})" in PAGES[0].read_text(), page.name)

    def test_the_schema_accepts_every_config(self):
        SCHEMA.check_schema(SCHEMA.schema)
        for file in (ROOT / "configs").glob("*.toml"):
            with self.subTest(file=file.name):
                SCHEMA.validate(tomllib.loads(file.read_text()))

    def test_the_schema_and_the_reader_refuse_the_same_mistakes(self):
        on_top = ["seeds = 1", "seed = -1", "level = 95", "replications = 0", "timeout = 'long'",
                  "replications = { measure = 'bias' }", "grid = { n = [] }", "grid = { n = { from = 1 } }"]
        in_data = ["file = 'trees.csv'", "by = 3", "levels = { x = [] }"]
        in_method = ["se = 'HC3'", "interval = { resamples = 5 }", "truth = true", "parameters = 'mu'",
                     "derive = { m = { se = 1 } }", "estimator = { trim = 1 }", "[predict]"]
        for toml in ([f"{line}\n{A_SAMPLE}{A_MEAN}" for line in on_top]
                     + [f"{A_SAMPLE}{line}\n{A_MEAN}" for line in in_data]
                     + [A_SAMPLE + A_MEAN + line for line in in_method] + [A_SAMPLE, A_MEAN]):
            with self.subTest(toml=toml):
                (self.folder / "wrong.toml").write_text(toml)
                self.assertEqual(self.start("check", "wrong.toml").returncode, 2)
                self.assertFalse(SCHEMA.is_valid(tomllib.loads(toml)))


unittest.main()
