//! No change to the proof data makes Rocq accept a false claim. `MUTANTS` says how many are tried.
//!
//! Each false program has a true twin, whose data is as near to a proof as any can be, and is what gets mutated.

use std::collections::BTreeSet;

use lusproof::certificate::digits::Digits;

use crate::support::Sandbox;
use crate::{PROOF, digits};

/// The rest of a node, in which `#` is the first text in the true twin and the second in the false one, and its `k`.
const TWINS: [(&str, &str, &str, &str); 10] = [
    ("var n: int; let n = 0 fby (if a then n # 2 else n); check n >= 0;", "+", "-", "1"),
    ("var n: int; let n = 0 fby (if a then 0 else if b then n + 1 else 3 # n); check n >= 0;", "+", "-", "1"),
    (
        "var n, m: int; let assert x >= 0; n = 5 fby (n # 37 * x); m = 0 fby (m + n); check n > 0 and m > -1;",
        "+",
        "-",
        "1",
    ),
    ("var n, m: int; let n = 1 fby m; m = 2 fby (n # small); check n > 0;", "+", "-", "2"),
    ("let check ((a xor b) # (a and b)) = (a or b) and small < 9;", "or", "and", "0"),
    ("let check 3 * x + # * y <> 7 and x mod 5 < 5 and (r < s => r < (r + s) / 2.0);", "6", "5", "0"),
    ("let check x >= 2 and y >= 3 => x * y >= #;", "6", "7", "0"),
    ("let check (x + 1) * (y + 2) <= x * y + 2 * x + y + #;", "2", "1", "0"),
    ("let check y > 0 => x mod y # y - 1 and x = y * (x div y) + x mod y;", "<=", "<", "0"),
    ("let check x = y + 1 => f(x) = f(y + #);", "1", "2", "0"),
];

fn generated(body: &str, k: &str, status: i32) -> Sandbox {
    let source = format!(
        "function imported f(x: int) returns (y: int);
         node top(a, b: bool; x, y: int; small: subrange [0, 8] of int; r, s: real) returns ();
         {body} tel"
    );
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", source).lusproof(&["gen", "p.lus", "-k", k, "--strengthen", "none"]).exits(status);
    sandbox
}

fn edit(data: &mut Vec<u16>, random: &mut fastrand::Rng) {
    let [place, other] = [(); 2].map(|()| random.usize(..data.len()));
    let stretch = place..data.len().min(place + random.usize(1..8));
    match random.u8(..8) {
        0 => drop(data.remove(place)),
        1 => data.insert(place, data[other]),
        2 => data[place] = data[other],
        3 => data[place] = random.u16(..24),
        4 => data[place] ^= 1 << random.u8(..4),
        5 => data.swap(place, other),
        6 => drop(data.drain(stretch)),
        _ => drop(data.splice(other..other, data[stretch].to_vec())),
    }
}

/// As Rocq terms: `data` itself, and then `count` others, all different.
fn mutants(data: &[u16], count: usize, random: &mut fastrand::Rng) -> Vec<String> {
    let term = |data: Vec<u16>| Digits(data).chunks().join(" :: ") + " :: nil";
    let (original, mut terms) = (term(data.into()), BTreeSet::new());
    while terms.len() < count {
        let mut mutant = data.to_vec();
        (0..random.usize(1..=3)).for_each(|_| edit(&mut mutant, random));
        terms.insert(term(mutant));
        terms.remove(&original);
    }
    [original].into_iter().chain(terms).collect()
}

/// Rocq checks `proof` up to its step goal. Returns the step at which each mutant then fails, or `None`.
fn rejections(sandbox: &Sandbox, proof: &str, k: &str, mutants: &[String]) -> Vec<Option<usize>> {
    let check = |data| {
        format!("Compute Checker.Replay.check tables facts_1 claims_1 false {k} (Data.Digits.numbers ({data})).\n")
    };
    let run =
        sandbox.write(PROOF, proof.to_owned() + &String::from_iter(mutants.iter().map(check))).coqc(PROOF).exits(0);
    let answers = run.stdout.lines().filter_map(|line| line.trim().strip_prefix("= "));
    let step = |answer: &str| answer.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
    let steps = Vec::from_iter(answers.map(|answer| (!answer.ends_with("Accepted")).then(|| step(answer))));
    assert_eq!(steps.len(), mutants.len());
    steps
}

#[test]
fn no_mutation_of_the_data_proves_a_false_claim() {
    let count = std::env::var("MUTANTS").map_or(200, |count| count.parse().unwrap()) / TWINS.len();
    let mut random = fastrand::Rng::with_seed(7);
    let (mut far, mut harmless) = (0, 0);
    for (body, truth, lie, k) in TWINS {
        let (valid, falsified) =
            (generated(&body.replace('#', truth), k, 0), generated(&body.replace('#', lie), k, 40));
        let text = valid.read(PROOF);
        let (proof, _) = text.split_once("Lemma step_1 :").unwrap();
        let mut data = digits(proof.rsplit_once("Qed.").unwrap().1);
        data.truncate(data.iter().rposition(|&digit| digit != 0).unwrap() + 2);
        let mutants = mutants(&data, count, &mut random);

        let of_truth = rejections(&valid, proof, k, &mutants);
        assert_eq!(of_truth[0], None, "{body}");
        harmless += of_truth[1..].iter().filter(|step| step.is_none()).count();
        // The base goals have passed, so it is the step goal that is false.
        let of_lie = rejections(&falsified, proof, k, &mutants);
        assert_eq!(of_lie.iter().position(Option::is_none).map(|index| &mutants[index]), None, "{body}");
        far += of_lie[1..].iter().filter(|&&step| step >= of_lie[0]).count();
    }
    println!("{} mutants of false claims, none accepted.", count * TWINS.len());
    println!("{far} got as far as the unchanged data or further. {harmless} still prove the true twin.");
    assert!(far > 0);
}
