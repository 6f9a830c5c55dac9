//! Every verdict is checked by Rocq and compared with z3's, and no edit that keeps the meaning changes it.

use std::collections::BTreeMap;
use std::time::Duration;

use lusproof::evidence::{Method, Reading};
use lusproof::pipeline::{self, Options};
use lusproof::report::findings::{Node, Property, Verdict};

use crate::lustre::seeds;
use crate::support::{Run, Sandbox};
use crate::text::Style;
use crate::{Failures, generator, reading};

const PROGRAMS_PER_BATCH: usize = 50;
const SEARCH_TIME: Duration = Duration::from_millis(500);
const Z3_MILLISECONDS: u32 = 200;

/// A program, with options that vary with its seed.
struct Case {
    seed: u64,
    text: String,
    options: Options,
}

impl Case {
    fn new(seed: u64, style: Style) -> Self {
        let program = generator::program(seed);
        let int_width = (seed % 23 == 0).then_some(16);
        let reading = Reading { runtime_errors: seed % 7 == 0, int_width, ..reading(&program) };
        let method = Method { compositional: seed % 3 == 0, ..Method::default() };
        let options = Options { reading, method, check: false, timeout: SEARCH_TIME, ..Options::default() };
        Self { seed, text: style.program(&program), options }
    }

    fn file(&self) -> String {
        format!("p{}.lus", self.seed)
    }

    fn decide(&self, sandbox: &Sandbox, out: Option<&str>) -> Result<Node, String> {
        let options = Options { out: out.map(|folder| sandbox.path(folder)), ..self.options.clone() };
        let mut report = pipeline::prove(sandbox.write(&self.file(), &self.text).path(&self.file()), &options);
        report.failure.map_or_else(|| Ok(report.findings.nodes.remove(0)), |failure| Err(failure.to_string()))
    }

    fn fail(&self, failures: &mut Failures, problem: &str) {
        let arguments = [self.options.reading.arguments(), self.options.method.arguments()].concat();
        failures.add(self.seed, &self.text, &format!("{}: {problem}", arguments.join(" ")));
    }

    /// Horn clauses that are satisfiable if the properties of these names are invariant.
    fn export(&self, sandbox: &Sandbox, names: &[&str]) -> String {
        let reading =
            Reading { properties: names.iter().map(|&name| name.into()).collect(), ..self.options.reading.clone() };
        let arguments = [vec!["show".into(), self.file(), "--chc".into()], reading.arguments()].concat();
        sandbox.lusproof(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).exits(0).stdout
    }
}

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
        .for_each(|property| answers.entry(&property.clause.name).or_default().push(is_invariant(property)));
    let invariant =
        answers.iter().filter(|(_, all)| all.iter().all(|&answer| answer == Some(true))).map(|(name, _)| *name);
    let violated = answers.iter().filter(|(_, all)| all.contains(&Some(false))).map(|(name, _)| (vec![*name], false));
    violated.chain([(invariant.collect(), true)]).filter(|(names, _)| !names.is_empty()).collect()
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
            match case.decide(&sandbox, Some("coq")) {
                Ok(node) if node.properties.iter().all(|it| it.theorem.is_some() || it.verdict == Verdict::Unknown) => {
                    node.properties.iter().for_each(|it| self.count(&format!("properties {}", it.verdict.name()), 1));
                    decided.push((case, node));
                }
                Ok(_) => case.fail(&mut self.failures, "a verdict has no theorem"),
                Err(problem) => case.fail(&mut self.failures, &problem),
            }
        }
        self.count("programs", seeds.len());
        self.ask_rocq(
            &sandbox,
            &decided.iter().filter(|(_, node)| node.has_theorem()).map(|(case, _)| case).collect::<Vec<_>>(),
        );
        self.ask_z3(&sandbox, &decided);
    }

    /// One run checks all certificates, each from the same fresh state.
    fn ask_rocq(&mut self, sandbox: &Sandbox, cases: &[&Case]) {
        let load = |case: &&Case| {
            format!(
                "Module Seed{0}. Cd \"coq/certs/p{0}\". Load \"./Proof.v\". Cd \"../../..\". End Seed{0}.\n",
                case.seed
            )
        };
        let rocq = sandbox.write("Batch.v", cases.iter().map(load).collect::<String>()).coqc("Batch.v");
        if rocq.status == 0 {
            return self.count("certificates that Rocq accepted", cases.len());
        }
        let place = rocq
            .stderr
            .rsplit("Batch.v\", line ")
            .next()
            .and_then(|rest| rest.split(',').next()?.parse::<usize>().ok());
        let line = place.unwrap_or_else(|| panic!("{}", rocq.stderr));
        self.count("certificates that Rocq accepted", line - 1);
        cases[line - 1].fail(&mut self.failures, &rocq.stderr);
        self.ask_rocq(sandbox, &cases[line..]);
    }

    fn ask_z3(&mut self, sandbox: &Sandbox, decided: &[(Case, Node)]) {
        let asked: Vec<_> =
            decided.iter().flat_map(|(case, node)| questions(node).into_iter().map(move |it| (case, it))).collect();
        let scripts = asked.iter().map(|(case, (names, _))| case.export(sandbox, names) + "(echo \"next\")\n(reset)\n");
        sandbox.write("batch.smt2", scripts.collect::<String>());
        let z3 = Run::of(sandbox.command("z3").args([&format!("-t:{Z3_MILLISECONDS}"), "batch.smt2"]));
        let mut answers = z3.stdout.split("next\n").map(str::trim);
        for (case, (names, is_invariant)) in asked {
            match (answers.next().unwrap_or_default(), is_invariant) {
                ("sat", true) | ("unsat", false) => self.count("names that z3 confirmed", names.len()),
                ("unknown" | "", _) => self.count("names that z3 left open", names.len()),
                (answer, _) => case.fail(&mut self.failures, &format!("of {names:?}, z3 says {answer}")),
            }
        }
    }
}

