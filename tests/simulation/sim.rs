//! `lusproof sim`, and the CSV that it reads.

use crate::sandbox;

const MIXER: &str = "type gear = enum { Low, High };
node top(go: bool; n: int; r: real; g: gear) returns (sum: real);
let sum = (0.0 -> pre sum) + (if go and g = High then real(n) + r else 0.0); tel";

#[test]
fn csv_as_people_save_it_gives_the_same_run() {
    let folder = sandbox(MIXER);
    let expected = "step,go,n,r,g,sum\n0,true,2,0.5,High,2.5\n1,false,-3,1250.0,Low,2.5\n";
    for inputs in [
        "go,n,r,g\ntrue,2,0.5,High\nfalse,-3,1250,Low\n",
        "\u{feff}go,n,r,g\r\nTRUE,2,1/2,High\r\nFALSE,-3,1.25E+03,Low",
        "Bench run, day 2\n\nG; Go; N; R;\nhigh;1;2;0,5;\n;;;;\nlow;0;−3;1250,0;\n",
        "sep=\t\ngo\tn\tr\tg\r\"true\"\t+2\t.5\tHigh\rf\t-3.0\t1250.\tLow\r",
        expected,
    ] {
        let output = folder.simulate(inputs);
        assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, expected, ""), "{inputs}");
    }
}

#[test]
fn csv_that_is_wrong_or_ambiguous_is_refused_at_its_row() {
    let folder = sandbox(MIXER);
    for (inputs, place, message) in [
        ("true,2,0.5,High\n", 1, "no row names the inputs"),
        ("g\0o\0,\0n\0\n\0", 1, "UTF-16"),
        ("go,n,r\ntrue,2,0.5\n", 1, "no column for the input `g`"),
        ("go,n,r,g,n\n", 1, "two columns are named `n`"),
        ("go,n,r,g\ntrue,2,0.5,High\ntrue,,0.5,High\n", 3, "no value for the input `n`"),
        ("go,n,g,r\r\ntrue,2,High,0,5\r\n", 2, "more cells"),
        ("go,n,r,g\nmaybe,2,0.5,High\n", 2, "is not a Boolean"),
        ("go,n,r,g\ntrue,1.23457E+18,0.5,High\n", 2, "is not an integer"),
        ("go,n,r,g\ntrue,\"1,000\",0.5,High\n", 2, "is not an integer"),
        ("go,n,r,g\ntrue,(2),0.5,High\n", 2, "is not an integer"),
        ("go;n;r;g\ntrue;2;1.250;High\n", 2, "decimals or thousands"),
        ("go,n,r,g\ntrue,2,1/0,High\n", 2, "is not a number"),
        ("go,n,r,g\ntrue,2,1e999999999,High\n", 2, "is not a number"),
        ("go,n,r,g\ntrue,2,0.5,Top\n", 2, "Low, High"),
    ] {
        folder.simulate(inputs).exits(3).says(message).says(&format!("in.csv:{place}:"));
    }
    folder.simulate("go,n,r,g\n").exits(3).says("no step");
    sandbox("node top(x: subrange [0, 9] of int) returns (y: int); let y = x; tel")
        .simulate("x\n10\n")
        .exits(3)
        .says("[0, 9]");
}

#[test]
fn reals_are_read_and_written_exactly() {
    let folder = sandbox("node top(x: real) returns (y: real); let y = x; tel");
    for (given, shown) in [
        ("-0.001", "-0.001"),
        ("3e2", "300.0"),
        ("1e-16", "(1/10000000000000000)"),
        ("1e20", "100000000000000000000.0"),
        ("-123456789012345678901.25", "-123456789012345678901.25"),
    ] {
        folder.simulate(&format!("x\n{given}\n")).exits(0).says(&format!("0,{shown},{shown}\n"));
    }
}

