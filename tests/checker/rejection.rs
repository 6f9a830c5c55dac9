//! Faults planted in a generated certificate, each of which Rocq must reject.

use lusproof::certificate::digits::Digits;

use crate::support::Sandbox;
use crate::{PROOF, digits};

const NLUSTRE: &str = "coq/certs/p/NLustre.v";

/// The property needs a lemma, and its proof a Farkas combination with the weight 37.
const SOURCE: &str = "node top(up: bool; gain: int) returns (ok: bool); var x, y: int;
let
  assert gain >= 0;
  x = 5 -> if up then pre x + 37 * gain else pre x;
  y = 0 -> pre y + pre x;
  ok = y >= 0;
tel";

fn generated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", SOURCE).lusproof(&["gen", "p.lus", "-k", "1"]).exits(0);
    sandbox
}

#[track_caller]
fn assert_rejected(sandbox: &Sandbox) {
    sandbox.coqc(PROOF).exits(1).says("inductive_step").says("is rejected at its step");
}

/// Rewrites the data of the inductive step.
fn edit_digits(sandbox: &Sandbox, edit: impl FnOnce(&mut Vec<u16>)) {
    let text = sandbox.read(PROOF);
    let (_, data) = text.split_once("proof_data_2 : rows := \n(row").unwrap();
    let old = format!("\n(row{}", data.split_once('.').unwrap().0);
    let mut digits = digits(&old);
    edit(&mut digits);
    sandbox.edit(PROOF, &old, &Digits(digits).chunks()[0]);
}

#[test]
fn the_certificate_passes_when_rewritten_without_a_fault() {
    let sandbox = generated();
    edit_digits(&sandbox, |_| {});
    sandbox.coqc(PROOF).exits(0);
}

#[test]
fn a_false_lemma_is_rejected() {
    let sandbox = generated();
    let start = "Definition lemmas_1 : list expr := [";
    sandbox.edit(PROOF, start, &format!("{start} (y'' <= 1000)%flat%Z;")).coqc(PROOF).exits(1).says("is rejected");
}

#[test]
fn a_changed_equation_is_rejected() {
    assert_rejected(generated().edit(NLUSTRE, "+ 37 *", "- 37 *"));
}

#[test]
fn a_wrong_farkas_coefficient_is_rejected() {
    let sandbox = generated();
    edit_digits(&sandbox, |digits| *digits.iter_mut().rfind(|digit| **digit == 4 * 37).unwrap() = 4 * 38);
    assert_rejected(&sandbox);
}

#[test]
fn a_dropped_hint_is_rejected() {
    let sandbox = generated();
    edit_digits(&sandbox, |digits| {
        // The last step is: rule 1, no literals, the number of hints, the hints. Zeros fill its row.
        let is_last = |&at: &usize| {
            let step = &digits[at..];
            matches!(step, [1, 0, hints @ (1..), rest @ ..] if rest.iter().skip(usize::from(*hints)).all(|&digit| digit == 0))
        };
        let start = (0..digits.len()).find(is_last).unwrap();
        digits[start + 2] -= 1;
        digits.remove(start + 3);
    });
    assert_rejected(&sandbox);
}
