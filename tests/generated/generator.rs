//! Makes a well-typed, causal program from a seed: its nodes and their blocks.

use std::ops::Range;

use fastrand::Rng;
use lusproof::number::Rational;

use crate::ast::*;
use crate::expressions::Scope;
use crate::lustre::Type::{Bool, Int, Light, Nest, Pair, Real, Vector, Word};
use crate::lustre::{LABELS, Type};
use crate::operators;

const RARER_TYPES: [Type; 9] = [Real, Real, Light, Light, Pair, Vector, Nest, Word("int8"), Word("uint8")];

pub fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let (is_open, dialect) = (rng.u8(..4) == 0, rng.choice([None, None, Some("kind2"), Some("v6")]).unwrap());
    let mut generator =
        Generator { rng, is_open, dialect, in_frame: false, claims: 0, nodes: Vec::new(), vars: Vec::new() };
    for left in (0..generator.rng.usize(1..=3)).rev() {
        generator.add_node(left == 0);
    }
    Program { nodes: generator.nodes, dialect, is_open }
}

/// Inputs for a run of `node`, a list for each step.
pub fn inputs(node: &Node, steps: usize, rng: &mut Rng) -> Vec<Vec<Value>> {
    let mut value = |var: &Var| scalars(var.ty).into_iter().map(|ty| scalar(ty, rng)).collect();
    (0..steps).map(|_| node.vars[..node.inputs].iter().map(&mut value).collect()).collect()
}

pub fn scalar(ty: Type, rng: &mut Rng) -> Rational {
    match ty {
        Bool => rng.i64(0..2).into(),
        Light => rng.i64(0..LABELS.len() as i64).into(),
        Word("int8") => rng.i64(-128..128).into(),
        Word(_) if rng.bool() => rng.i64(0..256).into(),
        Word(_) => rng.i64(0..10).into(),
        Real => Rational::from(rng.i64(-6..10)) / 2.into(),
        _ => rng.i64(DIGITS).into(),
    }
}

pub struct Generator {
    pub rng: Rng,
    pub is_open: bool,
    pub dialect: Option<&'static str>,
    pub in_frame: bool,
    /// How many have been named.
    pub claims: usize,
    pub nodes: Vec<Node>,
    /// Of the node being made. The first is a Boolean input, and each reads only those before it within a step.
    pub vars: Vec<Var>,
}

/// Where a block stands.
#[derive(Clone, Copy)]
struct Place {
    /// How many more blocks may be nested.
    depth: usize,
    in_branch: bool,
    /// Whether it may leave out a variable that keeps its value.
    is_partial: bool,
}

