"""Measures lusproof on a folder of Lustre files, beside the peers that are on the PATH: kind2, jkind and z3.

All checkers take their turn on one file before the next file starts. A file is decided when all its properties are.
Whatever follows `--` is passed to lusproof. Ctrl-C prints the results so far.
"""

import argparse
import contextlib
import csv
import json
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import cactus
import measure
import tables
from measure import Case, Result, Run
from tables import CHECKED, FAST, Results

Checker = Callable[[Case, int], Result]

PEERS = {"kind2": "--version", "jkind": "-version", "z3": "--version"}
FLOOR_RUNS = 11


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of .lus files; its expected.tsv, if any, lists them")
    parser.add_argument("--lusproof", default="target/release/lusproof")
    parser.add_argument("--out", type=Path, default=Path("target/bench"), help="for results.jsonl and cactus.svg")
    parser.add_argument("--timeout", type=int, default=10, help="seconds a file (default: 10)")
    parser.add_argument("--only", default="", help="a pattern that a file's name or listed basis must match")
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    parser.add_argument("--skip", nargs="+", choices=["check", "peers", *PEERS], default=[], help="what to leave out")
    parser.add_argument("--ablation", action="store_true", help="also run --strengthen none and egg")
    parser.add_argument("--keep", choices=["peers", "all"], help="reuse these results of the last run in --out")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    return parser.parse_args(words[:end], argparse.Namespace(flags=words[end + 1 :]))


def find_cases(corpus: Path, only: str) -> list[Case]:
    listing = corpus / "expected.tsv"
    if listing.exists():
        with listing.open(newline="") as table:
            rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    else:
        rows = [{"file": str(path.relative_to(corpus))} for path in sorted(corpus.rglob("*.lus"))]
    cases = {}
    for row in rows:
        if re.search(only, f"{row['file']} {row.get('basis', '')}"):
            options = tuple(word for word in row.get("options", "").split() if word != "-")
            name = " ".join([row["file"], *options])
            cases[name] = Case(name, corpus / row["file"], options)
    return list(cases.values())


def choose_checkers(arguments: argparse.Namespace) -> dict[str, Checker]:
    variants = {FAST: ["--no-check"]}
    if "check" not in arguments.skip:
        variants[CHECKED] = []
    if arguments.ablation:
        variants |= {f"--strengthen {source}": ["--no-check", "--strengthen", source] for source in ("none", "egg")}
    checkers: dict[str, Checker] = {
        name: partial(measure.lusproof, arguments.lusproof, flags + arguments.flags) for name, flags in variants.items()
    }
    spacer = partial(measure.spacer, arguments.lusproof)
    peers: dict[str, Checker] = {"kind2": measure.kind2, "jkind": measure.jkind, "z3": spacer}
    wanted = [name for name in PEERS if shutil.which(name) and not {name, "peers"} & {*arguments.skip}]
    return checkers | {name: peers[name] for name in wanted}


def kept_results(log: Path, keep: str | None, timeout: int) -> dict[tuple[str, str], Result]:
    entries = [json.loads(line) for line in log.read_text().splitlines()] if keep and log.exists() else []
    return {
        (entry["checker"], entry["file"]): Result(**entry["result"])
        for entry in entries
        if entry["timeout"] == timeout and (keep == "all" or entry["checker"] in PEERS)
    }


def run_all(
    cases: list[Case], checkers: dict[str, Checker], arguments: argparse.Namespace
) -> tuple[Results, list[Run]]:
    """Gives the results on the files that all checkers finished, and timings of the floor."""
    path = arguments.out / "results.jsonl"
    kept = kept_results(path, arguments.keep, arguments.timeout)
    results: Results = {checker: {} for checker in checkers}
    floors: list[Run] = []
    with path.open("a" if arguments.keep else "w") as log, contextlib.suppress(KeyboardInterrupt):
        for done, case in enumerate(cases, 1):
            print(f"{done}/{len(cases)} {case.name}", file=sys.stderr)
            # Spread over the run, so that the floor meets the same load as the checks.
            while CHECKED in checkers and len(floors) < FLOOR_RUNS * done / len(cases):
                floors.append(measure.floor())
            for name in (name for name in checkers if (name, case.name) not in kept):
                result = kept[name, case.name] = checkers[name](case, arguments.timeout)
                entry = {"checker": name, "file": case.name, "timeout": arguments.timeout, "result": asdict(result)}
                print(json.dumps(entry), file=log, flush=True)
            for name in checkers:
                results[name][case.name] = kept[name, case.name]
    return results, floors


def main() -> int:
    arguments = parse_arguments()
    cases = find_cases(arguments.corpus, arguments.only)[:: arguments.every]
    if not cases:
        sys.exit(f"error: no .lus file in {arguments.corpus} matches")
    checkers = choose_checkers(arguments)
    peers = [peer for peer in PEERS if peer in checkers]
    programs = [[arguments.lusproof, "--version"], *([peer, PEERS[peer]] for peer in peers)]
    versions = [measure.version(program) for program in programs]
    print(f"{'; '.join(versions)}. {os.cpu_count()} cores, {platform.machine()}, {arguments.timeout} s a file.")
    if CHECKED in checkers:
        # The first check compiles the library.
        checkers[CHECKED](Case("", Path(__file__).parent.parent / "examples/obs.lus", ()), arguments.timeout)

    arguments.out.mkdir(parents=True, exist_ok=True)
    results, floors = run_all(cases, checkers, arguments)
    if not results[FAST]:
        return 1
    times = {checker: [r.seconds for r in own.values() if r.decided] for checker, own in results.items()}
    (arguments.out / "cactus.svg").write_text(cactus.draw(times, len(results[FAST])))

    tables.print_overview(results, arguments.timeout)
    if floors:
        tables.print_against_floor(results, floors)
    tables.print_against_peers(results, peers, arguments.timeout)
    tables.print_worst(results, peers, arguments.timeout)
    disputed = tables.disagreements(results)
    tables.print_table("Files on which the checkers disagree.", ("File", *results), disputed)
    print(f"\nWrote results.jsonl and cactus.svg in {arguments.out}")
    return 1 if disputed else 0


if __name__ == "__main__":
    sys.exit(main())
