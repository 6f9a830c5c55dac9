use crate::support::Sandbox;
use crate::{RESERVE, prove};

#[test]
fn one_thread_gives_the_same_certificate_every_time() {
    let proof = || {
        let sandbox = Sandbox::new();
        sandbox.write("model.lus", RESERVE).lusproof(&["gen", "model.lus", "--jobs", "1"]).exits(0);
        sandbox.read("coq/certs/model/Proof.v")
    };
    assert_eq!(proof(), proof());
}

#[test]
fn hundreds_of_properties_get_their_own_verdicts() {
    let checks: String = (0..300).map(|limit| format!("check \"below_{limit}\" n <> {limit};\n")).collect();
    let text = format!(
        "node top(tick: bool) returns (n: int); let n = 0 -> if tick then (pre n + 2) mod 40 else pre n;\n{checks}tel"
    );
    let (status, answer) = prove(&text, &[]);
    assert_eq!(status, 40);
    for (limit, property) in answer["properties"].as_array().unwrap().iter().enumerate() {
        let verdict = if limit < 40 && limit % 2 == 0 { "falsified" } else { "valid" };
        assert_eq!((&property["verdict"], &property["certified"]), (&verdict.into(), &true.into()), "{limit}");
    }
}

#[test]
fn running_out_of_time_keeps_what_is_decided_and_gives_the_depth() {
    let text = "node top(tick: bool) returns (n: int);
        let n = 0 -> pre n + 1; check n < 1000000000000; check n >= 0; tel";
    let (status, answer) = prove(text, &["--timeout", "1"]);
    let [far, natural] = [0, 1].map(|index| &answer["properties"][index]);
    assert_eq!((status, &far["reason"], &natural["certified"]), (30, &"time ran out".into(), &true.into()));
    assert!(far["depth"].as_u64() > Some(0));
}
