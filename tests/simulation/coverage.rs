//! `lusproof tests`.

use crate::sandbox;
use crate::support::Sandbox;

const TANK: &str = "node top(fill: bool) returns (level: int);
(*@contract
  mode filling ( require fill; );
  mode resting ( require not fill; );
  mode flooded ( require (0 -> pre level) > 3; );
*)
var before: int;
let
  before = 0 -> pre level;
  level = if before = 3 then 0 else if fill then before + 1 else before;
tel";

/// The rows of the index: goal, place, result, file.
fn index(folder: &Sandbox) -> Vec<Vec<String>> {
    folder.read("suite/tests.tsv").lines().skip(1).map(|row| row.split('\t').map(str::to_owned).collect()).collect()
}

#[test]
fn each_goal_gets_a_test_that_reaches_it_or_a_certificate() {
    let folder = sandbox(TANK);
    folder.run("tests a.lus --out suite").exits(0);
    let (reached, others): (Vec<_>, Vec<_>) = index(&folder).into_iter().partition(|row| row[2] == "reached");
    assert!(others.len() == 1 && others[0][0].contains("flooded") && others[0][2] == "unreachable", "{others:?}");
    assert_eq!(reached.len(), 2 + 4);
    for row in reached {
        folder.run(&format!("sim a.lus --inputs suite/{}", row[3])).exits(0);
        folder
            .run(&format!("sim a.lus --coverage --inputs suite/{}", row[3]))
            .says(&format!("`{}` is reached", row[0]));
    }
    folder.run("check suite/coq").says("flooded");
}

#[test]
fn a_second_run_removes_stale_tests_and_keeps_the_files_of_the_user() {
    let folder = sandbox(TANK);
    folder.run("tests a.lus --out suite --no-check").exits(0);
    let file = |goal: &str| format!("suite/{}", index(&folder).iter().find(|row| row[0].contains(goal)).unwrap()[3]);
    let (filling, resting) = (file("filling"), file("resting"));
    folder.write(&filling, "fill\ntrue\ntrue\n").edit("a.lus", "resting", "idle");
    folder.run("tests a.lus --out suite --no-check").exits(0);
    assert!(!folder.path(&resting).exists());
    assert_eq!(folder.read(&filling), "fill\ntrue\ntrue\n");
    assert_ne!(file("filling"), filling);
}

#[test]
fn the_index_names_each_main_node_and_keeps_labels_as_text() {
    let node = |name| format!("node {name}(x: int) returns (); let check reachable \"=1+{name}\" x > 0; tel\n");
    let folder = sandbox(&(node("first") + &node("second")));
    let output = folder.run("tests a.lus --out suite --no-check").exits(0);
    let rows = index(&folder);
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| [&row[0], &row[4]])),
        [["'=1+first", "first"], ["'=1+second", "second"]]
    );
    folder.replay(&output).exits(0).says("`=1+first` is reached");
}
