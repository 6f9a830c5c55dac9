//! From the log to a proof: only the steps that the refutation needs, each with only the literals and hints it needs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::Justification;
use super::{Lit, Num, Proof, Rule, Schema, Solver, Step};

impl Solver {
    /// The refutation of the clauses.
    ///
    /// # Panics
    /// Unless the solver was made [`Self::with_proof`], and has answered unsatisfiable without assumptions.
    pub fn proof(&self) -> Proof {
        assert!(self.search.refuted, "only a refutation has a proof");
        let log = &self.log.as_ref().expect("the solver keeps a log").steps;
        let needed = reachable(log.len() - 1, |step, visit| {
            if let Justification::Propagation(hints) = &log[step].1 {
                hints.iter().for_each(|&hint| visit(hint as usize));
            }
        });
        let mut arithmetic = self.arithmetic.clone();
        let (mut steps, mut places) = (Vec::<Step>::new(), vec![0; log.len()]);
        for logged in needed {
            let (clause, justification) = &log[logged];
            let step = match justification {
                Justification::Input(tag) => Step { clause: clause.to_vec(), rule: Rule::Input(*tag) },
                Justification::Schema(schema) => {
                    Step { clause: clause.to_vec(), rule: Rule::Schema((**schema).clone()) }
                }
                Justification::Arithmetic => {
                    let (clause, coefficients) = arithmetic.farkas(clause).into_iter().unzip();
                    Step { clause, rule: Rule::Farkas(coefficients) }
                }
                Justification::Propagation(hints) => {
                    let (clause, hints) = replay(clause, hints.iter().map(|&hint| places[hint as usize]), &steps);
                    if let [only] = hints[..]
                        && steps[only].clause.len() == clause.len()
                    {
                        places[logged] = only;
                        continue;
                    }
                    Step { clause, rule: Rule::Propagation(hints) }
                }
            };
            places[logged] = steps.len();
            steps.push(step);
        }
        self.with_tables(without_unused(steps, places[log.len() - 1]))
    }

    fn with_tables(&self, steps: Vec<Step>) -> Proof {
        let mut proof = Proof::default();
        let mut mentioned: Vec<Num> = Vec::new();
        for step in &steps {
            for lit in step.clause.iter().map(|lit| lit.positive()) {
                if !proof.atoms.contains_key(&lit)
                    && let Some(linear) = self.atom(lit)
                {
                    mentioned.extend(linear.variables());
                    proof.atoms.insert(lit, linear);
                }
            }
            match step.rule {
                Rule::Schema(Schema::FloorBelow { term } | Schema::FloorAbove { term } | Schema::Sign { term, .. }) => {
                    mentioned.push(term);
                }
                Rule::Schema(Schema::Congruence { left, right, .. }) => mentioned.extend([left, right]),
                Rule::Schema(Schema::Division { result, product, remainder, .. }) => {
                    mentioned.extend([result, product].into_iter().chain(remainder));
                }
                _ => {}
            }
        }
        while let Some(num) = mentioned.pop() {
            if self.is_int(num) {
                proof.integers.insert(num);
            }
            if let Some(term) = self.term(num)
                && proof.terms.insert(num, term.clone()).is_none()
            {
                mentioned.extend(term.arguments.iter().flat_map(|argument| argument.variables()));
            }
        }
        Proof { steps, ..proof }
    }
}

/// `last` and the earlier steps on which it rests, in order.
fn reachable(last: usize, for_each_hint: impl Fn(usize, &mut dyn FnMut(usize))) -> Vec<usize> {
    let mut needed = vec![false; last + 1];
    needed[last] = true;
    for step in (0..=last).rev() {
        if needed[step] {
            for_each_hint(step, &mut |hint| needed[hint] = true);
        }
    }
    (0..=last).filter(|&step| needed[step]).collect()
}

fn without_unused(steps: Vec<Step>, last: usize) -> Vec<Step> {
    let needed = reachable(last, |step, visit| {
        if let Rule::Propagation(hints) = &steps[step].rule {
            hints.iter().copied().for_each(visit);
        }
    });
    let renumber = |(place, mut step): (usize, Step)| {
        needed.binary_search(&place).ok()?;
        if let Rule::Propagation(hints) = &mut step.rule {
            hints.iter_mut().for_each(|hint| *hint = needed.partition_point(|other| other < hint));
        }
        Some(step)
    };
    steps.into_iter().enumerate().filter_map(renumber).collect()
}

/// Propagates by hints whose clauses may have shrunk, and returns the literals and hints that took part.
fn replay(clause: &[Lit], hints: impl Iterator<Item = usize>, steps: &[Step]) -> (Vec<Lit>, Vec<usize>) {
    // Each false literal, with the hint that made it so.
    let mut falsified: FxHashMap<_, _> = clause.iter().chain([&Lit::FALSE]).map(|&lit| (lit, None)).collect();
    let mut fired = Vec::new();
    for hint in hints {
        match steps[hint].clause.iter().find(|lit| !falsified.contains_key(lit)) {
            Some(&lit) if falsified.contains_key(&!lit) => {}
            Some(&lit) => {
                falsified.insert(!lit, Some(fired.len()));
                fired.push(hint);
            }
            None => {
                fired.push(hint);
                break;
            }
        }
    }
    let used = reachable(fired.len() - 1, |place, visit| {
        steps[fired[place]].clause.iter().filter_map(|lit| *falsified.get(lit)?).for_each(visit);
    });
    let hints: Vec<_> = used.into_iter().map(|place| fired[place]).collect();
    let met: FxHashSet<_> = hints.iter().flat_map(|&hint| &steps[hint].clause).collect();
    (clause.iter().copied().filter(|lit| met.contains(lit)).collect(), hints)
}