#[test]
fn verdicts_are_certified_and_agree_with_z3() {
    let mut campaign = Campaign::default();
    seeds(0..30).collect::<Vec<_>>().chunks(PROGRAMS_PER_BATCH).for_each(|batch| campaign.run_batch(batch));
    println!("{:#?}", campaign.tally);
    campaign.failures.assert_none();
    for what in
        ["properties valid", "properties falsified", "certificates that Rocq accepted", "names that z3 confirmed"]
    {
        assert!(campaign.tally.get(what).is_some_and(|&count| count > 0), "no {what}");
    }
}

#[test]
fn edits_that_keep_the_meaning_keep_the_verdicts() {
    let (sandbox, mut failures, mut compared) = (Sandbox::new(), Failures::default(), 0);
    for seed in seeds(100..140) {
        // The names of obligations quote the text.
        let verdicts = |case: &Case| {
            let mut verdicts: BTreeMap<String, Vec<Verdict>> = BTreeMap::new();
            for property in case.decide(&sandbox, None)?.properties.iter().filter(|it| !it.clause.name.contains(' ')) {
                verdicts.entry(property.clause.name.clone()).or_default().push(property.verdict);
            }
            verdicts.values_mut().for_each(|instances| instances.sort());
            Ok::<_, String>(verdicts)
        };
        let edited = Case::new(seed, Style::ALL[1 + seed as usize % (Style::ALL.len() - 1)]);
        match (verdicts(&Case::new(seed, Style::Plain)), verdicts(&edited)) {
            (Ok(before), Ok(after)) if before.keys().eq(after.keys()) => {
                let pairs = before.values().zip(after.values());
                for (old, new) in
                    pairs.filter(|(old, new)| !old.contains(&Verdict::Unknown) && !new.contains(&Verdict::Unknown))
                {
                    compared += old.len();
                    if old != new {
                        edited.fail(&mut failures, &format!("{before:?} became {after:?}"));
                    }
                }
            }
            (before, after) => edited.fail(&mut failures, &format!("{before:?} became {after:?}")),
        }
    }
    println!("{compared} verdicts were kept");
    failures.assert_none();
    assert!(compared > 0);
}
