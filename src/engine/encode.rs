//! Gives terms their literals and linear forms in the solver, on demand.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::term::{Bit, Form, Id, Operation, Term, Terms};
use crate::core::{Binary, FunctionId, Oracle, OracleTable};
use crate::number::Rational;
use crate::smt::{Linear, Lit, Num, Operator, Solver};

pub struct Encoder {
    pub solver: Solver,
    lits: Vec<Option<Lit>>,
    numbers: Vec<Option<Num>>,
    size: usize,
}

fn slot<T>(table: &mut Vec<Option<T>>, id: Id) -> &mut Option<T> {
    if id.index() >= table.len() {
        table.resize_with(id.index() + 1, || None);
    }
    &mut table[id.index()]
}

impl Encoder {
    pub fn new(stop: &Arc<AtomicBool>) -> Self {
        let mut solver = Solver::new();
        solver.set_stop(stop.clone());
        Self { solver, lits: Vec::new(), numbers: Vec::new(), size: 0 }
    }

    /// How many Boolean terms the solver knows.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds `condition => bit`, with no gates for its outer conjunctions and disjunctions.
    pub fn assert_if(&mut self, terms: &Terms, condition: Lit, bit: Bit) {
        for conjunct in terms.conjuncts(bit) {
            let mut clause = vec![!condition];
            clause.extend(self.operands(terms, !conjunct).into_iter().map(|operand| !self.lit(terms, operand)));
            self.solver.add_clause(&clause);
        }
    }

    /// The conjuncts of `bit`, looking through those that have no other use.
    fn operands(&mut self, terms: &Terms, bit: Bit) -> Vec<Bit> {
        let (mut pending, mut operands) = (vec![bit], Vec::new());
        while let Some(next) = pending.pop() {
            let is_private = next == bit || !terms.is_shared(next.id()) && slot(&mut self.lits, next.id()).is_none();
            match terms[next.id()] {
                Term::And(a, b) if is_private && !next.is_negated() => pending.extend([b, a]),
                _ => operands.push(next),
            }
        }
        operands
    }

    pub fn lit(&mut self, terms: &Terms, bit: Bit) -> Lit {
        let known = *slot(&mut self.lits, bit.id());
        let lit = known.unwrap_or_else(|| self.define(terms, bit.positive()));
        self.lits[bit.id().index()] = Some(lit);
        lit.negate_if(bit.is_negated())
    }

    fn define(&mut self, terms: &Terms, bit: Bit) -> Lit {
        self.size += 1;
        match terms[bit.id()] {
            Term::True => Lit::TRUE,
            Term::And(..) => {
                let mut clause: Vec<Lit> =
                    self.operands(terms, bit).into_iter().map(|bit| !self.lit(terms, bit)).collect();
                let gate = self.solver.new_bool();
                clause.iter().for_each(|&operand| self.solver.add_clause(&[!gate, !operand]));
                clause.push(gate);
                self.solver.add_clause(&clause);
                gate
            }
            Term::Ite(c, a, b) => {
                let [c, a, b] = [c, a, b].map(|operand| self.lit(terms, operand));
                let gate = self.solver.new_bool();
                for (gate, a, b) in [(gate, a, b), (!gate, !a, !b)] {
                    self.solver.add_clause(&[!gate, !c, a]);
                    self.solver.add_clause(&[!gate, c, b]);
                    if a != !b {
                        self.solver.add_clause(&[!gate, a, b]);
                    }
                }
                gate
            }
            Term::AtMost(ref form) => {
                let linear = self.linear(terms, form);
                self.solver.at_most_zero(&linear)
            }
            _ => self.solver.new_bool(),
        }
    }

    fn linear(&mut self, terms: &Terms, form: &Form) -> Linear {
        form.compose(|id| Linear::variable(self.number(terms, id)))
    }

