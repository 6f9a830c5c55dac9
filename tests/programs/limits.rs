//! Programs beyond the limits are refused by name, and large ones below them are read.

use lusproof::syntax::{MAX_INCLUDE_DEPTH, MAX_NESTING};

use crate::support::{Run, Sandbox};

fn read(text: &str) -> Run {
    Sandbox::new().write("model.lus", text).lusproof(&["show", "--nlustre", "model.lus"])
}

fn node(locals: &str, body: &str) -> String {
    format!("node top(x: int; c: bool) returns (y: int); {locals} let {body} check y = y; tel")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Each way to nest, `depth` deep.
fn nested(depth: usize) -> [String; 5] {
    let around = |open: &str, core: &str, close: &str| [&open.repeat(depth), core, &close.repeat(depth)].concat();
    let equations =
        [around("(", "x", ")"), around("x + ", "x", ""), around("pre ", "x", ""), around("if c then 0 else ", "x", "")];
    let [a, b, c, d] = equations.map(|value| node("", &format!("y = {value};")));
    [a, b, c, d, node("", &around("reset ", "y = x", " every c;"))]
}

#[test]
fn nesting() {
    nested(10_000).iter().for_each(|text| drop(read(text).exits(0)));
    nested(MAX_NESTING + 1).iter().for_each(|text| drop(read(text).exits(3).says("levels deep")));
}

#[test]
fn arrays() {
    read(&node("var a: int^10000;", "a[i] = x + i; y = a[x];")).exits(0);
    for ty in ["int^100001", "int^1000^1000", "int^99999999999999999999999"] {
        read(&node(&format!("var a: {ty};"), "y = x;")).exits(3).says("more than 100000 scalars");
    }
}

#[test]
fn nested_types() {
    let array = |depth| node(&format!("var a: int{};", "^1".repeat(depth)), "a = pre a; y = x;");
    read(&array(256)).exits(0);
    let records = lines(300, |n| format!("type t{} = struct {{ f: t{n} }};", n + 1));
    let literal = node("", &format!("y = {}x{};", "[".repeat(300), "]".repeat(300)));
    for text in [array(40_000), format!("type t0 = int;{records}{}", node("", "y = x;")), literal] {
        read(&text).exits(3).says("more than 256 levels deep");
    }
}

#[test]
fn expansion() {
    let all = "check forall (i, j: subrange [0, 99999] of int) (exists (k: subrange [0, 9999999] of int) i + j = k);";
    read(&node("", &format!("y = x; {all}"))).exits(3).says("expands the program");
    let endless = "node f<<const n: int>>(x: int) returns (y: int); let y = f<<n + 1>>(x); tel\n";
    read(&(endless.to_owned() + &node("", "y = f<<0>>(x);"))).exits(3).says("check a smaller instance");
}

#[test]
fn inlined_size() {
    let level = |n| format!("node f{}(x: int) returns (y: int); let y = f{n}(f{n}(x)); tel", n + 1);
    let callees = "node f0(x: int) returns (y: int); let y = x; tel\n".to_owned() + &lines(60, level);
    read(&(callees + &node("", "y = f60(x);"))).exits(3).says("once inlined");
}

#[test]
fn numbers() {
    read(&node("", &format!("y = x + {};", "9".repeat(200)))).exits(0);
    read(&node("", &format!("y = {};", "9".repeat(10_001)))).exits(3).says("more than 10000 digits");
    let squares = lines(64, |n| format!("const c{} = c{n} * c{n};", n + 1));
    read(&format!("const c0 = 3;\n{squares}{}", node("", "y = c64;"))).exits(3).says("bits");
}

#[test]
fn includes() {
    let sandbox = Sandbox::new();
    for depth in 0..=MAX_INCLUDE_DEPTH {
        sandbox.write(&format!("{depth}.lus"), format!("include \"{}.lus\"", depth + 1));
    }
    // Including a file again, even itself, adds nothing.
    let last = format!("{}.lus", MAX_INCLUDE_DEPTH + 1);
    sandbox.write(&last, format!("include \"./{last}\"\n{}", node("", "y = x;")));
    sandbox.lusproof(&["show", "--core", "1.lus"]).exits(0);
    sandbox.lusproof(&["show", "--core", "0.lus"]).exits(3).says("includes are nested");
}

#[test]
fn file_size() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("model.lus")).unwrap().set_len(1 << 30).unwrap();
    sandbox.lusproof(&["show", "--core", "model.lus"]).exits(3).says("over the limit");
}
