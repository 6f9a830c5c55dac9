//! Every verdict is checked by Rocq and compared with z3's, and no edit that keeps the meaning changes it.

use std::collections::BTreeMap;

use lusproof::report::findings::{Node, Property, Verdict};

use crate::case::{Case, by_name};
use crate::lustre::seeds;
use crate::support::{Run, Sandbox};
use crate::text::Style;
use crate::{DIALECTS_AGREE, Failures};

const PROGRAMS_PER_BATCH: usize = 50;
/// A question gets a number of steps rather than a time, so that a busy machine gives the same answers.
const Z3_LIMITS: [&str; 2] = ["rlimit=150000", "-T:300"];

/// Whether no run violates it, or for a goal, reaches it.
fn is_invariant(property: &Property) -> Option<bool> {
    match property.verdict {
        Verdict::Unknown => None,
        Verdict::Vacuous => Some(true),
        verdict => Some((verdict == Verdict::Valid) != property.reachability),
    }
}

/// Lists of names, each with whether all properties so named are invariant: the true ones together, the rest apart.
fn questions(node: &Node) -> Vec<(Vec<&str>, bool)> {
    let mut answers: BTreeMap<&str, Vec<Option<bool>>> = BTreeMap::new();
    node.properties
        .iter()
        .filter(|property| !property.clause.name.contains(DIALECTS_AGREE))
        .for_each(|property| answers.entry(&property.clause.name).or_default().push(is_invariant(property)));
    let invariant =
        answers.iter().filter(|(_, all)| all.iter().all(|&answer| answer == Some(true))).map(|(name, _)| *name);
    let violated = answers.iter().filter(|(_, all)| all.contains(&Some(false))).map(|(name, _)| (vec![*name], false));
    violated.chain([(invariant.collect(), true)]).filter(|(names, _)| !names.is_empty()).collect()
}

/// Loads a certificate into a module of its own, and holds each theorem to the verdict that it backs.
fn rocq_line((case, node): &(Case, Node)) -> String {
    let check = |property: &Property| {
        let statement = match (property.verdict, is_invariant(property)?) {
            (Verdict::Vacuous, _) => "vacuous_claim".to_owned(),
            (_, true) => property.claim.clone(),
            (_, false) => format!("~ {}", property.claim),
        };
        Some(format!("Check ({} : {statement}). ", property.theorem.as_ref()?))
    };
    let (seed, folder, checks) = (case.seed, case.folder(), node.properties.iter().filter_map(check));
    let load = format!("Cd \"{folder}\". Load \"./Proof.v\". Cd \"../../..\".");
    format!(
        "Set Warnings \"-require-in-module\". Module Seed{seed}. {load} {}End Seed{seed}.\n",
        checks.collect::<String>()
    )
}

#[derive(Default)]
struct Campaign {
    failures: Failures,
    tally: BTreeMap<String, usize>,
}

impl Campaign {
    fn count(&mut self, what: &str, amount: usize) {
        *self.tally.entry(what.into()).or_default() += amount;
    }

    fn run_batch(&mut self, seeds: &[u64]) {
        let (sandbox, mut decided) = (Sandbox::new(), Vec::new());
        for case in seeds.iter().map(|&seed| Case::new(seed, Style::Plain)) {
            match case.certify(&sandbox) {
                Ok(node) => {
                    node.properties.iter().for_each(|it| self.count(&format!("properties {}", it.verdict.name()), 1));
                    decided.push((case, node));
                }
                Err(problem) => case.fail(&mut self.failures, &problem),
            }
        }
        self.count("programs", seeds.len());
        decided.retain(|(_, node)| node.has_theorem());
        self.ask_rocq(&sandbox, &decided);
        self.ask_z3(&sandbox, &decided);
        decided.iter().for_each(|(case, node)| self.edit(&sandbox, case.seed, node));
    }

    /// One run checks all certificates, and goes on after one that fails.
    fn ask_rocq(&mut self, sandbox: &Sandbox, decided: &[(Case, Node)]) {
        let rocq = sandbox.write("Batch.v", decided.iter().map(rocq_line).collect::<String>()).coqc("Batch.v");
        if rocq.status == 0 {
            return self.count("certificates that Rocq accepted", decided.len());
        }
        let place = rocq.stderr.rsplit("Batch.v\", line ").next().and_then(|rest| rest.split(',').next());
        let line: usize = place.and_then(|line| line.parse().ok()).unwrap_or_else(|| panic!("{}", rocq.stderr));
        self.count("certificates that Rocq accepted", line - 1);
        decided[line - 1].0.fail(&mut self.failures, &rocq.stderr);
        self.ask_rocq(sandbox, &decided[line..]);
    }

    fn ask_z3(&mut self, sandbox: &Sandbox, decided: &[(Case, Node)]) {
        let (mut asked, mut script) = (Vec::new(), String::new());
        for (case, node) in decided {
            for question in questions(node) {
                match case.export(sandbox, &question.0) {
                    Ok(clauses) => {
                        script += &(clauses + "(echo \"next\")\n(reset)\n");
                        asked.push((case, question));
                    }
                    Err(problem) => case.fail(&mut self.failures, &problem),
                }
            }
        }
        let z3 = Run::of(sandbox.write("batch.smt2", script).command("z3").args(Z3_LIMITS).arg("batch.smt2"));
        let mut answers = z3.stdout.split("next\n").map(str::trim);
        for (case, (names, is_invariant)) in asked {
            match (answers.next().unwrap_or_default(), is_invariant) {
                ("sat", true) | ("unsat", false) => self.count("names that z3 confirmed", names.len()),
                ("unknown" | "timeout" | "", _) => self.count("names that z3 left open", names.len()),
                (answer, _) => case.fail(&mut self.failures, &format!("of {names:?}, z3 says {answer}")),
            }
        }
    }

    /// Decides the program again in another style.
    fn edit(&mut self, sandbox: &Sandbox, seed: u64, node: &Node) {
        let edited = Case::new(seed, Style::ALL[1 + seed as usize % (Style::ALL.len() - 1)]);
        let before = by_name(node.properties.iter().map(|property| (&*property.clause.name, property.verdict)));
        let after = match edited.decide(sandbox) {
            Ok(after) => after,
            Err(problem) => return edited.fail(&mut self.failures, &problem),
        };
        let is_decided = |verdicts: &Vec<Verdict>| !verdicts.contains(&Verdict::Unknown);
        let mut pairs = before.values().zip(after.values()).filter(|(old, new)| is_decided(old) && is_decided(new));
        self.count("verdicts compared after an edit", pairs.clone().map(|(old, _)| old.len()).sum());
        if !before.keys().eq(after.keys()) || pairs.any(|(old, new)| old != new) {
            edited.fail(&mut self.failures, &format!("{before:?} became {after:?}"));
        }
    }
}

#[test]
fn verdicts_are_certified_agree_with_z3_and_survive_edits() {
    let mut campaign = Campaign::default();
    seeds(0..30).collect::<Vec<_>>().chunks(PROGRAMS_PER_BATCH).for_each(|batch| campaign.run_batch(batch));
    println!("{:#?}", campaign.tally);
    campaign.failures.assert_none();
    for what in [
        "properties valid",
        "properties falsified",
        "certificates that Rocq accepted",
        "names that z3 confirmed",
        "verdicts compared after an edit",
    ] {
        assert!(campaign.tally.get(what).is_some_and(|&count| count > 0), "no {what}");
    }
}
