//! Runs the engines on each main node, and turns their answers into findings.

use std::sync::OnceLock;
use std::time::Instant;

use super::{Event, Job};
use crate::core::{Check, InstanceId, Instances, NodeId, SIDES, Value, replay};
use crate::engine::{self, Decision, Induction, Reason, Strengthen, hints};
use crate::evidence::Goal;
use crate::nlustre::{self, Expr, Origin};
use crate::report::findings::{self, Findings, Proof, Property, Verdict, Witness};
use crate::report::trace::{Reading, Role, Signal, Trace};
use crate::report::{Failure, Status, text};

/// A main node after the search.
pub struct Decided<'a> {
    pub instances: &'a Instances<'a>,
    pub node: nlustre::Node,
    pub decision: Decision,
}

/// A main node before the search.
pub struct Problem {
    pub node: nlustre::Node,
    pub hints: Vec<Expr>,
    /// For each of the first `hints`, its index among those that the user gave.
    given: Vec<usize>,
}

impl Job<'_> {
    /// Normalizes each main node. The lemmas of the `earlier` findings become hints where they still make sense.
    pub fn problems(&self, mains: &[Instances], earlier: &Findings) -> Result<Vec<Problem>, Failure> {
        let given = &self.options.method.hints;
        let mut errors: Vec<Vec<_>> = vec![Vec::new(); given.len()];
        let problems = mains.iter().map(|instances| {
            let nodes = earlier.nodes.iter().filter(|node| node.name == instances.main().name);
            let proofs = nodes.flat_map(|node| &node.proofs).filter(|proof| proof.callee.is_none());
            let texts = given.iter().chain(proofs.flat_map(|proof| &proof.lemmas));
            let keep = texts.clone().flat_map(|text| hints::names(text)).collect();
            let mut node = nlustre::normalize(instances, &nlustre::Options { keep, ..Default::default() });
            let may_guess = self.options.method.strengthen == Strengthen::All;
            if may_guess {
                nlustre::merge_twins(&mut node);
            }
            let mut problem = Problem { node, hints: Vec::new(), given: Vec::new() };
            for (index, text) in texts.enumerate() {
                match hints::resolve(&mut problem.node, text) {
                    Ok(hint) => {
                        problem.hints.push(hint);
                        problem.given.extend((index < given.len()).then_some(index));
                    }
                    Err(error) => errors.get_mut(index).into_iter().for_each(|errors| errors.push(error.clone())),
                }
            }
            if may_guess && matches!(self.options.reading.goal, Goal::Refinement(_)) {
                problem.hints.extend(nlustre::namesakes(&problem.node, SIDES));
            }
            problem
        });
        let problems: Vec<Problem> = problems.collect();
        match given.iter().zip(errors).find(|(_, errors)| errors.len() == mains.len()) {
            None => Ok(problems),
            Some((text, mut errors)) => {
                let error = errors.swap_remove(0);
                let help = "a lemma is a Boolean expression; name a callee's variable by its path, as in `count.n`";
                let message = format!("in the lemma `{text}`: {}", error.message);
                Err(Failure::new(Status::Refused, message, error.help.as_deref().unwrap_or(help)))
            }
        }
    }

    /// What the engines are asked about a main node that has `hints` and the whole time limit.
    pub fn engine_options(&self, hints: Vec<Expr>) -> engine::Options {
        let options = self.options;
        engine::Options {
            k: options.method.k,
            strengthen: options.method.strengthen,
            hints,
            timeout: options.timeout,
            jobs: options.jobs,
            interrupt: options.interrupt.clone(),
            minimize: options.explain || options.check || options.out.is_some(),
        }
    }

    /// The main nodes share the time limit: each gets an equal part of what those before it left.
    pub(super) fn search<'a>(
        &self,
        mains: &'a [Instances<'a>],
        earlier: &Findings,
        start: Instant,
        findings: &mut Findings,
    ) -> Result<Vec<Decided<'a>>, Failure> {
        let problems = self.problems(mains, earlier)?;
        let each = mains.iter().zip(problems).zip(&mut findings.nodes).enumerate();
        let decided = each.map(|(done, ((instances, problem), found))| {
            let timeout = self.options.timeout.saturating_sub(start.elapsed()) / (mains.len() - done) as u32;
            let options = engine::Options { timeout, ..self.engine_options(problem.hints) };
            let decision = self.decide(instances, &problem.node, &options, found)?;
            let dropped = decision.dropped_hints.iter().filter_map(|&hint| problem.given.get(hint));
            found.dropped_hints = dropped.map(|&index| self.options.method.hints[index].clone()).collect();
            let decided = Decided { instances, node: problem.node, decision };
            decided.record_proofs(found, options.minimize);
            Ok(decided)
        });
        decided.collect()
    }

    fn decide(
        &self,
        instances: &Instances,
        node: &nlustre::Node,
        options: &engine::Options,
        found: &mut findings::Node,
    ) -> Result<Decision, Failure> {
        (self.on_event)(Event::node(found));
        let announce = |index: usize, verdict: &engine::Verdict| {
            let property = judge(instances, node, index, verdict, found.properties[index].clone())?;
            (self.on_event)(Event::Verdict(property.clone().into()));
            Ok::<_, Failure>(property)
        };
        let announced: Vec<OnceLock<_>> = node.properties.iter().map(|_| OnceLock::new()).collect();
        let on_verdict = |index: usize, verdict: &engine::Verdict| {
            if self.streams {
                let _ = announced[index].set(announce(index, verdict));
            }
        };
        let decision = match self.options.method.compositional {
            true => engine::decide_by_contracts(instances, node, options, &on_verdict),
            false => engine::decide(node, options, &on_verdict),
        };

        let properties = announced.into_iter().zip(&decision.verdicts).enumerate().map(|(index, (early, verdict))| {
            let stands = matches!(verdict, engine::Verdict::Valid { .. } | engine::Verdict::Falsified { .. });
            match early.into_inner() {
                // The engines may have shortened the trace since.
                Some(Ok(_)) if stands => judge(instances, node, index, verdict, found.properties[index].clone()),
                _ => announce(index, verdict),
            }
        });
        found.properties = properties.collect::<Result<_, _>>()?;
        Ok(decision)
    }
}