impl Generator {
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }

    fn add_node(&mut self, is_main: bool) {
        let (inputs, locals, outputs) =
            (self.rng.usize(1..=3), self.rng.usize(..=if is_main { 3 } else { 1 }), self.pick(&[1, 1, 1, 2]));
        let mut types = vec![Bool];
        while types.len() < inputs + locals + outputs {
            match (self.rng.u8(..8), self.nodes.last()) {
                (0..=2, Some(callee)) if types.len() >= inputs => types.extend(callee.outputs()),
                (0 | 3, _) => types.push(self.pick(&RARER_TYPES)),
                _ => types.push(self.pick(&[Bool, Int, Int])),
            }
        }
        let vars = types.into_iter().take(inputs + locals + outputs).enumerate().map(|(index, ty)| {
            let has_last = index >= inputs && ty.parts().is_empty() && self.one_in(3);
            Var { ty, is_digit: ty == Int && self.one_in(8), last: has_last.then(|| scalar(ty, &mut self.rng)) }
        });
        self.vars = vars.collect();
        let body = self.blocks(inputs..self.vars.len(), Place { depth: 2, in_branch: false, is_partial: false });
        let (index, vars) = (self.nodes.len(), self.vars.clone());
        let mut node = Node { index, is_main, vars, inputs, first_output: inputs + locals, body, ..Node::default() };
        self.add_claims(&mut node);
        self.nodes.push(node);
    }

    /// Defines the variables of `range`.
    fn blocks(&mut self, range: Range<usize>, place: Place) -> Vec<Block> {
        let (mut blocks, mut next) = (Vec::new(), range.start);
        while next < range.end {
            let is_control = place.depth > 0 && self.one_in(4);
            let most = if is_control { range.end } else { range.end.min(next + self.pick(&[1, 1, 2])) };
            let defined = next..self.rng.usize(next..most) + 1;
            next = defined.end;
            let may_be_left_out =
                place.is_partial && defined.clone().all(|var| self.in_frame || self.vars[var].last.is_some());
            if is_control {
                blocks.push(self.control(defined, Place { depth: place.depth - 1, is_partial: false, ..place }));
            } else if !(may_be_left_out && self.rng.bool()) {
                blocks.push(self.equation(defined, if place.in_branch { 2 } else { 3 }));
            }
        }
        if self.one_in(12) {
            let kind = if self.rng.bool() { ClaimKind::Assert } else { ClaimKind::Check };
            blocks.push(Block::Claim(self.likely(kind, Scope::new(range.end, 1))));
        }
        blocks
    }

    fn equation(&mut self, defined: Range<usize>, depth: usize) -> Block {
        let types: Vec<Type> = self.vars[defined.clone()].iter().map(|var| var.ty).collect();
        let scope = Scope::new(defined.start, depth + 1 - types.len());
        match self.rng.u8(..10) {
            0..=2 if types == [Vector] => {
                Block::Equation(defined, self.operation(operators::running_sum(), scope).unwrap(), Layout::Indexed)
            }
            3 if types.len() == 1 => Block::Equation(defined, self.streams(&types, scope), Layout::Local),
            _ => Block::Equation(defined, self.streams(&types, scope), Layout::Plain),
        }
    }

    /// The first branch defines every variable.
    fn branch(&mut self, range: &Range<usize>, place: Place, index: usize) -> Vec<Block> {
        self.blocks(range.clone(), Place { in_branch: true, is_partial: index > 0, ..place })
    }

    fn control(&mut self, range: Range<usize>, place: Place) -> Block {
        let scope = Scope::new(range.start, 1);
        let can_frame =
            !place.in_branch && !self.in_frame && self.vars[range.clone()].iter().all(|var| var.last.is_none());
        match self.rng.u8(..8) {
            0 => Block::Reset(self.blocks(range, place), self.expr(Bool, scope)),
            1 | 2 => {
                let (ty, count) = self.pick(&[(Bool, 2), (Light, LABELS.len())]);
                let branches = (0..count).map(|index| self.branch(&range, place, index)).collect();
                let spelled_when = ty == Bool && self.rng.bool();
                Block::Switch { ty, subject: self.expr(ty, scope), branches, taken: 0, spelled_when }
            }
            3 => self.if_block(&range, place),
            4 | 5 if can_frame => {
                let initial =
                    range.clone().map(|var| self.expr(self.vars[var].ty, Scope { depth: 0, ..scope })).collect();
                self.in_frame = true;
                let body = vec![self.if_block(&range, place)];
                self.in_frame = false;
                Block::Frame { vars: range, initial, body, held: None }
            }
            _ => Block::Automaton(self.automaton(&range, place)),
        }
    }

    fn if_block(&mut self, range: &Range<usize>, place: Place) -> Block {
        let count = self.rng.usize(1..=2);
        let conditions = (0..count).map(|_| self.expr(Bool, Scope::new(range.start, 1))).collect();
        Block::If { conditions, branches: (0..=count).map(|index| self.branch(range, place, index)).collect() }
    }

    fn automaton(&mut self, range: &Range<usize>, place: Place) -> Automaton {
        let (strong, count) = (self.rng.bool(), self.rng.usize(1..=3));
        let transition = |this: &mut Self| Transition {
            condition: this.expr(Bool, Scope::new(if strong { range.start } else { range.end }, 2)),
            target: this.rng.usize(..count),
            restarts: this.rng.bool(),
        };
        let states = (0..count).map(|index| State {
            body: self.branch(range, place, index),
            transitions: (0..self.rng.usize(usize::from(index == 0)..=2)).map(|_| transition(self)).collect(),
        });
        let states = states.collect();
        let starts_at_end = self.one_in(5).then(|| self.expr(Bool, Scope::new(range.start, 0)));
        Automaton { strong, starts_at_end, states, next: None, tested: 0 }
    }
}
