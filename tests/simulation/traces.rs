//! Replay, and the forms in which a run is shown.

use lusproof::core::*;
use lusproof::number::Rational;
use lusproof::report::trace::Trace;
use serde_json::json;

use crate::elaborated;

fn int(number: i64) -> Value {
    Value::Int(number.into())
}

/// Gives the main node's inputs, a row a step, and leaves the rest open.
fn inputs(instances: &Instances, rows: &[Vec<Value>]) -> Choices {
    let slots = || instances.main().inputs.iter().map(|&var| Choice::Var(instances.slot(InstanceId::MAIN, var)));
    Choices { steps: rows.iter().map(|row| slots().zip(row.clone()).collect()).collect(), ..Choices::default() }
}

fn trace(text: &str, rows: &[Vec<Value>]) -> Trace {
    let (program, _) = elaborated(text);
    let instances = Instances::new(&program, program.mains[0]).unwrap();
    Trace::new(&instances, &inputs(&instances, rows), Check::all(&instances).last().copied())
}

#[test]
fn replay_confirms_only_an_allowed_run_that_ends_in_the_violation() {
    let (program, _) =
        elaborated("node top(x: subrange [0, 9] of int) returns (y: int); let y = x; assert x <> 3; check y < 5; tel");
    let instances = Instances::new(&program, program.mains[0]).unwrap();
    let falsifies = |xs: [i64; 2]| {
        replay(&instances, &inputs(&instances, &xs.map(|x| vec![int(x)]))).falsifies(InstanceId::MAIN, 0)
    };
    assert!(falsifies([0, 7]));
    assert!(!falsifies([0, 4]) && !falsifies([7, 0]) && !falsifies([3, 7]) && !falsifies([0, 10]));
}

#[test]
fn json_lists_the_choices_that_matter_and_no_others() {
    let text = "node imported sensor(a: int) returns (b: int);
        function imported gain(a: int) returns (b: int);
        node top(x: int) returns (y: int); var unseen, late, reading: int;
        let unseen = pre y; late = pre x; reading = sensor(x);
            y = if x = 0 then 0 else if x = 1 then pre late else reading + gain(x) + x div 0;
        tel";
    let trace = trace(text, &[vec![int(0)], vec![int(1)], vec![int(2)]]);
    let expected = json!([
        {"x": "0", "pre(x)": "0"},
        {"x": "1"},
        {"x": "2", "sensor.b": "0", "gain_b(2)": "0", "div_by_zero(2)": "0"},
    ]);
    assert_eq!(serde_json::to_value(&trace).unwrap(), expected);
}

#[test]
fn a_table_has_a_column_a_step_and_uses_labels() {
    let text = "type gear = enum { Low, High };
        node top(g: gear; r: real) returns (half: real); let half = r / 2.0; check \"low\" g = Low; tel";
    let real = |text: &str| Value::Real(text.parse::<Rational>().unwrap());
    let expected = "\
step           0      1
g            Low   High
r           -0.5    2/3
half       -0.25    1/3
check low   true  false
";
    assert_eq!(trace(text, &[vec![int(0), real("-1/2")], vec![int(1), real("2/3")]]).table(80), expected);
}

#[test]
fn a_large_table_keeps_its_ends_and_the_variables_nearest_to_the_property() {
    let locals: String = (1..300).map(|i| format!("v{i}: int; ")).collect();
    let links: String = (0..299).map(|i| format!("v{i} = v{} + 1; ", i + 1)).collect();
    let text = format!("node top(x: int) returns (v0: int); var {locals} let {links} v299 = x; check v0 > 0; tel");
    let table = trace(&text, &vec![vec![int(1)]; 500]).table(100);
    let has_row = |name: &str| table.lines().any(|line| line.split(' ').next() == Some(name));
    assert!(has_row("x") && has_row("v0") && has_row("v30") && !has_row("v200"), "{table}");
    assert!(
        table.contains(" 499\n") && !table.contains(" 100 ") && table.lines().all(|line| line.chars().count() <= 100)
    );
    assert!(table.ends_with("(not shown: 480 of the steps and 262 of the variables)\n"), "{table}");
}

#[test]
fn csv_has_no_cell_that_a_spreadsheet_would_run() {
    let text = "node top(r: real) returns (s: real); let s = -r; check \"=cmd|' /C calc'!A0\" s > r; tel";
    let mut csv = Vec::new();
    trace(text, &[vec![Value::Real("1/3".parse().unwrap())]]).write_csv(&mut csv).unwrap();
    assert_eq!(String::from_utf8(csv).unwrap(), "step,r,s,check =cmd|' /C calc'!A0\n0,(1/3),(-1/3),false\n");
}

#[test]
fn vcd_reads_back_with_the_changes_of_the_run() {
    let text = "node top(x: int) returns (a: real^1); let a = [real(x) / 2.0]; check \"$end x\" x > 0; tel";
    let mut dump = Vec::new();
    trace(text, &[vec![int(5)], vec![int(5)], vec![int(-3)]]).write_vcd(&mut dump).unwrap();
    let mut parser = vcd::Parser::new(&dump[..]);
    let header = parser.parse_header().unwrap();
    let codes = ["x", "a(0)", "check__end_x"].map(|name| header.find_var(&["top", name]).unwrap().code);
    let changes = |time, x: &str, a, holds: bool| {
        use vcd::Command::*;
        [
            Timestamp(time),
            ChangeVector(codes[0], x.parse().unwrap()),
            ChangeReal(codes[1], a),
            ChangeScalar(codes[2], holds.into()),
        ]
    };
    let stamp = |time| [vcd::Command::Timestamp(time)];
    let expected =
        [&changes(0, "101", 2.5, true)[..], &stamp(1), &changes(2, &format!("{:b}", -3i64), -1.5, false), &stamp(3)];
    assert_eq!(parser.map(Result::unwrap).collect::<Vec<_>>(), expected.concat());
}
