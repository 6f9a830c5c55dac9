use crate::{RESERVE, certified, lemmas, prove};

const PLAIN: [&str; 4] = ["--strengthen", "none", "-k", "1"];

#[test]
fn a_hint_may_name_a_callees_variable() {
    certified("valid", RESERVE, &[&PLAIN[..], &["--lemma", "tally.n >= 0"]].concat());
}

#[test]
fn a_printed_lemma_is_accepted_back() {
    let found = certified("valid", RESERVE, &[]);
    let hints = lemmas(&found).into_iter().flat_map(|lemma| ["--lemma", lemma]);
    certified("valid", RESERVE, &PLAIN.into_iter().chain(hints).collect::<Vec<_>>());
}

#[test]
fn a_false_hint_is_dropped_and_proves_nothing() {
    let (status, answer) = prove(RESERVE, &[&PLAIN[..], &["--lemma", "spare = 0"]].concat());
    assert_eq!((status, &answer["nodes"][0]["dropped_hints"][0]), (30, &"spare = 0".into()));
}

#[test]
fn a_hint_that_is_not_lustre_is_refused_with_the_cause() {
    for (hint, cause) in
        [("spar >= 0", "`spar`"), ("spare + 1", "type bool"), ("spare >= 0.5", "`0.5` should be of type int")]
    {
        let (status, answer) = prove(RESERVE, &["--lemma", hint]);
        assert_eq!(status, 3);
        assert!(answer["errors"][0]["message"].as_str().unwrap().contains(cause), "{answer}");
    }
}