/// Fills in `property` from the engines' verdict. A counterexample counts only if the interpreter confirms it.
fn judge(
    instances: &Instances,
    node: &nlustre::Node,
    index: usize,
    verdict: &engine::Verdict,
    mut property: Property,
) -> Result<Property, Failure> {
    let (holds, fails) = match property.reachability {
        false => (Verdict::Valid, Verdict::Falsified),
        true => (Verdict::Falsified, Verdict::Valid),
    };
    match verdict {
        engine::Verdict::Valid { engine } => (property.verdict, property.engine) = (holds, Some(engine.name().into())),
        engine::Verdict::Falsified { engine, trace } => {
            let (nlustre::Property { instance, index, .. }, choices) = (&node.properties[index], trace.choices(node));
            if !replay(instances, &choices).falsifies(*instance, *index) {
                let name = property.clause.title();
                return Err(Failure::bug(format!("the interpreter does not confirm the trace found for `{name}`")));
            }
            (property.verdict, property.engine) = (fails, Some(engine.name().into()));
            property.trace = Some(Trace::new(instances, &choices, Some(Check::Property(*instance, *index))));
        }
        engine::Verdict::Vacuous => property.verdict = Verdict::Vacuous,
        engine::Verdict::Unknown { reason, depth } => {
            property.depth = Some(*depth);
            property.reason = Some(match reason {
                Reason::Timeout => text::TIMED_OUT.into(),
                Reason::Interrupted => "interrupted".into(),
                Reason::Incomplete => "the solver gave up on its arithmetic".into(),
                Reason::NoWitness => "no run was found that meets the assumptions".into(),
                Reason::NotInductive(window) => {
                    property.broken_step = Some(window_trace(node, window));
                    format!("induction fails at k = {}", window.len().saturating_sub(1))
                }
            });
        }
    }
    Ok(property)
}

/// The inputs, memories and variables on the steps of a failed induction.
fn window_trace(node: &nlustre::Node, window: &[Vec<Value>]) -> Trace {
    let is_shown = |var: &nlustre::Var| matches!(node.stream(*var).origin, Origin::Variable(_) | Origin::Held(_));
    let shown: Vec<_> = node.vars().filter(is_shown).collect();
    let signals = shown.iter().map(|&var| {
        let stream = node.stream(var);
        let role = if stream.equation == nlustre::Equation::Free { Role::Input } else { Role::Local };
        Signal::new(hints::show(node, &Expr::Var(var)), role, stream.ty.clone())
    });
    let step = |values: &Vec<Value>| shown.iter().map(|var| Reading::Value(values[var.0 as usize].clone())).collect();
    Trace { node: node.name.clone(), signals: signals.collect(), steps: window.iter().map(step).collect() }
}

impl Decided<'_> {
    /// Each flat node that has proofs, with its root and those: the main node's own, then the parts.
    pub(super) fn proofs(&self) -> impl Iterator<Item = (NodeId, &nlustre::Node, &[Induction])> {
        let parts = self.decision.parts.iter().map(|part| (part.root, &part.node, &part.inductions[..]));
        [(self.instances.node_id(InstanceId::MAIN), &self.node, &self.decision.inductions[..])].into_iter().chain(parts)
    }

    /// Lemmas that were not minimized explain nothing, and can be many.
    fn record_proofs(&self, found: &mut findings::Node, with_lemmas: bool) {
        let name = |node: NodeId| self.instances.program().nodes[node.0 as usize].name.clone();
        for (root, node, inductions) in self.proofs() {
            let callee = (root != self.instances.node_id(InstanceId::MAIN)).then(|| name(root));
            for &Induction { k, ref properties, ref lemmas } in inductions {
                for &proved in properties.iter().filter(|_| callee.is_none()) {
                    (found.properties[proved].proof, found.properties[proved].k) = (Some(found.proofs.len()), Some(k));
                }
                let lemmas = lemmas.iter().filter(|_| with_lemmas).map(|lemma| hints::show(node, lemma)).collect();
                found.proofs.push(Proof { k, callee: callee.clone(), lemmas, ..Proof::default() });
            }
            found.proved_contracts.extend(callee);
        }
        found.proved_contracts.dedup();
        for (property, nodes) in &self.decision.weak_contracts {
            found.properties[*property].weak_contracts = nodes.iter().copied().map(name).collect();
        }
        found.witness = self.decision.witness.as_ref().map(|witness| Witness {
            steps: witness.steps.len(),
            is_longest: self.decision.runs_end,
            ..Witness::default()
        });
    }
}
