//! NLustre.v, and the names that it gives to streams and properties.

use super::template;
use super::terms::{self, Term, Terms};
use crate::core::Sort;
use crate::nlustre::{Equation, Expr, Node, UniqueNames, Var, identifier};

pub struct Flat<'n> {
    node: &'n Node,
    streams: Vec<String>,
    functions: Vec<String>,
}

impl<'n> Flat<'n> {
    pub fn new(node: &'n Node) -> Self {
        let mut unique = UniqueNames::with_capacity(node.streams.len());
        let streams = node.streams.iter().map(|stream| unique.claim(identifier(&stream.name)) + "''").collect();
        Self { node, streams, functions: terms::function_names(&node.functions) }
    }

    pub fn stream(&self, var: Var) -> &str {
        &self.streams[var.0 as usize]
    }

    /// The name of the expression of `node.properties[index]`.
    pub fn goal(&self, index: usize) -> String {
        format!("goal_{}", index + 1)
    }

    /// A term that needs no parentheses and no open scope.
    pub fn expr(&self, expr: &Expr) -> String {
        format!("({})%flat%Z", self.term(&mut Terms::new(None), expr).typed())
    }

    pub(super) fn text(&self) -> String {
        let mut terms = Terms::new("flat_piece");
        let equations = self.node.vars().map(|var| self.equation(&mut terms, var)).collect();
        let equations = terms.list("list equation", equations, ";\n  ");
        let assumptions = self.node.assumptions.iter().map(|expr| self.term(&mut terms, expr).typed()).collect();
        let assumptions = terms.list("list expr", assumptions, ";\n  ");
        let pieces = terms.take();
        for (index, property) in self.node.properties.iter().enumerate() {
            let body = self.term(&mut terms, &property.expr).text();
            terms.define(self.goal(index), "expr", body);
        }
        let data = serde_json::json!({
            "name": template::comment(&self.node.name),
            "idents": terms::numbered(&self.streams),
            "pieces": pieces,
            "equations": equations,
            "assumptions": assumptions,
            "goals": terms.take(),
        });
        template::render(include_str!("../../templates/NLustre.v.hbs"), &data)
    }

    fn equation(&self, terms: &mut Terms, var: Var) -> String {
        let (name, stream) = (self.stream(var), self.node.stream(var));
        match &stream.equation {
            Equation::Free => format!("EqFree {name} {}", terms::ty(&stream.ty)),
            Equation::Def(expr) => {
                let sort = match stream.ty.sort {
                    Sort::Bool => "BoolSort",
                    Sort::Int => "IntSort",
                    Sort::Real => "RealSort",
                };
                format!("EqDef {name} {sort} {}", self.term(terms, expr).argument())
            }
            Equation::Fby(initial, next) => {
                format!("EqFby {name} ({}) {}", terms::value(initial), self.term(terms, next).argument())
            }
        }
    }

    fn term(&self, terms: &mut Terms, expr: &Expr) -> Term {
        let mut below = |expr| self.term(terms, expr);
        match expr {
            Expr::Const(value) => Term::constant(value),
            Expr::Var(var) => Term::variable(self.stream(*var), self.node.stream(*var).ty.sort),
            Expr::Unary(operator, operand) => {
                let operand = below(operand);
                terms.unary(*operator, operand)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (below(left), below(right));
                terms.binary(*operator, left, right)
            }
            Expr::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (below(condition), below(then), below(otherwise));
                terms.choice(condition, then, otherwise)
            }
            Expr::Apply(function, arguments) => {
                let (index, arguments) = (function.0 as usize, arguments.iter().map(below).collect());
                terms.apply(&self.functions[index], arguments, self.node.functions[index].result)
            }
        }
    }
}
