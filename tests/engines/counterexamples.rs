use serde_json::json;

use crate::certified;

#[test]
fn the_trace_is_shortest_and_its_values_are_small_and_steady() {
    let text = "node top(add, noise: int; flag: bool) returns (ok: bool); var sum: int;
        let assert 0 <= add and add <= 1; sum = (0 -> pre sum) + add; ok = sum < 4 or (flag and noise > 90); tel";
    let step = json!({"add": "1", "noise": "0", "flag": false});
    assert_eq!(certified("falsified", text, &[])["trace"], json!([step, step, step, step]));
}

#[test]
fn a_button_held_for_thousands_of_steps() {
    let text = "node top(held: bool) returns (ok: bool); var n: int;
        let n = if held then (0 -> pre n) + 1 else 0; ok = n < 3000; tel";
    assert_eq!(certified("falsified", text, &[])["trace"].as_array().map(Vec::len), Some(3000));
}

#[test]
fn a_code_that_random_inputs_never_hit() {
    let text = "node top(key: int) returns (ok: bool); var stage: int;
        let stage = 0 -> if key = 977 * pre stage + 31 then pre stage + 1 else 0; ok = stage < 25; tel";
    assert_eq!(certified("falsified", text, &[])["trace"].as_array().map(Vec::len), Some(26));
}

#[test]
fn a_lemma_may_not_take_one_answer_of_the_oracle_for_all() {
    let text = "function imported scale(x: int) returns (y: int);
        node top(key: int) returns (ok: bool); var n, stage: int;
        let
          n = 0 fby n;
          stage = 0 fby (if key = 977 * stage + 31 then stage + 1 else 0);
          ok = stage < 40 or scale(n) <= 0;
        tel";
    for strengthen in ["egg", "all"] {
        certified("falsified", text, &["--strengthen", strengthen]);
    }
}
