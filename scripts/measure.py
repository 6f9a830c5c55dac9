"""Runs one checker on one Lustre file, and measures it."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

# A checker is left to stop by its own time limit, since Kind 2's workers outlive a killed parent.
GRACE_SECONDS = 20
CHECK_SECONDS = 600
KIND2_STATUS = {0: "valid", 40: "falsified"}


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    options: tuple[str, ...]


@dataclass
class Run:
    status: int
    output: str
    seconds: float
    megabytes: float


@dataclass
class Result:
    verdict: str
    seconds: float
    megabytes: float
    check_seconds: float | None = None

    @property
    def decided(self) -> bool:
        return self.verdict in ("valid", "falsified", "vacuous")


def end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def run(command: list[str], limit: float, folder: str | None = None) -> Run:
    """The memory is that of the largest process, and never less than this script's own."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, cwd=folder, start_new_session=True)
        watchdog = threading.Timer(limit, end_group, [child.pid])
        watchdog.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        finally:
            watchdog.cancel()
            end_group(child.pid)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(child.returncode, output.read().decode(errors="replace"), seconds, usage.ru_maxrss / 1024)


def version(command: list[str]) -> str:
    printed = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout
    return printed.partition("\n")[0]


def floor() -> Run:
    """A run of Rocq that only imports ZArith, QArith and Lia."""
    coqc, rocq = (os.path.join(os.environ.get("COQBIN", ""), name) for name in ("coqc", "rocq"))
    command = [coqc] if shutil.which(coqc) else [rocq, "compile"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Floor.v").write_text("Require Import ZArith QArith Lia.\n")
        done = run([*command, "Floor.v"], CHECK_SECONDS, folder)
    if done.status != 0:
        raise SystemExit("error: coqc cannot import ZArith, QArith and Lia")
    return done


def lusproof(binary: str, options: list[str], case: Case, timeout: int) -> Result:
    command = [binary, "prove", str(case.path), "--json", "--timeout", str(timeout), *case.options, *options]
    done = run(command, timeout + (GRACE_SECONDS if "--no-check" in options else CHECK_SECONDS))
    if not done.output:
        return Result("error", done.seconds, done.megabytes)
    answer = json.loads(done.output)
    is_open = any(entry["verdict"] == "unknown" for entry in answer["properties"])
    verdict = "unknown" if is_open and answer["verdict"] != "error" else answer["verdict"]
    return Result(verdict, done.seconds, done.megabytes, answer.get("check_seconds"))


def kind2(case: Case, timeout: int) -> Result:
    done = run(["kind2", "--color", "false", "--timeout", str(timeout), str(case.path)], timeout + GRACE_SECONDS)
    is_open = re.search(r": (unknown|true up to)|Wallclock timeout", done.output)
    return Result("unknown" if is_open else KIND2_STATUS.get(done.status, "unknown"), done.seconds, done.megabytes)


def jkind(case: Case, timeout: int) -> Result:
    done = run(["jkind", "-timeout", str(timeout), str(case.path)], timeout + GRACE_SECONDS)
    kinds = set(re.findall(r"^(\w+) PROPERTIES", done.output.partition("SUMMARY")[2], re.MULTILINE))
    verdict = "unknown" if not kinds or "UNKNOWN" in kinds else "falsified" if "INVALID" in kinds else "valid"
    return Result(verdict, done.seconds, done.megabytes)


def spacer(binary: str, case: Case, timeout: int) -> Result:
    """Z3 on lusproof's Horn clauses, whose export is not timed."""
    with tempfile.NamedTemporaryFile("w", suffix=".smt2") as clauses:
        clauses.write(run([binary, "show", "--chc", str(case.path), *case.options], CHECK_SECONDS).output)
        clauses.flush()
        done = run(["z3", f"-T:{timeout}", clauses.name], timeout + GRACE_SECONDS)
    answers = set(done.output.split())
    verdict = "valid" if answers == {"sat"} else "falsified" if answers - {"sat"} == {"unsat"} else "unknown"
    return Result(verdict, done.seconds, done.megabytes)