    fn number(&mut self, terms: &Terms, id: Id) -> Num {
        if let Some(number) = *slot(&mut self.numbers, id) {
            return number;
        }
        let number = if let Term::Apply(operation, ref arguments) = terms[id] {
            let arguments: Vec<Linear> = arguments.iter().map(|form| self.linear(terms, form)).collect();
            match operation {
                Operation::Floor => self.solver.floor(&arguments[0]),
                Operation::Nonlinear(Binary::Mul) => self.solver.product(&arguments[0], &arguments[1]),
                Operation::Nonlinear(Binary::Div) => self.solver.quotient(&arguments[0], &arguments[1]),
                Operation::Nonlinear(Binary::Mod) => self.solver.remainder(&arguments[0], &arguments[1]),
                Operation::Nonlinear(_) => self.solver.ratio(&arguments[0], &arguments[1]),
                Operation::Function { id, is_int } => self.solver.apply(id.0, is_int, &arguments),
            }
        } else {
            let mut cases = Vec::new();
            self.cases(terms, id, &mut Vec::new(), &mut cases);
            let number = if terms.is_int(id) { self.solver.new_int() } else { self.solver.new_real() };
            self.define_by_cases(number, &cases);
            let range = terms.range(&Form::variable(id));
            self.confine(&number.into(), range.low, range.high);
            number
        };
        self.numbers[id.index()] = Some(number);
        number
    }

    /// The forms that `id` can equal, each with the literals that rule it out. A chain of `if`s thus needs one variable.
    fn cases(&mut self, terms: &Terms, id: Id, unless: &mut Vec<Lit>, cases: &mut Vec<(Vec<Lit>, Linear)>) {
        const LONGEST_PATH: usize = 16;
        match terms[id] {
            Term::Sum(ref form) => cases.push((unless.clone(), self.linear(terms, form))),
            Term::Choice(condition, ref arms) => {
                let condition = self.lit(terms, condition);
                for (arm, excluded) in arms.iter().zip([!condition, condition]) {
                    unless.push(excluded);
                    match arm.terms[..] {
                        [(inner, _)]
                            if *arm == Form::variable(inner)
                                && matches!(terms[inner], Term::Choice(..))
                                && !terms.is_shared(inner)
                                && slot(&mut self.numbers, inner).is_none()
                                && unless.len() < LONGEST_PATH =>
                        {
                            self.cases(terms, inner, unless, cases);
                        }
                        _ => cases.push((unless.clone(), self.linear(terms, arm))),
                    }
                    unless.pop();
                }
            }
            _ => {}
        }
    }

    fn define_by_cases(&mut self, number: Num, cases: &[(Vec<Lit>, Linear)]) {
        for (unless, linear) in cases {
            let difference = &Linear::from(number) - linear;
            for side in [-&difference, difference] {
                let bound = self.solver.at_most_zero(&side);
                self.solver.add_clause(&[&unless[..], &[bound]].concat());
            }
        }
        // A counter moves within fixed limits whichever case is taken: the simplex may know that at once.
        if let [(_, first), rest @ ..] = cases
            && rest.iter().all(|case| case.1.terms == first.terms)
        {
            let offsets = || cases.iter().map(|case| case.1.constant.clone());
            let step = (&Linear::from(number) - first).add_constant(&first.constant);
            self.confine(&step, offsets().min(), offsets().max());
        }
    }

    fn confine(&mut self, linear: &Linear, low: Option<Rational>, high: Option<Rational>) {
        let sides = [low.map(|low| (-linear).add_constant(&low)), high.map(|high| linear.clone().add_constant(&-high))];
        for side in sides.iter().flatten() {
            let bound = self.solver.at_most_zero(side);
            self.solver.add_clause(&[bound]);
        }
    }

    /// The value of a variable in the solver's model, unless the solver has never met it.
    pub fn model(&mut self, variable: Id) -> Option<Rational> {
        match (self.lits.get(variable.index()), self.numbers.get(variable.index())) {
            (Some(&Some(lit)), _) => Some(super::term::truth(self.solver.value(lit))),
            (_, Some(&Some(number))) => Some(self.solver.number(number)),
            _ => None,
        }
    }

    pub fn oracle(&mut self) -> OracleTable {
        let entries = self.solver.tables().into_iter().filter_map(|((operator, arguments), value)| {
            let oracle = match operator {
                Operator::Function(function) => Oracle::Function(FunctionId(function)),
                Operator::Quotient => Oracle::DivByZero,
                Operator::Remainder => Oracle::ModByZero,
                Operator::Ratio => Oracle::RealDivByZero,
                _ => return None,
            };
            Some(((oracle, arguments), value))
        });
        entries.collect()
    }
}
