//! Verdicts, exit statuses and the formats that carry them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Sandbox};
use crate::{ENDLESS, FALSIFIED, MISTYPED, VACUOUS, VALID, model};

fn quickly(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.lusproof(&[&["prove", "--no-check"], arguments].concat())
}

fn suite() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("valid.lus", VALID).write("falsified.lus", FALSIFIED);
    sandbox.write("vacuous.lus", VACUOUS).write("mistyped.lus", MISTYPED);
    sandbox
}

#[test]
fn the_worst_file_gives_the_status() {
    let sandbox = suite();
    quickly(&sandbox, &["valid.lus"]).exits(0);
    quickly(&sandbox, &["valid.lus", "vacuous.lus"]).exits(30);
    quickly(&sandbox, &["falsified.lus", "vacuous.lus", "valid.lus"]).exits(40);
    quickly(&sandbox, &["falsified.lus", "mistyped.lus"]).exits(3);
    quickly(&sandbox, &["valid.lus", "absent.lus"]).exits(3).says("absent.lus");
}

#[test]
fn a_wrong_command_line_has_status_2() {
    let sandbox = model(VALID);
    for wrong in [["-k", "many"], ["--timeout", "nan"], ["--jobs", "0"], ["--shard", "3/2"], ["--dialect", "scade"]] {
        quickly(&sandbox, &["model.lus", wrong[0], wrong[1]]).exits(2).says(wrong[1]);
    }
    sandbox.lusproof(&["show", "model.lus"]).exits(2).says("--core");
    sandbox.lusproof(&["model.lus"]).exits(2).says("lusproof prove model.lus");
    sandbox.lusproof(&["check", "model.lus"]).exits(2).says("lusproof prove");
}

#[test]
fn nothing_to_prove_is_no_success() {
    let sandbox = model("node top(x: int) returns (y: int); let y = x + 1; tel");
    quickly(&sandbox, &["model.lus"]).exits(3);
    sandbox.lusproof(&["show", "model.lus", "--nlustre"]).exits(0).says("y = x + 1");
    sandbox.write("empty/notes.txt", "");
    assert_eq!(quickly(&sandbox, &["empty", "--json"]).exits(3).says("no .lus file").json()["verdict"], "error");
}

#[test]
fn a_folder_stands_for_its_designs_and_not_for_their_libraries() {
    let sandbox = model(&format!("include \"parts/types.lus\"\ninclude \"parts/counter.lus\"\n{VALID}"));
    sandbox.write("parts/types.lus", "type speed = int;");
    sandbox.write("parts/counter.lus", FALSIFIED.replace("top", "counter"));
    quickly(&sandbox, &[".", "--quiet"]).exits(40).says("2 files");
    quickly(&sandbox, &["parts"]).exits(3).says("types.lus");
}

#[test]
fn only_rocq_makes_a_verdict_certified() {
    let sandbox = model(FALSIFIED);
    let certified = |run: Run| {
        run.exits(40).json()["properties"]
            .as_array()
            .unwrap()
            .iter()
            .map(|p| p["certified"] == true)
            .collect::<Vec<_>>()
    };
    assert_eq!(certified(quickly(&sandbox, &["model.lus", "--json"])), [false, false]);
    assert_eq!(certified(sandbox.lusproof(&["gen", "model.lus", "--json"])), [false, false]);
    assert_eq!(certified(sandbox.lusproof(&["prove", "model.lus", "--json"])), [true, true]);
}

