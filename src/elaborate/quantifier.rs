//! Quantifiers. Over few values, one is a conjunction or a disjunction. Over more, it must say "for all" of a
//! property: its variable is then an unknown constant, since a valid property holds whatever those are.

use super::constraint::Constraints;
use super::range::Range;
use super::state::{Elaborator, Outcome};
use super::term::{self, FALSE, TRUE};
use super::types::Type;
use super::value::{Flow, Kind, Value};
use crate::core::{self, Expr, Sort};
use crate::number::Rational;
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Binary, ExprKind, Quantifier, Unary, Variable};

/// The most values for which a quantifier that could do with one arbitrary value is spelt out.
const MAX_SPELT_OUT: usize = 1024;

/// The least of the values of a scalar type, and how many there are, if that is finite.
fn extent(ty: &core::Type) -> Option<(Rational, usize)> {
    if ty.sort == Sort::Bool {
        return Some((Rational::ZERO, 2));
    }
    let gap = (ty.high.as_ref()? - ty.low.as_ref()?).max((-1).into());
    Some((ty.low.clone()?, gap.to_i64().map_or(usize::MAX, |gap| gap.saturating_add(1) as usize)))
}

impl<'a> Elaborator<'a> {
    /// Notes what says "for all" in `expr`, which is to be proved `wanted`.
    pub fn mark_universal(&mut self, expr: &syntax::Expr, wanted: bool) {
        let operands = match &expr.kind {
            ExprKind::Unary(Unary::Not, operand) => vec![(operand, !wanted)],
            ExprKind::Binary(Binary::And | Binary::Or | Binary::Arrow, left, right)
            | ExprKind::If(_, _, left, right) => vec![(left, wanted), (right, wanted)],
            ExprKind::Binary(Binary::Implies, left, right) => vec![(left, !wanted), (right, wanted)],
            ExprKind::Binary(Binary::AndThen | Binary::OrElse | Binary::LazyImplies, _, right) => vec![(right, wanted)],
            ExprKind::Binary(operator @ (Binary::Eq | Binary::Ne), ..) => {
                return self.node.universal.extend(((*operator == Binary::Eq) == wanted).then_some(expr.span));
            }
            ExprKind::Quantified(quantifier, _, body) => {
                self.node.universal.extend(((*quantifier == Quantifier::Forall) == wanted).then_some(expr.span));
                vec![(body, wanted)]
            }
            _ => return,
        };
        operands.into_iter().for_each(|(operand, wanted)| self.mark_universal(operand, wanted));
    }

    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        variables: &'a [Variable],
        body: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Flow> {
        let Some((variable, others)) = variables.split_first() else {
            let (expr, clock) = self.condition(body)?;
            return Ok(Kind::Bool.of(expr).on(clock));
        };
        let ty = self.ty(&variable.ty)?;
        let range = self.relevant_range(quantifier, &ty, variables, body);
        let values = self.domain(&ty, variable, range, self.node.universal.contains(&span))?;
        self.scoped(|this| {
            this.open_inner_scope();
            this.context.unrolled = true;
            let (mut terms, mut clock) = (Vec::new(), None);
            for (value, bounded) in values {
                let admitted = term::and(bounded, this.constraint(&ty, &value, Constraints::All)?);
                if admitted == FALSE {
                    continue;
                }
                this.rebind(&variable.name.text, value);
                let instance = this.scoped(|this| {
                    // Callees owe and are owed nothing for a value outside the type.
                    if term::is_rigid(&admitted) {
                        this.activate(admitted.clone(), span);
                    }
                    this.quantified(quantifier, others, body, span)
                })?;
                clock = this.common_clock(clock, instance.clock, body.span)?;
                let join = if quantifier == Quantifier::Forall { term::implies } else { term::and };
                terms.push(join(admitted, super::conform::as_condition(instance.value, body.span)?));
            }
            let joined = if quantifier == Quantifier::Forall { term::all(terms) } else { term::any(terms) };
            Ok(Kind::Bool.of(joined).on(clock))
        })
    }

    /// Every value of `ty` that can matter, each with the condition for it to be within bounds.
    fn domain(
        &mut self,
        ty: &Type<'a>,
        variable: &'a Variable,
        range: Option<Range>,
        is_universal: bool,
    ) -> Outcome<Vec<(Value, Expr)>> {
        let span = variable.name.span;
        let mut leaves = Vec::new();
        let template = ty.build(String::new(), &mut |_, ty, _| {
            leaves.push(ty);
            TRUE
        });
        if let ([only], Some(Range { low, high })) = (&mut leaves[..], range) {
            only.low = only.low.take().max(low);
            only.high = only.high.take().into_iter().chain(high).min();
        }
        let extents: Option<Vec<_>> = leaves.iter().map(extent).collect();
        let count = extents.as_ref().map(|it| it.iter().fold(1_usize, |product, it| product.saturating_mul(it.1)));
        if is_universal && count.is_none_or(|count| count > MAX_SPELT_OUT) {
            let mut bounds = Vec::new();
            let value = ty.build(variable.name.text.clone(), &mut |name, _, kind| {
                let (leaf, core::Type { low, high, .. }) = (self.arbitrary(&name, kind), kind.core_type());
                bounds.push(term::between(low.map(term::int), &leaf, high.map(term::int)));
                leaf
            });
            return Ok(vec![(value, term::all(bounds))]);
        }
        let (Some(extents), Some(count)) = (extents, count) else {
            self.node.needs_sizes = true;
            let error = Diagnostic::unsupported(span, "quantifiers over infinitely many values")
                .label("unless they say \"for all\" of a property");
            return Err(error.help("give it a subrange, or bound it by constants: `0 <= i and i < 8 => ...`").into());
        };
        self.spend(count.saturating_mul(extents.len()), span)?;
        let numbered = |mut number: usize| {
            let mut extents = extents.iter();
            let mut leaf = |_, kind: &Kind| {
                let (low, count) = extents.next().expect("each leaf has one");
                let offset = number % count;
                number /= count;
                Expr::Const(core::Value::from_number(kind.sort(), low + &(offset as i64).into()))
            };
            (template.clone().map(&mut leaf), TRUE)
        };
        Ok((0..count).map(numbered).collect())
    }
}
