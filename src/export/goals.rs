//! The goals of k-induction, each a problem of its own that is unsatisfiable if the goal holds.

use serde::Serialize;

use super::terms::{Declaration, Oracles, Printer, conjunction};
use crate::engine::Induction;
use crate::nlustre::Node;

#[derive(Serialize)]
struct Script<'a> {
    node: &'a str,
    oracles: Vec<Declaration>,
    goals: Vec<Goal<'a>>,
}

#[derive(Serialize)]
struct Goal<'a> {
    k: usize,
    properties: Vec<&'a str>,
    lemmas: usize,
    is_base: bool,
    last: usize,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    streams: Vec<Declaration>,
    facts: Vec<String>,
    claim: String,
}

/// The `k` base goals and the step goal of each induction. Each may rely on those before it.
pub fn smt2(node: &Node, inductions: &[Induction]) -> String {
    let printer = Printer::new(node, Oracles::Functions);
    let claim = |induction: &Induction, step| {
        let properties = induction.properties.iter().map(|&property| &node.properties[property].expr);
        conjunction(properties.chain(&induction.lemmas).map(|expr| printer.term(expr, step)).collect())
    };
    let mut goals = Vec::new();
    for (index, induction) in inductions.iter().enumerate() {
        for last in 0..=induction.k {
            let is_base = last < induction.k;
            let steps = (0..=last).map(|step| {
                let mut facts = if is_base || step > 0 { printer.links(step) } else { Vec::new() };
                facts.extend(printer.constraints(step));
                facts.extend(inductions[..index].iter().map(|earlier| claim(earlier, step)));
                let streams = node.vars().map(|var| printer.declaration(var, step)).collect();
                Step { streams, facts, claim: claim(induction, step) }
            });
            let properties = induction.properties.iter().map(|&property| &*node.properties[property].name).collect();
            let (k, lemmas) = (induction.k, induction.lemmas.len());
            goals.push(Goal { k, properties, lemmas, is_base, last, steps: steps.collect() });
        }
    }
    let script = Script { node: &node.name, oracles: printer.oracles(), goals };
    super::fill(include_str!("../../templates/export/goals.smt2.hbs"), &script)
}
