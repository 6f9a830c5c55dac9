//! The integers that matter to a quantifier: for any other, its type or a guard such as `0 <= i and i < j and j < 8`
//! makes the instance of a `forall` true, and that of an `exists` false.

use rustc_hash::FxHashMap;

use super::constraint::Constraints;
use super::state::{Elaborator, Outcome};
use super::types::Type;
use super::value::Value;
use crate::core::{self, Expr, Sort, VarId};
use crate::number::Rational;
use crate::syntax::{self, Binary, ExprKind, Quantifier, Unary, Variable};

/// The longest chain of comparisons that a bound is followed through.
const MAX_CHAIN: usize = 8;

#[derive(Clone, Default)]
pub struct Range {
    pub low: Option<Rational>,
    pub high: Option<Rational>,
}

/// `smaller + gap <= larger`, where `None` stands for zero.
struct Fact {
    smaller: Option<VarId>,
    gap: Rational,
    larger: Option<VarId>,
}

fn range_of(var: VarId, facts: &[Fact]) -> Range {
    let mut ranges = FxHashMap::<_, Range>::default();
    ranges.insert(None, Range { low: Some(Rational::ZERO), high: Some(Rational::ZERO) });
    for Fact { smaller, gap, larger } in (0..MAX_CHAIN).flat_map(|_| facts) {
        let low = ranges.entry(*smaller).or_default().low.as_ref().map(|low| low + gap);
        let high = ranges.entry(*larger).or_default().high.as_ref().map(|high| high - gap);
        ranges.entry(*larger).and_modify(|range| range.low = range.low.take().max(low));
        ranges.entry(*smaller).and_modify(|range| range.high = range.high.take().into_iter().chain(high).min());
    }
    ranges.remove(&Some(var)).unwrap_or_default()
}

impl<'a> Elaborator<'a> {
    /// For the first of `variables`, if `ty`, its type, is one of integers.
    pub fn relevant_range(
        &mut self,
        quantifier: Quantifier,
        ty: &Type,
        variables: &'a [Variable],
        body: &'a syntax::Expr,
    ) -> Option<Range> {
        matches!(ty.template(), Value::Scalar(scalar) if scalar.kind.is_integer()).then_some(())?;
        let range = self.probe(|this| {
            let mut facts = Vec::new();
            this.context.unrolled = true;
            let values = this.facts_of_instance(variables, body, quantifier == Quantifier::Exists, &mut facts)?;
            Ok(values[0].variables().map(|only| range_of(only[0], &facts)))
        });
        range.ok()?
    }

    /// Adds what follows if `variables`, which it returns, are of their types and make `body` be `truth`.
    fn facts_of_instance(
        &mut self,
        variables: &'a [Variable],
        body: &'a syntax::Expr,
        truth: bool,
        facts: &mut Vec<Fact>,
    ) -> Outcome<Vec<Value>> {
        let mut values = Vec::new();
        self.open_inner_scope();
        for Variable { name, ty, .. } in variables {
            let ty = self.ty(ty)?;
            let value = self.choose(&name.text, &ty, name.span)?;
            if let Ok(constraint) = self.constraint(&ty, &value, Constraints::All) {
                self.facts_of_term(&constraint, true, facts);
            }
            self.rebind(&name.text, value.clone());
            values.push(value);
        }
        self.facts_of(body, truth, facts);
        Ok(values)
    }

    /// Adds what follows if `expr` is `truth`. Only comparisons are evaluated: the rest may need constants.
    fn facts_of(&mut self, expr: &'a syntax::Expr, truth: bool, facts: &mut Vec<Fact>) {
        use Binary::*;
        let (left, left_truth, right) = match (&expr.kind, truth) {
            (ExprKind::Binary(And | AndThen, left, right), true)
            | (ExprKind::Binary(Or | OrElse, left, right), false) => (left, truth, right),
            (ExprKind::Binary(Implies | LazyImplies, left, right), false) => (left, true, right),
            (ExprKind::Unary(Unary::Not, operand), _) => return self.facts_of(operand, !truth, facts),
            (ExprKind::Quantified(quantifier, variables, body), _) if (*quantifier == Quantifier::Exists) == truth => {
                return drop(self.scoped(|this| this.facts_of_instance(variables, body, truth, facts)));
            }
            (ExprKind::Binary(Lt | Le | Gt | Ge, ..), _) => {
                return self.condition(expr).into_iter().for_each(|(term, _)| self.facts_of_term(&term, truth, facts));
            }
            _ => return,
        };
        self.facts_of(left, left_truth, facts);
        self.facts_of(right, truth, facts);
    }

    fn facts_of_term(&self, term: &Expr, truth: bool, facts: &mut Vec<Fact>) {
        use core::Binary::*;
        let Expr::Binary(operator, left, right) = term else { return };
        let (smaller, is_strict, larger) = match (operator, truth) {
            (And, true) => return [left, right].into_iter().for_each(|it| self.facts_of_term(it, true, facts)),
            (Lt | Le, true) | (Gt | Ge, false) => (left, matches!(operator, Lt | Ge), right),
            (Gt | Ge, true) | (Lt | Le, false) => (right, matches!(operator, Gt | Le), left),
            _ => return,
        };
        if let (Some((smaller, added)), Some((larger, allowed))) = (self.with_offset(smaller), self.with_offset(larger))
        {
            facts.push(Fact { smaller, gap: added - allowed + i64::from(is_strict).into(), larger });
        }
    }

    /// An integer term as a variable, or none, plus a constant.
    fn with_offset(&self, term: &Expr) -> Option<(Option<VarId>, Rational)> {
        match term {
            Expr::Const(core::Value::Int(number)) => Some((None, number.clone())),
            &Expr::Var(var) if self.node.var(var).ty.sort == Sort::Int => Some((Some(var), Rational::ZERO)),
            Expr::Binary(operator @ (core::Binary::Add | core::Binary::Sub), left, right) => {
                let ((var, offset), (None, step)) = (self.with_offset(left)?, self.with_offset(right)?) else {
                    return None;
                };
                Some((var, if *operator == core::Binary::Add { offset + step } else { offset - step }))
            }
            _ => None,
        }
    }
}
