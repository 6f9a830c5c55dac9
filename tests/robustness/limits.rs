//! What is over a stated limit is refused in little memory. What is large but under the limits is certified.

use crate::support::{Run, Sandbox, binary, rocq};

/// Runs lusproof on `large.lus` within 4 GB, and also gives the CPU seconds of it and its children.
fn measure(sandbox: &Sandbox, arguments: &str) -> (Run, f64) {
    let script = format!("ulimit -v 4000000; \"$0\" {arguments} large.lus; status=$?; times >times; exit $status");
    let run = Run::of(sandbox.command("sh").args(["-c", &script, &binary()]));
    let seconds = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        60.0 * minutes.parse::<f64>().unwrap() + seconds.parse::<f64>().unwrap()
    };
    (run, sandbox.read("times").split_whitespace().map(seconds).sum())
}

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn top(locals: &str, body: &str) -> String {
    format!("node top(x: int; c: bool) returns (y: int);\nvar spare: bool; {locals}\nlet\n  spare = c;\n{body}\ntel\n")
}

fn defining(y: &str) -> String {
    top("", &format!("y = {y}; check y >= x;"))
}

/// Each declaration is twice the size of the one before.
fn doubling(first: &str, next: &str, count: usize) -> String {
    first.to_owned() + &repeat(count, |n| next.replace("OLD", &format!("d{n}")).replace("NEW", &format!("d{}", n + 1)))
}

#[test]
fn what_is_over_a_limit_is_refused() {
    const MILLION: usize = 1_000_000;
    let nested = |open: &str, close: &str| defining(&format!("{}x{}", open.repeat(MILLION), close.repeat(MILLION)));
    let node = "node NEW(x: int) returns (y: int); let y = OLD(OLD(x)); tel\n";
    let programs = [
        ("file size", " ".repeat(65 << 20)),
        ("parentheses", nested("(", ")")),
        ("prefixes", nested("pre ", "")),
        ("sum", nested("", " + x")),
        ("arrows", nested("x -> ", "")),
        ("selections", nested("", "[0]")),
        ("conditions", nested("if c then x else ", "")),
        ("blocks", top("", &format!("{}y = x;{}", "reset ".repeat(MILLION), " every c;".repeat(MILLION)))),
        ("type", top(&format!("a: int{};", "^1".repeat(MILLION)), "y = x;")),
        ("digits", defining(&"9".repeat(MILLION))),
        ("exponent", defining("floor 1.0e999999999")),
        ("array", top("a: int^1000000000;", "a[i] = x; y = a[0]; check y = x;")),
        ("matrix", top("a: int^50000^50000;", "a = x^50000^50000; y = a[0][0]; check y = x;")),
        ("array value", defining("(x^1000000000)[0]")),
        ("calls", doubling("node d0(x: int) returns (y: int); let y = x + 1; tel\n", node, 80) + &defining("d80(x)")),
        ("constants", doubling("const d0 = 3;\n", "const NEW = OLD * OLD;\n", 80) + &defining("x + d80")),
        (
            "records",
            doubling("type d0 = int;\n", "type NEW = struct { a: OLD; b: OLD };\n", 80)
                + "node top(x: d80) returns (ok: bool); let ok = x = x; tel",
        ),
        ("includes", "include \"0.lus\"".into()),
    ];
    let sandbox = Sandbox::new();
    (0..100).for_each(|depth| _ = sandbox.write(&format!("{depth}.lus"), format!("include \"{}.lus\"", depth + 1)));
    for (name, text) in programs {
        sandbox.write("large.lus", text);
        let (run, seconds) = measure(&sandbox, "gen");
        println!("{name:12} refused in {seconds:.2} s: {}", run.stderr.lines().next().unwrap_or_default());
        assert!(run.stderr.len() < 10_000, "{name}");
        let names_the_limit = ["limit", "more than", "over"].iter().any(|words| run.stderr.contains(words));
        assert!(run.status == 3 && names_the_limit, "{name}: {run:?}");
    }
}

/// A program of a given size, with a valid property and then a false one; and the size that must work.
type Shape = (&'static str, usize, fn(usize) -> String);

const SHAPES: [Shape; 7] = [
    ("chained equations", 50_000, |size| {
        let equations = repeat(size, |n| format!("v{} = v{n} + 1;\n", n + 1));
        let body = format!("v0 = x; {equations} y = v{size}; check y > x; check y = 0;");
        top(&repeat(size + 1, |n| format!("v{n}: int;\n")), &body)
    }),
    ("chained gates", 50_000, |size| {
        let equations = repeat(size, |n| format!("v{} = v{n} {};\n", n + 1, ["or x > 0", "and c"][n % 2]));
        let body = format!("v0 = false; {equations} y = x; check v{size} => x > 0; check v{size};");
        top(&repeat(size + 1, |n| format!("v{n}: bool;\n")), &body)
    }),
    ("terms of a sum", 10_000, |size| {
        let inputs = repeat(size, |n| format!("; x{n}: subrange [0, 9] of int"));
        let sum = repeat(size, |n| format!(" + x{n}"));
        format!("node top(c: bool{inputs}) returns (y: int); let y = 0{sum}; check y >= 0; check y = 0; tel")
    }),
    ("properties", 1_000, |size| {
        let checks = repeat(size, |n| format!("check y <> {};\n", -1 - n as i64));
        top("", &format!("y = 0 -> pre y + 1; check y >= 0;\n{checks} check y = 0;"))
    }),
    ("digits", 200, |size| {
        let number = "7".repeat(size);
        top("", &format!("y = {number} -> pre y + {number} * (x mod 2); check y >= {number}; check y = {number};"))
    }),
    ("branches", 1_000, |size| {
        let branches = repeat(size, |n| format!("if x = {n} then {} else ", n + 1));
        top("", &format!("y = {branches} 0; check y >= 0; check y <> {size};"))
    }),
    ("nested calls", 200, |size| {
        let node = "node NEW(x: int) returns (y: int); let y = OLD(x) + 1; tel\n";
        let nodes = doubling("node d0(x: int) returns (y: int); let y = x; tel\n", node, size);
        nodes + &top("", &format!("y = d{size}(x); check y > x; check y = 0;"))
    }),
];

fn certify(&(name, full_size, program): &Shape, divisor: usize) {
    let (sandbox, size) = (Sandbox::new(), full_size / divisor);
    sandbox.write("large.lus", program(size));
    let (_, own) = measure(&sandbox, "gen --jobs 1 --timeout 600");
    let (run, checking) = measure(&sandbox, "prove --jobs 1 --timeout 600 --out coq --json");
    let mut verdicts = run.certified_verdicts();
    verdicts.dedup();
    assert_eq!(verdicts, ["valid", "falsified"], "{name}");
    println!("{size:6} {name:18} lusproof {own:6.2} s, Rocq {checking:6.2} s");
}

#[test]
fn each_shape_is_certified_when_small() {
    SHAPES.iter().for_each(|shape| certify(shape, 100));
}

#[test]
#[ignore = "takes minutes: make limits"]
fn each_shape_is_certified_at_full_size() {
    rocq();
    SHAPES.iter().for_each(|shape| [10, 1].into_iter().for_each(|divisor| certify(shape, divisor)));
}
