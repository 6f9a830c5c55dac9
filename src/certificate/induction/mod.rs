//! From inductions to Rocq theorems that expressions are true at every step of every run of a node.

mod circuit;
mod encode;
mod refutation;
mod rules;
mod script;
mod smtcoq;
mod trim;
mod window;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use serde::Serialize;

use super::digits::Digits;
use super::flat::Flat;
use super::template::{Definition, render};
use super::terms::Terms;
use crate::engine::Induction;
use crate::nlustre::{Equation, Expr, Node, Var};
use trim::Use;
use window::{Goal, Source};

/// With more facts than this, a goal is first tried with those alone that lie in its cone.
const FEW_FACTS: usize = 200;

/// What closes the goals in Rocq.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Backend {
    #[default]
    Builtin,
    SmtCoq,
}

pub struct Request<'a> {
    pub node: &'a Node,
    pub inductions: &'a [Induction],
    pub backend: Backend,
    pub stop: Arc<AtomicBool>,
    pub deadline: Option<Instant>,
}

pub struct Proved {
    /// All of Denotation.v.
    pub denotation: String,
    /// The part of Proof.v that proves `properties_i_hold` for each induction `i`, counted from 1.
    pub proof: String,
    /// For each induction.
    pub used: Vec<Used>,
}

/// The equations and assumptions on which a proof rests.
#[derive(Clone, Debug, Default)]
pub struct Used {
    pub streams: Vec<Var>,
    pub assumptions: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The SMTCoq back end cannot take this program. The text says why.
    Unsupported(String),
    /// The goal of that name was not proved.
    Unproved(String, Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Timeout,
    Interrupted,
    /// The solver gave up on integer or non-linear arithmetic.
    Incomplete,
    /// The goal does not hold, which is a bug in an engine.
    False,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported(why) => write!(f, "{why}"),
            Self::Unproved(goal, Failure::Timeout) => write!(f, "time ran out on the proof of goal {goal}"),
            Self::Unproved(goal, Failure::Interrupted) => write!(f, "the proof of goal {goal} was interrupted"),
            Self::Unproved(goal, Failure::Incomplete) => write!(f, "the solver gave up on the proof of goal {goal}"),
            Self::Unproved(goal, Failure::False) => write!(f, "goal {goal} of the induction that was found is false"),
        }
    }
}

impl std::error::Error for Error {}

#[derive(Serialize)]
struct InductionText {
    number: usize,
    k: usize,
    pieces: Vec<Definition>,
    properties: String,
    lemmas: String,
    /// The inductions whose claims are its facts.
    earlier: Vec<usize>,
    goals: Vec<GoalText>,
}

#[derive(Serialize)]
struct GoalText {
    name: String,
    kind: &'static str,
    from_start: bool,
    last_step: usize,
    /// Those of `data`.
    pieces: Vec<Definition>,
    data: String,
    formula: Option<smtcoq::Formula>,
}

/// Proves each induction in turn, with the earlier ones as facts.
pub fn prove(request: &Request) -> Result<Proved, Error> {
    let mut prover = Prover {
        request,
        flat: Flat::new(request.node),
        lists: Terms::new("claims_piece"),
        data: Terms::new("proof_data"),
        facts: Vec::new(),
        starts: vec![0],
    };
    let (inductions, used): (Vec<_>, _) =
        request.inductions.iter().map(|induction| prover.induction(induction)).collect::<Result<_, _>>()?;
    let data = serde_json::json!({ "inductions": inductions, "smtcoq": request.backend == Backend::SmtCoq });
    Ok(Proved {
        denotation: include_str!("../../../templates/Denotation.v.hbs").to_owned(),
        proof: render(include_str!("../../../templates/Induction.v.hbs"), &data),
        used,
    })
}

struct Prover<'a> {
    request: &'a Request<'a>,
    flat: Flat<'a>,
    lists: Terms,
    data: Terms,
    /// The claims of all inductions so far, each with its place here.
    facts: Vec<(usize, &'a Expr)>,
    /// Where the claims of each induction start among `facts`, and where the last end.
    starts: Vec<usize>,
}

