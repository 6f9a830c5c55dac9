"""Prints a benchmark's results as tables."""

import statistics
from collections.abc import Sequence

from measure import Result, Run

# By checker, then by file.
Results = dict[str, dict[str, Result]]

FAST, CHECKED = "prove --no-check", "prove"
NOTICEABLE_SECONDS = 0.1


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown that also lines up in a terminal."""
    if not rows:
        return
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |")


def cost(result: Result, timeout: int) -> float:
    return result.seconds if result.decided else 2 * timeout


def decided_by_any(results: Results, checkers: Sequence[str]) -> list[str]:
    return [file for file in results[FAST] if any(results[checker][file].decided for checker in checkers)]


def print_overview(results: Results, timeout: int) -> None:
    files = decided_by_any(results, list(results))
    rows = []
    for checker, own in results.items():
        times = [result.seconds for result in own.values() if result.decided]
        median = f"{statistics.median(times):.4f} s" if times else "-"
        total = sum(cost(own[file], timeout) for file in files)
        peak = max(result.megabytes for result in own.values())
        errors = sum(result.verdict == "error" for result in own.values())
        rows.append((checker, len(times), errors, median, f"{total:.2f} s", f"{peak:.0f} MB"))
    title = f"{len(results[FAST])} files. Totals are over the {len(files)} that any decides; undecided costs {2 * timeout} s."
    print_table(title, ("Checker", "Decided", "Errors", "Median of those", "Total", "Largest process"), rows)


def print_against_floor(results: Results, floors: list[Run]) -> None:
    floor = statistics.median(run.seconds for run in floors)
    checks = [result.check_seconds for result in results[CHECKED].values() if result.check_seconds]
    if not checks:
        return
    figures = {"Floor: coqc importing ZArith, QArith and Lia": floor}
    for checker in (FAST, CHECKED):
        figures[f"Median {checker}"] = statistics.median(r.seconds for r in results[checker].values() if r.decided)
    figures |= {"Median check by Rocq": statistics.median(checks), "Longest check by Rocq": max(checks)}
    rows = [(name, f"{seconds:.4f} s", f"{seconds / floor:.3f}") for name, seconds in figures.items()]
    print_table(f"Against the floor, which takes {floors[0].megabytes:.0f} MB.", ("Measure", "Time", "Floors"), rows)


def print_against_peers(results: Results, peers: list[str], timeout: int) -> None:
    rows = []
    for peer, ours in ((peer, ours) for peer in peers for ours in (FAST, CHECKED) if ours in results):
        files = decided_by_any(results, [peer, ours])
        if not files:
            continue
        theirs, own = ([cost(results[checker][file], timeout) for file in files] for checker in (peer, ours))
        only = [sum(not results[other][file].decided for file in files) for other in (peer, ours)]
        mean = statistics.geometric_mean(a / b for a, b in zip(theirs, own))
        totals = (f"{sum(theirs):.1f} s", f"{sum(own):.1f} s", f"{sum(theirs) / sum(own):.1f}")
        rows.append((peer, ours, *only, *totals, f"{mean:.1f}"))
    header = (
        "Peer",
        "lusproof",
        "Only lusproof",
        "Only peer",
        "Peer's total",
        "Total",
        "Ratio",
        "Geometric mean ratio",
    )
    print_table("Against each peer, over the files that either decides.", header, rows)


def print_worst(results: Results, peers: list[str], timeout: int) -> None:
    own = {file: cost(results[FAST][file], timeout) for file in decided_by_any(results, list(results))}
    rows = [(file, f"{own[file]:.3f} s") for file in sorted(own, key=lambda file: -own[file])[:10]]
    print_table(f"The slowest ten under {FAST}.", ("File", "Time"), rows)

    checks = {file: result.check_seconds for file, result in results.get(CHECKED, {}).items() if result.check_seconds}
    rows = [(file, f"{checks[file]:.3f} s") for file in sorted(checks, key=lambda file: -checks[file])[:10]]
    print_table("The longest ten checks by Rocq.", ("File", "Time"), rows)

    slow = [file for file in own if peers and own[file] > NOTICEABLE_SECONDS]
    best = {file: min((cost(results[peer][file], timeout), peer) for peer in peers) for file in slow}
    worst = sorted(slow, key=lambda file: best[file][0] / own[file])[:10]
    table = [(f, f"{own[f]:.3f} s", best[f][1], f"{best[f][0]:.3f} s", f"{own[f] / best[f][0]:.2f}") for f in worst]
    title = f"The worst ten against the best peer, of those that take over {NOTICEABLE_SECONDS} s."
    print_table(title, ("File", "Time", "Best peer", "Its time", "Ratio"), table)


def disagreements(results: Results) -> list[list[str]]:
    def verdicts(file: str) -> set[bool]:
        return {own[file].verdict == "falsified" for own in results.values() if own[file].decided}

    return [
        [file, *(own[file].verdict for own in results.values())] for file in results[FAST] if len(verdicts(file)) > 1
    ]
