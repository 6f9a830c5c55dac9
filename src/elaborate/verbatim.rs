//! The forms that printed Core adds to Lustre. Each is one piece of Core, as it stands.

use std::sync::Arc;

use super::conform::same_count;
use super::state::{Elaborator, Outcome, fail};
use super::term::TRUE;
use super::types::Type;
use super::value::{Flow, Flows, Kind, Value};
use crate::core::{self, AssumptionKind, Expr, FunctionId, MemoryId, PropertyKind, Sort};
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Statement, StatementKind, Verbatim};

pub fn bounded_type(
    low: Option<Rational>,
    high: Option<Rational>,
    labels: Option<Arc<[String]>>,
    span: Span,
) -> Outcome<core::Type> {
    let numbered = |labels: &Arc<[String]>| low == Some(0.into()) && high == Some((labels.len() as i64 - 1).into());
    if low.is_some() && high.is_some() && low > high || !labels.iter().all(numbered) {
        return fail(span, "these bounds are empty, or do not number the labels from 0");
    }
    Ok(core::Type { sort: Sort::Int, low, high, labels })
}

fn kind_of(sort: Sort) -> Kind {
    if sort == Sort::Real { Kind::Real } else { Kind::Int }
}

impl<'a> Elaborator<'a> {
    pub fn declared_oracle(&mut self, oracle: &'a syntax::Oracle) -> Outcome<FunctionId> {
        let mut sort = |written: &'a syntax::Type| match self.ty(written)? {
            Type::Scalar(kind @ (Kind::Int | Kind::Real)) => Ok(kind.sort()),
            _ => fail(written.span, "an oracle takes and gives `int` or `real`"),
        };
        let arguments = oracle.arguments.iter().map(|it| sort(it)).collect::<Outcome<_>>()?;
        let result = sort(&oracle.result)?;
        Ok(self.function(&format!("oracle {}", oracle.name.text), &oracle.name.text, arguments, result))
    }

    pub fn apply_oracle(&mut self, id: FunctionId, arguments: Flows, span: Span) -> Outcome<Flow> {
        let function = self.program.functions[id.0 as usize].clone();
        same_count(function.arguments.len(), arguments.len(), span)?;
        let mut exprs = Vec::new();
        for (argument, sort) in arguments.into_iter().zip(function.arguments) {
            self.conform(argument.value, &kind_of(sort).of(TRUE), span)?.into_exprs(&mut |expr| exprs.push(expr));
        }
        Ok(kind_of(function.result).of(Expr::Apply(id, exprs)).on(None))
    }

    /// Gives each `memory` its name, ahead of the statements that read it.
    pub fn declare_memories(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            let StatementKind::Verbatim(verbatim) = &statement.kind else { continue };
            match verbatim {
                Verbatim::Ghost(inner) => self.declare_memories(std::slice::from_ref(inner)),
                Verbatim::Memory(name, ty, _) => {
                    let remember = |_, ty: core::Type, _: &_, this: &mut Self| {
                        let next = Expr::Const(ty.default_value());
                        this.node.core.memories.push(core::Memory { ty, next, span: name.span, contract: false });
                        Expr::Pre(MemoryId(this.node.core.memories.len() as u32 - 1))
                    };
                    let value = self.ty(ty).map(|ty| ty.build(String::new(), &mut |a, b, c| remember(a, b, c, self)));
                    self.bind(name, value.map(|value| value.on(None)));
                }
                _ => {}
            }
        }
    }

    pub fn verbatim(&mut self, verbatim: &'a Verbatim, span: Span) -> Outcome<()> {
        if !self.node.branches.is_empty() {
            return fail(span, "this cannot stand in a branch");
        }
        match verbatim {
            Verbatim::Ghost(inner) => self.scoped(|this| {
                this.context.in_contract = true;
                this.statement(inner)
            })?,
            Verbatim::Free(targets) => {
                for target in targets {
                    for var in self.target(target)?.value.variables().into_iter().flatten() {
                        self.mark_defined(var, target.span).map(|()| self.leave_free(var))?;
                    }
                }
            }
            Verbatim::Present(target, test) => {
                let (variables, (condition, _)) = (self.target(target)?.value.variables(), self.condition(test)?);
                self.node.core.presence.extend(variables.into_iter().flatten().map(|var| (var, condition.clone())));
            }
            Verbatim::Memory(name, _, next) => {
                let (memory, value) = (self.named(name)?.value, self.single(next)?.value);
                let _: Value = self.conform(value, &memory, next.span)?.zip(memory, &mut |next, memory, _| {
                    if let Expr::Pre(id) = memory {
                        let memory = &mut self.node.core.memories[id.0 as usize];
                        (memory.next, memory.contract) = (next, self.context.in_contract);
                    }
                    TRUE
                });
            }
            Verbatim::Assume(word, claim) => {
                let kind = AssumptionKind::ALL.into_iter().find(|kind| kind.word() == word.text);
                let (Some(kind), expr) = (kind, self.claim(claim)?) else {
                    return fail(word.span, "unknown kind of assumption");
                };
                self.assume(kind, claim.name.clone(), expr, claim.span);
            }
            Verbatim::Prove(word, claim) => match PropertyKind::ALL.into_iter().find(|kind| kind.word() == word.text) {
                Some(kind) => self.check(kind, claim)?,
                None => return fail(word.span, "unknown kind of property"),
            },
        }
        Ok(())
    }
}
