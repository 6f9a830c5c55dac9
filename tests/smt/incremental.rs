//! Random sequences of calls, against a model that lists every solution of a small problem.

use fastrand::Rng;
use lusproof::number::Rational;
use lusproof::smt::{Answer, Linear, Lit, Num, Query, Solver};

use crate::{replay, seeds};

const INTEGERS: usize = 3;
const BOOLEANS: usize = 4;
/// Integers range over `-REACH..=REACH`.
const REACH: i64 = 3;

/// The integers' values, then the Booleans' as zero or one.
type Point = [i64; INTEGERS + BOOLEANS];

/// Holds at the points where `weights · point <= bound`.
#[derive(Clone, Copy)]
struct Fact {
    lit: Lit,
    weights: Point,
    bound: i64,
}

impl Fact {
    fn holds(&self, point: &Point) -> bool {
        self.weights.iter().zip(point).map(|(weight, value)| weight * value).sum::<i64>() <= self.bound
    }

    fn negated(self) -> Self {
        Self { lit: !self.lit, weights: self.weights.map(|weight| -weight), bound: -self.bound - 1 }
    }
}

struct Tester {
    random: Rng,
    solver: Solver,
    integers: Vec<Num>,
    /// The Booleans come first.
    facts: Vec<Fact>,
    clauses: Vec<Vec<Lit>>,
    solutions: Vec<Point>,
    assumptions: Vec<Fact>,
}

fn literals(facts: &[Fact]) -> Vec<Lit> {
    facts.iter().map(|fact| fact.lit).collect()
}

fn axis(index: usize, weight: i64) -> Point {
    std::array::from_fn(|other| if other == index { weight } else { 0 })
}

impl Tester {
    fn new(seed: u64) -> Self {
        let mut solver = Solver::with_proof();
        let integers = (0..INTEGERS).map(|_| solver.new_int()).collect();
        let facts = (0..BOOLEANS).map(|n| Fact { lit: solver.new_bool(), weights: axis(INTEGERS + n, -1), bound: -1 });
        let (facts, mut solutions) = (facts.collect(), vec![Point::default()]);
        for index in 0..INTEGERS + BOOLEANS {
            let values = if index < INTEGERS { -REACH..=REACH } else { 0..=1 };
            let set = |mut point: Point, value| {
                point[index] = value;
                point
            };
            solutions =
                solutions.iter().flat_map(|&point| values.clone().map(move |value| set(point, value))).collect();
        }
        let random = Rng::with_seed(seed);
        let mut tester = Self { random, solver, integers, facts, clauses: vec![], solutions, assumptions: vec![] };
        for (index, sign) in (0..INTEGERS).flat_map(|index| [(index, 1), (index, -1)]) {
            let bound = tester.atom(axis(index, sign), REACH);
            tester.add(&[bound]);
        }
        tester
    }

    fn atom(&mut self, weights: Point, bound: i64) -> Fact {
        let form = Linear::new(self.integers.iter().copied().zip(weights.map(Rational::from)), (-bound).into());
        Fact { lit: self.solver.at_most_zero(&form), weights, bound }
    }

    fn pick(&mut self, count: std::ops::Range<usize>) -> Vec<Fact> {
        if self.random.bool() {
            let weights = std::array::from_fn(|index| if index < INTEGERS { self.random.i64(-3..=3) } else { 0 });
            let bound = self.random.i64(-4..=4);
            let fact = self.atom(weights, bound);
            self.facts.push(fact);
        }
        let picks = (0..self.random.usize(count)).map(|_| {
            let fact = self.facts[self.random.usize(..self.facts.len())];
            if self.random.bool() { fact } else { fact.negated() }
        });
        picks.collect()
    }

    fn add(&mut self, clause: &[Fact]) {
        self.solver.add_tagged_clause(&literals(clause), self.clauses.len() as u32);
        self.clauses.push(literals(clause));
        self.solutions.retain(|point| clause.iter().any(|fact| fact.holds(point)));
    }

    fn query(&mut self) {
        self.assumptions.truncate(self.random.usize(..5));
        let more = self.pick(0..3);
        self.assumptions.extend(more);
        let clause = self.random.bool().then(|| self.pick(0..4));
        let (assumptions, clause_literals) = (literals(&self.assumptions), clause.as_deref().map(literals));
        let query = Query { assumptions: &assumptions, clause: clause_literals.as_deref(), greedy: self.random.bool() };
        let allowance = if self.random.bool() { 30 } else { 1 << 40 };
        let answer = loop {
            self.solver.set_tick_limit(self.solver.ticks() + allowance);
            match self.solver.solve_with(query) {
                Answer::Unknown if self.random.u8(..8) == 0 => return,
                Answer::Unknown => assert!(!self.solver.gave_up()),
                answer => break answer,
            }
        };
        let fits = |point: &Point, assumed: &[Lit]| {
            self.assumptions.iter().all(|fact| !assumed.contains(&fact.lit) || fact.holds(point))
                && clause.as_ref().is_none_or(|clause| clause.iter().any(|fact| fact.holds(point)))
        };
        if answer == Answer::Sat {
            let point: Point = std::array::from_fn(|index| match self.integers.get(index) {
                Some(&num) => self.solver.number(num).to_i64().unwrap(),
                None => self.solver.value(self.facts[index - INTEGERS].lit).into(),
            });
            assert!(self.solutions.contains(&point) && fits(&point, &assumptions));
            assert!(self.facts.iter().all(|fact| self.solver.value(fact.lit) == fact.holds(&point)));
        } else {
            assert!(self.solver.core().iter().all(|lit| assumptions.contains(lit)));
            assert!(!self.solutions.iter().any(|point| fits(point, self.solver.core())));
        }
    }
}

#[test]
fn answers_models_and_cores_agree_with_enumeration() {
    for seed in seeds(100) {
        let mut tester = Tester::new(seed);
        while !tester.solutions.is_empty() {
            if tester.random.u8(..5) == 0 {
                let clause = tester.pick(2..6);
                tester.add(&clause);
            } else {
                tester.query();
            }
        }
        tester.solver.set_tick_limit(u64::MAX);
        assert_eq!(tester.solver.solve(&[]), Answer::Unsat, "seed {seed}");
        replay::check(&tester.solver.proof(), &tester.clauses);
    }
}