#[test]
fn a_choice_that_nobody_made_gives_nil_and_is_named() {
    let folder = sandbox("node top(x: int) returns (y, q: int); let y = pre x; q = 6 div x; check y < 9; tel");
    let open = folder.simulate("x\n2\n0\n").exits(30).says("0,2,nil,3,nil\n1,0,2,nil,true\n");
    open.says("under the name `pre(x)`").says("under the name `div_by_zero()`");
    let given = folder.simulate("x,pre(x),div_by_zero()\n2,7,\n0,,(6)=-1\n0,,\n");
    let given = given.exits(0).says("0,2,7,,7,3,true\n1,0,,(6)=-1,2,-1,true\n2,0,,,0,-1,true\n");
    assert_eq!((given.stderr, folder.simulate(&given.stdout).exits(0).stdout), (String::new(), given.stdout));
    folder.simulate("x,div_by_zero()\n0,(6)=1\n0,(6)=2\n").exits(3).says("contradicts the earlier result 1");
}

#[test]
fn a_choice_that_makes_no_difference_is_not_needed() {
    let body = "automaton initially A state A do y = x; unless pre x > 0 continue A end;";
    let folder = sandbox(&format!("node top(x: int) returns (y: int); let {body} tel"));
    assert_eq!(folder.simulate("x\n4\n").exits(0).stdout, "step,x,y\n0,4,4\n");
}

#[test]
fn a_reset_while_inactive_applies_at_the_next_activation() {
    let folder = sandbox(
        "node count(by: int) returns (n: int); let n = by -> pre n + by; tel
         node top(go, clear: bool) returns (n: int);
         let n = merge go (true -> (restart count every clear)(1 when go)) (false -> 0 when not go); tel",
    );
    let output = folder.simulate("go,clear\n1,0\n1,0\n0,0\n1,0\n0,1\n1,0\n").exits(0);
    let counts: Vec<&str> = output.stdout.lines().skip(1).map(|row| row.rsplit(',').next().unwrap()).collect();
    assert_eq!(counts, ["1", "2", "0", "3", "0", "1"]);
}

#[test]
fn a_stream_whose_clock_is_off_is_blank() {
    let folder = sandbox("node top(c: bool; x: int when c) returns (y: int when c); let y = x + 1; tel");
    assert_eq!(folder.simulate("c,x\n0,\n1,4\n").exits(0).stdout, "step,c,x,y\n0,false,,\n1,true,4,5\n");
}

#[test]
fn properties_count_only_while_the_assumptions_hold() {
    let folder = sandbox("node top(x: int) returns (y: int); let y = x; assert x <> 3; check \"small\" y < 5; tel");
    folder.simulate("x\n1\n2\n").exits(0);
    folder.simulate("x\n1\n7\n3\n").exits(40).says("`small` is false at step 1");
    folder.simulate("x\n3\n7\n").exits(30).says("is false at step 0");
}

#[test]
fn typed_inputs_are_answered_step_by_step() {
    let folder = sandbox("node top(a, b: int) returns (s: int); let s = pre s + a - b; tel");
    assert_eq!(folder.type_in("pre(s)=10 3 1\n5\n1\nb=2 0\n").exits(0).stdout, "s = 12\ns = 16\ns = 14\n");
    folder.type_in("1 2 3\n").exits(3).says("one value too many");
    folder.type_in("1 two\n").exits(3).says("`two` for `b` is not an integer");
    folder.type_in("1\n").exits(3).says("no value for `b`");
}

#[test]
fn a_node_without_inputs_runs_for_a_number_of_steps() {
    let folder = sandbox("node top() returns (n: int); let n = 0 -> pre n + 1; tel");
    assert_eq!(folder.run("sim a.lus --steps 3").exits(0).stdout, "step  0  1  2\nn     0  1  2\n");
}

#[test]
fn the_command_that_a_failure_prints_replays_it() {
    let folder = sandbox(
        "node imported sensor(a: int) returns (b: int);
         function imported gain(a: real; b: bool) returns (c: real);
         node top(x: int) returns (y: int);
         let y = pre y + sensor(x);
             check \"tame\" true -> not (pre y = 7 and y = 9 and 3.0 * gain(1.0 / 3.0, true) = -1.0 and x div 0 = 4);
         tel",
    );
    let failure = folder.run("gen a.lus").exits(40).says("lusproof sim ");
    let replay = folder.replay(&failure).exits(40).says("`tame` is false at step 1");
    assert!(!replay.stderr.contains("nil"), "{}", replay.stderr);
}
