//! Causality, the limit on inlining, initialization, and assumptions that restrict state.

use lusproof::core::{Check, Instances, restricts_state, uninitialized};
use lusproof::source::Diagnostic;

use crate::elaborated;

fn refusal(text: &str) -> Option<(usize, Diagnostic)> {
    let (program, sources) = elaborated(text);
    let error = Instances::new(&program, program.mains[0]).err()?;
    Some((sources.position(error.span.unwrap()).0, error))
}

const CALLEES: &str = "node same(a: int) returns (b: int); let b = a; tel
node late(a: int) returns (b: int); let b = 0 -> pre a; tel
node bare(a: int) returns (b: int); let b = pre a; tel
";

#[test]
fn a_cycle_through_a_call_is_told_in_the_caller() {
    let text = "node top(x: int) returns (speed: int); var target: int; let
        speed = same(target);
        target = speed + x; tel";
    let (line, error) = refusal(&format!("{CALLEES}{text}")).unwrap();
    assert_eq!((line, error.message.as_str()), (5, "`speed` depends on itself within one step"));
    assert_eq!(error.label.unwrap(), "speed → target → speed");
}

#[test]
fn a_delay_inside_a_callee_breaks_a_cycle_but_not_one_through_its_clock_or_restart() {
    let is_refused =
        |rhs| refusal(&format!("{CALLEES}node top(x: int) returns (y: int); let y = {rhs}; tel")).is_some();
    assert!(!is_refused("late(y + x)"));
    assert!(is_refused("(restart late every y > 0)(x)"));
    assert!(is_refused("condact(y > 0, late(x), 0)"));
}

#[test]
fn a_long_chain_is_scheduled_and_a_long_cycle_is_told_briefly() {
    let chain = |end: &str| {
        let locals: String = (1..=50_000).map(|i| format!("v{i}: int; ")).collect();
        let links: String = (0..50_000).map(|i| format!("v{i} = v{};\n", i + 1)).collect();
        format!("node top(x: int) returns (v0: int); var {locals} let {links} v50000 = {end}; tel")
    };
    assert!(refusal(&chain("x")).is_none());
    assert!(refusal(&chain("v0")).unwrap().1.label.unwrap().ends_with("v11 → … → v0"));
}

#[test]
fn exponential_inlining_is_refused_before_it_starts() {
    let doubling = |i| format!("node n{}(a: int) returns (b: int); let b = n{i}(n{i}(a)); tel\n", i + 1);
    let text =
        "node n0(a: int) returns (b: int); let b = a; tel\n".to_owned() + &(0..80).map(doubling).collect::<String>();
    assert!(refusal(&text).unwrap().1.message.contains("once inlined"));
}

/// The text of each `pre` that is warned about in a node with this body.
fn warned(body: &str) -> Vec<String> {
    let interface = "node top(c: bool; x: int) returns (y: int); var d: bool; z: int;";
    let default =
        |name, value| if body.contains(&format!("{name} = ")) { String::new() } else { format!("{name} = {value};") };
    let (program, sources) =
        elaborated(&format!("{CALLEES}{interface} let {body} {} {} tel", default("d", "c"), default("z", "x")));
    let warnings = uninitialized(&Instances::new(&program, program.mains[0]).unwrap());
    warnings.iter().map(|warning| sources.text(warning.span.unwrap()).to_owned()).collect()
}

#[test]
fn an_unguarded_pre_that_can_be_seen_is_warned_about() {
    for (body, place) in [
        ("y = pre x;", "pre x"),
        ("y = if x = 12345 then pre x else 0;", "pre x"),
        ("y = 0 -> pre z; z = pre x;", "pre x"),
        ("y = bare(x);", "pre a"),
        ("y = late(pre x);", "pre x"),
        ("y = 0 -> (restart bare every c)(x);", "pre a"),
        ("y = 0 -> condact(c, bare(x), 0);", "pre a"),
        ("y = 0 -> condact(pre c, late(x), 0);", "pre c"),
        ("switch c | true do y = 0 -> pre z; z = pre x; | false do y = 0; z = 0; end;", "pre x"),
        ("reset z = pre x; every c; y = 0 -> z;", "pre x"),
        ("y = x; check x >= pre x;", "pre x"),
    ] {
        assert_eq!(warned(body), [place], "{body}");
    }
    assert_eq!(warned("y = current (x when c);").len(), 1);
}

#[test]
fn guarded_uses_of_pre_raise_no_alarm() {
    for body in [
        "y = 0 -> pre (0 -> pre x);",
        "y = 0 -> z; z = pre x;",
        "y = x; z = pre x;",
        "y = 0 -> bare(x);",
        "y = 0 -> same(pre x);",
        "d = true -> false; y = if d then 0 else pre y;",
        "d = false -> true; y = x; check d => x >= pre x;",
        "z = 0 -> pre z + 1; y = if z = 0 then 0 else pre y;",
        "y = condact(c, late(x), 0);",
        "y = condact(false -> c, same(pre x), 0);",
        "y = (restart late every pre c)(x);",
        "d = true -> c; y = current (x when d);",
        "y = if c then current (x when c) else 0;",
        "y = merge(c; (activate late every c)(x); 0 when not c);",
        "frame (y) y = 7; let if c then y = x; fi tel",
        "last y = 0; switch c | true do y = last y + 1; | false do end;",
        "automaton initially A state A do y = 0; until c then B state B do y = 1 -> pre y; until c continue A end;",
        "switch c | true do z = pre x; y = 0 -> z; | false do z = pre y; y = 1 -> same(z); end;",
        "y = merge(c; (0 when c) -> pre (x when c); 0 when not c);",
        "z = pre x; automaton initially A state A do y = 0; until c then B state B do y = z; end;",
    ] {
        assert_eq!(warned(body), [""; 0], "{body}");
    }
}

#[test]
fn assumptions_on_state_or_outputs_are_flagged() {
    let text = "node top(x: int) returns (y: int); let y = x;
        assert same(x) > 0; assert y > 0; assert late(x) >= 0; assert true -> x > pre x; tel";
    let (program, _) = elaborated(&format!("{CALLEES}{text}"));
    let instances = Instances::new(&program, program.mains[0]).unwrap();
    let flagged = restricts_state(&instances).into_iter().map(|(instance, index)| Check::Assumption(instance, index));
    assert_eq!(flagged.collect::<Vec<_>>(), Check::all(&instances)[1..]);
}
