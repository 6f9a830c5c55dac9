//! Quantifiers over finitely many values, as conjunctions and disjunctions.

use super::state::{Elaborator, Outcome};
use super::term::{self, FALSE, TRUE};
use super::types::{Constraints, Type};
use super::value::{Flow, Kind, Value};
use crate::core::{self, Expr, Sort};
use crate::number::Rational;
use crate::source::Diagnostic;
use crate::syntax::{self, Binary, ExprKind, Quantifier, TypeKind, Variable};

/// The conjuncts of `expr`.
fn conjuncts<'e>(expr: &'e syntax::Expr, found: &mut Vec<&'e syntax::Expr>) {
    match &expr.kind {
        ExprKind::Binary(Binary::And | Binary::AndThen, left, right) => {
            [left, right].iter().for_each(|it| conjuncts(it, found))
        }
        _ => found.push(expr),
    }
}

/// Conditions without which `body` has no effect on the quantifier's value.
fn guards(quantifier: Quantifier, mut body: &syntax::Expr) -> Vec<&syntax::Expr> {
    let mut found = Vec::new();
    if quantifier == Quantifier::Exists {
        conjuncts(body, &mut found);
        return found;
    }
    while let ExprKind::Binary(Binary::Implies | Binary::LazyImplies, premise, conclusion) = &body.kind {
        conjuncts(premise, &mut found);
        body = conclusion;
    }
    found
}

impl<'a> Elaborator<'a> {
    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        variables: &'a [Variable],
        body: &'a syntax::Expr,
    ) -> Outcome<Flow> {
        let Some((variable, others)) = variables.split_first() else {
            let (expr, clock) = self.condition(body)?;
            return Ok(Kind::Bool.of(expr).on(clock));
        };
        let ty = self.ty(&variable.ty)?;
        let values = self.domain(&ty, variable, others, guards(quantifier, body))?;
        self.scoped(|this| {
            this.open_inner_scope();
            this.context.unrolled = true;
            let (mut terms, mut clock) = (Vec::new(), None);
            for value in values {
                let admitted = this.constraint(&ty, &value, Constraints::BeyondBounds)?;
                if admitted == FALSE {
                    continue;
                }
                this.rebind(&variable.name.text, value);
                let instance = this.quantified(quantifier, others, body)?;
                clock = this.common_clock(clock, instance.clock, body.span)?;
                let join = if quantifier == Quantifier::Forall { term::implies } else { term::and };
                terms.push(join(admitted, super::expression::as_condition(instance.value, body.span)?));
            }
            let joined = if quantifier == Quantifier::Forall { term::all(terms) } else { term::any(terms) };
            Ok(Kind::Bool.of(joined).on(clock))
        })
    }

    /// Every value of `ty` that can matter.
    fn domain(
        &mut self,
        ty: &Type<'a>,
        variable: &'a Variable,
        inner: &'a [Variable],
        mut guards: Vec<&'a syntax::Expr>,
    ) -> Outcome<Vec<Value>> {
        let span = variable.name.span;
        let mut leaves = Vec::new();
        let template = ty.build(String::new(), &mut |_, ty, _| {
            leaves.push(ty);
            TRUE
        });
        if let ([only], Value::Scalar(scalar)) = (&mut leaves[..], &template)
            && scalar.kind.is_integer()
        {
            if let TypeKind::Refined(name, _, predicate) = &variable.ty.kind
                && name.text == variable.name.text
            {
                conjuncts(predicate, &mut guards);
            }
            guards.into_iter().for_each(|guard| self.narrow(only, variable, inner, guard));
        }
        let mut rows = vec![Vec::new()];
        for leaf in leaves {
            let (low, high) = match leaf {
                core::Type { sort: Sort::Bool, .. } => (Rational::ZERO, Rational::ONE),
                core::Type { low: Some(low), high: Some(high), .. } => (low, high),
                _ => {
                    self.node.needs_sizes = true;
                    let error = Diagnostic::unsupported(span, "quantifiers over infinitely many values");
                    return Err(error
                        .help("give it a subrange, or bound it by constants: `0 <= i and i < 8 => ...`")
                        .into());
                }
            };
            let count = (&high - &low).to_i64().map_or(usize::MAX, |gap| usize::try_from(gap).map_or(0, |gap| gap + 1));
            self.spend(count.saturating_mul(rows.len()), span)?;
            let value = |offset: usize| core::Value::from_number(leaf.sort, &low + &(offset as i64).into());
            rows = rows.iter().flat_map(|row| (0..count).map(|at| [&row[..], &[value(at)]].concat())).collect();
        }
        let fill = |row: Vec<core::Value>| {
            let mut row = row.into_iter();
            template.clone().map(&mut |leaf, _| row.next().map_or(leaf, Expr::Const))
        };
        Ok(rows.into_iter().map(fill).collect())
    }

    /// Tightens `range` if `guard` compares `variable` with a constant.
    fn narrow(
        &mut self,
        range: &mut core::Type,
        variable: &'a Variable,
        inner: &'a [Variable],
        guard: &'a syntax::Expr,
    ) {
        let ExprKind::Binary(operator, left, right) = &guard.kind else { return };
        let (smaller, larger, gap) = match operator {
            Binary::Lt | Binary::Le => (left, right, i64::from(*operator == Binary::Lt)),
            Binary::Gt | Binary::Ge => (right, left, i64::from(*operator == Binary::Gt)),
            _ => return,
        };
        let is_variable =
            |side: &syntax::Expr| matches!(&side.kind, ExprKind::Name(name) if *name == variable.name.text);
        let mut constant = |side| {
            self.scoped(|this| {
                // The variables that have no value yet hide the constants of their names.
                this.open_inner_scope();
                let unbound = inner.iter().chain([variable]).map(|it| (it.name.text.as_str(), None));
                this.current_scope().streams.extend(unbound);
                this.constant_integer(side).ok()
            })
        };
        if is_variable(larger)
            && let Some(bound) = constant(smaller)
        {
            range.low = range.low.take().max(Some(bound + gap.into()));
        } else if is_variable(smaller)
            && let Some(bound) = constant(larger)
        {
            range.high = range.high.take().into_iter().chain([bound - gap.into()]).min();
        }
    }
}
