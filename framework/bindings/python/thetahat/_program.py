"""Starting the program, passing on what it says, and answering its calls for a method's function."""

import contextlib
import functools
import json
import os
import random
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from ._serve import Estimator, reply_to
from ._version import VERSION

# The program's `relay` marks its lines so: see framework/app/cli/relay.cpp.
_CALL = "\x1ecall "
_NO_USABLE_FIT = 3
_LONGEST_SLEEP = 0.05


class Error(RuntimeError):
    """A mistake in an experiment or its data, in the program's words; or a run that broke."""


class ProgramWarning(UserWarning):
    """What the program warns of, such as rows that it left out, or a fit that failed."""


@functools.lru_cache
def _version_of(program: str) -> str:
    return subprocess.run([program, "--version"], capture_output=True, text=True, errors="replace").stdout.strip()


def find_program() -> str:
    named = os.environ.get("THETAHAT")
    program = shutil.which(named or "thetahat")
    if program is None:
        raise Error(f"THETAHAT is {named!r}, which is not a program; set it to the path of bin/thetahat" if named else
                    "the program thetahat is not on the PATH; install it, or set THETAHAT to the path of bin/thetahat")
    version = _version_of(program)
    if version.rpartition(".")[0] != "thetahat " + VERSION.rpartition(".")[0]:
        raise Error(f"this package is for thetahat {VERSION}, but {program} is {version or 'another program'}; "
                    "install both from one release, or set THETAHAT to the right program")
    return os.path.abspath(program)


@contextlib.contextmanager
def _own_random_numbers() -> Iterator[None]:
    """Each call of a function seeds the generators, which the user gets back as they were."""
    import numpy
    states = random.getstate(), numpy.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        numpy.random.set_state(states[1])


def _answer(call: str, folder: Path, functions: Sequence[Estimator]) -> None:
    import pandas
    method, relay = call.split()
    reply = reply_to((folder / f"{relay}.request").read_bytes(), functions[int(method)], pandas.DataFrame)
    # Opened for reading too, the pipe does not wait for a relay that a timeout has ended.
    with open(os.open(folder / f"{relay}.answer", os.O_RDWR), "wb") as pipe:
        pipe.write(json.dumps(reply, default=str).encode() + b"\n")


def _lines_of(log: Path, process: "subprocess.Popen[bytes]") -> Iterator[str]:
    """As they are written, until the process ends. It sleeps for a tenth of the time since the last."""
    with log.open("rb") as stream:
        line, heard, has_ended = b"", time.monotonic(), False
        while True:
            line += stream.readline()
            if line.endswith(b"\n"):
                yield line.decode(errors="replace")[:-1]
                line, heard = b"", time.monotonic()
            elif has_ended:
                return
            elif not (has_ended := process.poll() is not None):
                time.sleep(min((time.monotonic() - heard) / 10, _LONGEST_SLEEP))


def start(words: Sequence[str], folder: Path, functions: Sequence[Estimator] = ()) -> str:
    """Runs the program with its log in the private `folder`, and returns its standard output."""
    log, output = folder / "log", folder / "output"
    log.write_bytes(b"")
    with log.open("ab") as errors, output.open("wb") as tables:
        process = subprocess.Popen([find_program(), *words], stdin=subprocess.DEVNULL, stdout=tables, stderr=errors)
    failure: list[str] = []
    try:
        with _own_random_numbers() if functions else contextlib.nullcontext():
            for line in _lines_of(log, process):
                before, is_call, call = line.partition(_CALL)
                shown = before.replace(f"{folder}/", "")
                if failure or shown.startswith("error: "):
                    failure.append(shown)
                elif shown.startswith("warning: "):
                    warnings.warn(shown.removeprefix("warning: "), ProgramWarning, stacklevel=4)
                elif before and shown == before:
                    print(shown, file=sys.stderr)
                if is_call:
                    _answer(call, folder, functions)
    finally:
        process.terminate()
        process.wait()
    if process.returncode not in (0, _NO_USABLE_FIT):
        raise Error("\n".join(failure).removeprefix("error: ") or f"thetahat ended with status {process.returncode}")
    if failure:
        warnings.warn("\n".join(failure).removeprefix("error: "), ProgramWarning, stacklevel=4)
    return output.read_text(encoding="utf-8", errors="replace")
