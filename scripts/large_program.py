"""Prints a Lustre program of about LINES lines, to measure how lusproof's cost grows.

The main node chains stages like those of generated control code: a filter with a saturation, a debouncer under
condact, a record and a mode. Each stage has a node of its own and feeds the next, so slicing removes none of them.
"""

import argparse

HEADER = """\
type mode = enum { Off, Armed, Running };
type sample = struct { level: int; valid: bool };

node debounce(raw: bool; patience: int) returns (steady: bool);
var run: int;
let
  run = if not raw then 0 else 1 -> if pre run >= patience then patience else pre run + 1;
  steady = run >= patience;
tel
"""

STAGE = """
node stage{index}(input: sample; enable: bool) returns (output: sample);
var
  sum, limited: int;
  steady: bool;
  phase, before: mode;
let
  sum = (0 -> pre limited) + (if input.valid then input.level else {bias});
  limited = if sum > {limit} then {limit} else if sum < 0 then 0 else sum;
  steady = condact(enable, debounce(limited > {bias}, {patience}), false);
  before = Off -> pre phase;
  phase = if not enable then Off
    else if before = Off then Armed
    else if steady then Running
    else before;
  output = sample {{ level = limited; valid = phase = Running }};
tel
"""

LINES_PER_STAGE = STAGE.count("\n") + 2


def program(lines: int) -> str:
    """The last stage's limit bounds the output, so the property is valid."""
    count = max(1, lines // LINES_PER_STAGE)
    stages = [STAGE.format(index=i, bias=i % 7, limit=100 + i % 13, patience=2 + i % 3) for i in range(count)]
    declarations = [f"  s{i + 1}: sample;\n" for i in range(count)]
    calls = [f"  s{i + 1} = stage{i}(s{i}, enable);\n" for i in range(count)]
    main = [
        "\nnode top(s0: sample; enable: bool) returns (level: int);\nvar\n",
        *declarations,
        "let\n",
        *calls,
        f'  level = s{count}.level;\n  check "bounded" 0 <= level and level <= 112;\ntel\n',
    ]
    return "".join([HEADER, *stages, *main])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", metavar="LINES", type=int)
    print(program(parser.parse_args().lines), end="")
