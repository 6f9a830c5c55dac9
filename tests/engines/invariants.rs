//! Properties that plain k-induction cannot prove.

use crate::{RESERVE, certified, lemmas, prove};

#[track_caller]
fn needs_lemmas(text: &str, options: &[&str]) -> serde_json::Value {
    let (status, plain) = prove(text, &["--strengthen", "none", "-k", "6", "--no-check"]);
    assert_eq!((status, &plain["properties"][0]["reason"]), (30, &"induction fails at k = 6".into()));
    certified("valid", text, options)
}

#[test]
fn a_bound_is_found_and_nothing_else_is_kept() {
    assert_eq!(lemmas(&needs_lemmas(RESERVE, &[])), ["true -> pre spare >= 0"]);
}

#[test]
fn rewriting_alone_finds_what_the_property_demands_of_the_memories() {
    let text = "
        node top(go: bool) returns (ok: bool); var armed, fired: bool;
        let
          armed = false -> pre armed or go;
          fired = false -> pre fired or (pre armed and go);
          ok = true -> (go and pre fired => pre armed);
        tel";
    assert_eq!(needs_lemmas(text, &["--strengthen", "egg"])["engine"], "egg");
}

#[test]
fn an_affine_equality_under_an_observer() {
    let text = "
        node top(put, take: bool) returns (ok: bool); var stock, made, sold: int; fair: bool;
        let
          fair = not (put and take) and (true -> pre fair);
          made = 0 -> pre made + (if put then 3 else 0);
          sold = 0 -> pre sold + (if take then 1 else 0);
          stock = 0 -> if put then pre stock + 3 else if take then pre stock - 1 else pre stock;
          ok = fair and made = 3000 and sold = 1000 => stock = 2000;
        tel";
    needs_lemmas(text, &[]);
}

#[test]
fn a_congruence() {
    let text = "node top(a, b: bool) returns (ok: bool); var n: int;
        let n = 1 -> pre n + (if a then 9 else 0) - (if b then 15 else 0); ok = n <> 500; tel";
    assert_eq!(lemmas(&needs_lemmas(text, &[])), ["true -> pre n mod 3 = 1"]);
}

#[test]
fn an_inequality_between_three_counters() {
    let text = "
        node count(tick: bool) returns (n: int); let n = (0 -> pre n) + (if tick then 1 else 0); tel
        node top(a, b, c: bool) returns (ok: bool); var x, y, z: int;
        let
          x = count(a); y = count(b); z = count(c and (a or b));
          ok = x = 40 and y = 50 => z <= 90;
        tel";
    needs_lemmas(text, &[]);
}

#[test]
fn a_bound_on_reals() {
    let text = "
        node top(u: real; show: bool) returns (ok: bool); var level, shown: real;
        let
          assert 0.0 <= u and u <= 4.0;
          level = 0.0 -> 0.75 * pre level + 0.25 * u;
          shown = 0.0 -> if show then level else pre shown;
          ok = shown <= 4.0;
        tel";
    needs_lemmas(text, &[]);
}

#[test]
fn the_given_k_is_kept_when_lemmas_are_found() {
    assert_eq!(certified("valid", RESERVE, &["-k", "3"])["k"], 3);
}

#[test]
fn runs_that_end_prove_what_holds_until_then() {
    let text = "node top(tick: bool) returns (ok: bool); var n: int;
        let n = 0 -> pre n + 1; assert n <> 4; ok = n < 100; tel";
    let (status, answer) = prove(text, &[]);
    assert_eq!((status, &answer["nodes"][0]["runs_end_after"]), (0, &4.into()));
}

#[test]
fn a_sum_of_odd_numbers_is_a_square() {
    let text = "node top(tick: bool) returns (ok: bool); var n, sum: int;
        let n = 0 -> pre n + 1; sum = 0 -> pre sum + 2 * n - 1; ok = sum = n * n; tel";
    certified("valid", text, &[]);
}

#[test]
fn flags_that_spell_a_number() {
    let text = "node top(tick: bool) returns (ok: bool); var bit, carry: bool^7; n: int;
        let
          carry[i] = if i = 0 then tick else carry[i - 1] and (false -> pre bit[i - 1]);
          bit[i] = carry[i] xor (false -> pre bit[i]);
          n = ((0 -> pre n) + (if tick then 1 else 0)) mod 128;
          ok = bit[6] = (n >= 64);
        tel";
    needs_lemmas(text, &[]);
}