#[test]
fn json_has_a_line_for_each_file() {
    let run = quickly(&suite(), &[".", "--json"]).exits(3);
    let lines: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts: Vec<_> = lines.iter().map(|line| line["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, ["falsified", "error", "vacuous", "valid"]);

    let small = &lines[0]["properties"][1];
    assert_eq!([&small["name"], &small["node"], &small["line"]], [&json!("small"), &json!("top"), &json!(5)]);
    assert_eq!(small["trace"].as_array().unwrap().iter().map(|step| &step["up"]).collect::<Vec<_>>(), [true; 3]);
    assert_eq!([&lines[1]["errors"][0]["line"], &lines[1]["errors"][0]["column"]], [3, 8]);
    assert_eq!(lines[2]["properties"][0]["name"], "y = 7");
}

#[test]
fn numbers_in_a_trace_are_strings() {
    let sandbox = model("node top(i: int; r: real) returns (ok: bool); let ok = i <> -3 or 3.0 * r <> 1.0; tel");
    let line = quickly(&sandbox, &["model.lus", "--json"]).exits(40).json();
    assert_eq!(line["properties"][0]["trace"], json!([{"i": "-3", "r": "1/3"}]));
}

#[test]
fn a_failed_induction_shows_its_steps() {
    let sandbox = model("node top() returns (ok: bool); var n: int; let n = 0 -> pre n + 2; ok = n <> 5; tel");
    let run = quickly(&sandbox, &["model.lus", "-k", "1", "--strengthen", "none"]).exits(30);
    run.says("induction fails at k = 1").says("--lemma");
    quickly(&sandbox, &["model.lus", "-k", "1", "--strengthen", "none", "--lemma", "n mod 2 = 0"]).exits(0);
}

#[test]
fn what_is_decided_in_time_is_certified() {
    let line = model(ENDLESS).lusproof(&["prove", "model.lus", "--json", "--timeout", "1"]).exits(30).json();
    let [easy, hard] = [&line["properties"][0], &line["properties"][1]];
    assert_eq!([&easy["verdict"], &easy["certified"]], [&json!("valid"), &json!(true)]);
    assert_eq!([&hard["verdict"], &hard["certified"]], [&json!("unknown"), &json!(false)]);
    assert!(hard["reason"].is_string());
}

#[test]
fn a_proof_that_cannot_be_recorded_costs_only_its_own_verdict() {
    let sandbox = model(
        "node top(hole: subrange [1, 7] of int^8; x: int) returns ();
         let
           check \"pigeons\" exists (i, j: subrange [0, 7] of int) i < j and hole[i] = hole[j];
           check \"small\" x < 3;
         tel",
    );
    let run = quickly(&sandbox, &["model.lus", "--out", "coq", "--check-timeout", "0"]).exits(40);
    run.says("unknown    pigeons: time ran out while its proof was recorded").says("1 falsified, 1 unknown");
    sandbox.make("coq", &[]).exits(2).says("unknown    model: pigeons").says("falsified  model: small");
}

#[test]
fn ctrl_c_keeps_what_was_streamed() {
    let sandbox = model(ENDLESS);
    sandbox.write("next.lus", VALID);
    let mut command = sandbox.command(BINARY);
    let mut child = command.args(["gen", "model.lus", "next.lus"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("valid      easy")));
    Run::of(sandbox.command("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);

    let rest = lines.collect::<Vec<_>>().join("\n");
    assert!(rest.contains("hard: interrupted") && rest.contains("1 file not started"), "{rest}");
    assert_eq!(child.wait().unwrap().code(), Some(30));
    sandbox.make("coq", &[]).exits(2).says("valid      model: easy").says("unknown    model: hard");
}

#[test]
fn junit_is_well_formed_whatever_the_names() {
    let sandbox = suite();
    sandbox.write("a&b.lus", VALID.replace("grows", "<b> & 'c' ]]>"));
    quickly(&sandbox, &[".", "--junit", "out/junit.xml"]).exits(3);
    let text = sandbox.read("out/junit.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let count = |tag: &str| xml.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!(["testsuite", "testcase", "failure", "error"].map(count), [5, 6, 1, 2]);
    assert!(xml.descendants().any(|node| node.attribute("name") == Some("<b> & 'c' ]]>")));
}

#[test]
fn junit_replaces_only_junit() {
    let sandbox = suite();
    quickly(&sandbox, &["--junit", "valid.lus", "vacuous.lus"]).exits(2).says("valid.lus");
    assert_eq!(sandbox.read("valid.lus"), VALID);
    quickly(&sandbox, &["--junit", "junit.xml", "valid.lus"]).exits(0);
    quickly(&sandbox, &["--junit", "junit.xml", "falsified.lus"]).exits(40);
    assert!(sandbox.read("junit.xml").contains("<failure"));
}

#[test]
fn places_lead_from_the_current_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("design/top.lus", "include \"parts/grow.lus\"").write("design/parts/grow.lus", VALID);
    let arguments = ["design/top.lus", "--node", "top"];
    quickly(&sandbox, &arguments).exits(0).says("grows  design/parts/grow.lus:1");
    let line = quickly(&sandbox, &[&arguments[..], &["--json"]].concat()).json();
    assert_eq!(line["properties"][0]["file"], "design/parts/grow.lus");
}

#[test]
fn the_printed_command_replays_the_trace() {
    let sandbox = Sandbox::new();
    sandbox.write("it's $mine.lus", FALSIFIED);
    let run = quickly(&sandbox, &["it's $mine.lus", "--traces", "my traces"]).exits(40);
    assert!(sandbox.read("my traces/it_s_mine/small.vcd").contains("$enddefinitions"));
    let replay = run.stdout.lines().find(|line| line.contains("lusproof sim")).unwrap();
    sandbox.shell(replay).exits(40).says("small");
}

#[test]
fn colour_comes_only_where_it_is_wanted() {
    let sandbox = model(VALID);
    let has_colour = |settings: &[(&str, &str)]| {
        let mut command = sandbox.command(BINARY);
        command.args(["prove", "--no-check", "model.lus"]).env_remove("NO_COLOR").envs(settings.iter().copied());
        Run::of(&mut command).exits(0).stdout.contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn quiet_gives_a_line_a_file() {
    let run = quickly(&suite(), &["valid.lus", "falsified.lus", "--quiet"]).exits(40);
    assert_eq!(run.stdout.lines().count(), 3);
    run.says("2 files: 2 valid, 1 falsified");
}

#[test]
fn shells_complete_the_options() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        sandbox.lusproof(&["completions", shell]).exits(0).says("strengthen");
    }
}