impl<'a> Prover<'a> {
    fn induction(&mut self, induction: &'a Induction) -> Result<(InductionText, Used), Error> {
        let (node, number, k) = (self.request.node, self.starts.len(), induction.k);
        let properties = induction.properties.iter().map(|&index| &node.properties[index].expr);
        let claims: Vec<&Expr> = properties.chain(&induction.lemmas).collect();
        let windows = (0..k).map(|step| (true, step)).chain([(false, k)]);
        let goals: Vec<_> = windows
            .map(|(from_start, last_step)| Goal { node, facts: &self.facts, claims: &claims, from_start, last_step })
            .collect();
        let name = |goal: &Goal| match goal.from_start {
            true => format!("base_{number}_{}", goal.last_step),
            false => format!("step_{number}"),
        };
        let text = |terms: &mut Terms, goal: &Goal, digits: Digits, formula| GoalText {
            name: name(goal),
            kind: if goal.from_start { "base_case" } else { "inductive_step" },
            from_start: goal.from_start,
            last_step: goal.last_step,
            data: terms.data(&digits),
            pieces: terms.take(),
            formula,
        };

        let (mut sources, mut texts) = (BTreeSet::new(), Vec::new());
        let mut earlier = Vec::from_iter(0..number - 1);
        if self.request.backend == Backend::SmtCoq {
            for goal in &goals {
                texts.push(text(
                    &mut self.data,
                    goal,
                    Digits::default(),
                    Some(smtcoq::formula(goal, &self.flat, &mut sources)?),
                ));
            }
        } else {
            let mut scripts = Vec::new();
            for goal in &goals {
                let refutation = self.refute(goal).map_err(|failure| Error::Unproved(name(goal), failure))?;
                let uses = trim::uses(&refutation);
                let whole = refutation.premises.iter().zip(&uses).filter(|(_, used)| **used == Use::Whole);
                sources.extend(whole.map(|(premise, _)| premise.source));
                scripts.push((refutation, uses));
            }
            let facts = |induction: usize| self.starts[induction]..self.starts[induction + 1];
            let is_used = |&induction: &usize| facts(induction).any(|fact| sources.contains(&Source::Fact(fact)));
            earlier.retain(is_used);
            let listed: Vec<usize> = earlier.iter().copied().flat_map(facts).collect();
            for (goal, (refutation, uses)) in goals.iter().zip(scripts) {
                let place = |fact| listed.binary_search(&fact).expect("each fact in use is listed");
                texts.push(text(&mut self.data, goal, script::write(&refutation, &uses, place), None));
            }
        }

        let goal_names = induction.properties.iter().map(|&index| self.flat.goal(index)).collect();
        let properties = self.lists.list("list expr", goal_names, "; ");
        let lemmas = induction.lemmas.iter().map(|lemma| self.flat.expr(lemma)).collect();
        let lemmas = self.lists.list("list expr", lemmas, ";\n  ");
        let pieces = self.lists.take();
        self.facts.extend((self.facts.len()..).zip(claims));
        self.starts.push(self.facts.len());
        let earlier = earlier.iter().map(|induction| induction + 1).collect();
        Ok((InductionText { number, k, pieces, properties, lemmas, earlier, goals: texts }, Used::from(sources)))
    }

    fn refute(&self, goal: &Goal) -> Result<refutation::Refutation, Failure> {
        if goal.facts.len() > FEW_FACTS {
            let cone = cone(goal);
            let is_near = |(_, fact): &(usize, &Expr)| {
                let mut inside = true;
                fact.for_each_var(&mut |var| inside &= cone.contains(&var));
                inside
            };
            let facts: Vec<_> = goal.facts.iter().copied().filter(is_near).collect();
            match refutation::refute(&Goal { facts: &facts, ..*goal }, self.request) {
                Err(Failure::False | Failure::Incomplete) => {}
                result => return result,
            }
        }
        refutation::refute(goal, self.request)
    }
}

/// The streams on which the claims of `goal` depend, at any distance.
fn cone(goal: &Goal) -> BTreeSet<Var> {
    let (mut cone, mut pending) = (BTreeSet::new(), goal.claims.to_vec());
    while let Some(expr) = pending.pop() {
        expr.for_each_var(&mut |var| {
            if let (true, Equation::Def(next) | Equation::Fby(_, next)) =
                (cone.insert(var), &goal.node.stream(var).equation)
            {
                pending.push(next);
            }
        });
    }
    cone
}

impl From<BTreeSet<Source>> for Used {
    fn from(sources: BTreeSet<Source>) -> Self {
        let mut used = Self::default();
        for source in sources {
            match source {
                Source::Equation { var, .. } => used.streams.push(var),
                Source::Assumption(index) => used.assumptions.push(index),
                _ => {}
            }
        }
        used.streams.dedup();
        used
    }
}
