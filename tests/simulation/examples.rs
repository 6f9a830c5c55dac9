//! The actor network, and the incremental proof of LustreSpec clauses.

use crate::sandbox;
use crate::support::Sandbox;

fn actors() -> Sandbox {
    Sandbox::with_examples(&["actors/network.lus", "actors/library.inc"])
}

#[test]
fn the_actor_network_keeps_its_contract_without_deadlock_or_overflow() {
    let output = actors().run("prove actors/network.lus --json").exits(0);
    for name in ["catches up", "no deadlock", "no overflow"] {
        assert_eq!(output.property(name)["certified"], true, "{name}");
    }
}

#[test]
fn the_actor_network_deadlocks_without_its_precondition() {
    let output = actors().run("prove actors/network.lus --node any_code --json").exits(40);
    let deadlock = output.property("no deadlock");
    assert_eq!((&deadlock["verdict"], &deadlock["certified"]), (&"falsified".into(), &true.into()));
    let code = &deadlock["trace"][0]["code.value"];
    assert!(code != "0" && code != "1", "{deadlock}");
}

/// Without lemmas, `sum_positive` is inductive only together with a clause on `n`.
#[test]
fn a_lustrespec_clause_is_proved_through_an_earlier_one_but_never_through_a_false_one() {
    let verdicts = |earlier: &str| {
        let folder = sandbox(&format!(
            "node top(x: int) returns (n, sum: int)
             behavior Counting {{ ensures earlier {{ {earlier} }} ensures sum_positive {{ sum >= 0 }} }}
             let n = 0 -> pre n + (if x > 0 then 1 else 0); sum = 0 -> pre sum + n; tel"
        ));
        let properties = folder.run("prove a.lus --strengthen none -k 1 --json").properties();
        properties.iter().map(|property| property["verdict"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(verdicts("n >= 0"), ["valid", "valid"]);
    assert_eq!(verdicts("n >= 1"), ["falsified", "unknown"]);
}
