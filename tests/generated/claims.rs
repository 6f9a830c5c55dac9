//! Properties and contracts. Most are claims that survive a few runs: those are true, or false only deep down.

use crate::ast::{Block, Claim, ClaimKind, Expr, Node, Value};
use crate::expressions::Scope;
use crate::generator::{Generator, inputs};
use crate::lustre::COMPARISONS;
use crate::lustre::Type::{Bool, Light};
use crate::operators::{compare, constant, is_true, select};

impl Generator {
    fn named(&mut self, kind: ClaimKind, expr: Expr) -> Claim {
        self.claims += 1;
        Claim { kind, name: format!("p{}", self.claims), expr, steps: 0 }
    }

    /// Mostly one that the first input can make true.
    pub fn likely(&mut self, kind: ClaimKind, scope: Scope) -> Claim {
        let expr = self.expr(Bool, scope);
        let expr = if self.one_in(6) { expr } else { compare("or", Bool).apply([Expr::Var(0), expr]) };
        self.named(kind, expr)
    }

    pub fn add_claims(&mut self, node: &mut Node) {
        let run = |_| {
            let mut node = node.clone();
            let steps = inputs(&node, 6, &mut self.rng).into_iter();
            steps.map(|step| node.step(step, &Default::default())).collect::<Vec<_>>()
        };
        let seen: Vec<Vec<Value>> = (0..4).flat_map(run).collect();
        if self.one_in(4) {
            self.add_contract(node, &seen);
        }
        if !node.is_main {
            return;
        }
        let all: Vec<usize> = (0..node.vars.len()).collect();
        let mut claims: Vec<Claim> = (0..self.rng.usize(1..=2)).map(|_| self.survivor(node, &all, &seen)).collect();
        let (guess, from) = (self.guess(node, &all, &seen), self.rng.usize(..3));
        let kind = match self.rng.u8(..8) {
            0 => ClaimKind::Reachable(None),
            1 => ClaimKind::Reachable(Some(from..from + 2)),
            _ => ClaimKind::Check,
        };
        claims.push(self.named(kind, guess));
        node.body.extend(claims.into_iter().map(Block::Claim));
    }

    fn add_contract(&mut self, node: &mut Node, seen: &[Vec<Value>]) {
        let interface: Vec<usize> = (0..node.inputs).chain(node.first_output..node.vars.len()).collect();
        let before = interface.iter().map(|var| 1 << var).sum();
        let scope = Scope { before, has_last: false, ..Scope::new(node.inputs, 1) };
        node.contract.assumptions = Vec::from_iter(self.rng.bool().then(|| self.likely(ClaimKind::Assert, scope)));
        node.contract.guarantees = vec![self.survivor(node, &interface, seen)];
        let case =
            |this: &mut Self| (this.expr(Bool, scope), this.likely(ClaimKind::Check, Scope { now: before, ..scope }));
        node.contract.cases = (0..self.pick(&[0, 0, 1, 2])).map(|_| case(self)).collect();
        node.contract.has_behaviors = self.rng.bool();
    }

    fn survivor(&mut self, node: &Node, visible: &[usize], seen: &[Vec<Value>]) -> Claim {
        let guesses: Vec<Expr> = (0..20).map(|_| self.guess(node, visible, seen)).collect();
        let survivor = guesses.iter().find(|guess| seen.iter().all(|values| is_true(&guess.value_in(values))));
        self.named(ClaimKind::Check, survivor.unwrap_or(&guesses[0]).clone())
    }

    /// Compares a scalar with that of another variable, or with a value that it was seen to take.
    fn guess(&mut self, node: &Node, visible: &[usize], seen: &[Vec<Value>]) -> Expr {
        let (var, other) = (self.pick(&visible[node.inputs..]), self.pick(visible));
        let (mut ty, mut sides) = (node.vars[var].ty, [Expr::Var(var), Expr::Var(other)]);
        let is_comparable = other != var && node.vars[other].ty == ty;
        while !ty.parts().is_empty() {
            let part = self.rng.usize(..ty.parts().len());
            (ty, sides) = (ty.parts()[part].1, sides.map(|side| select(ty, part).apply([side])));
        }
        if !is_comparable {
            sides[1] = constant(ty, sides[0].value_in(&seen[self.rng.usize(..seen.len())]).remove(0));
        }
        let operator = match ty {
            Bool => self.pick(&["=>", "or", "="]),
            Light => self.pick(&COMPARISONS[..2]),
            _ => self.pick(&COMPARISONS),
        };
        let claim = compare(operator, ty).apply(sides);
        if self.one_in(3) { compare("=>", Bool).apply([Expr::Var(0), claim]) } else { claim }
    }
}
