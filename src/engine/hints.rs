//! Lemmas as text: the hints that users give, and the invariants that they are shown. One reads back the other.

use crate::core::{Binary, FunctionId, Sort, Unary, Value};
use crate::nlustre::{Equation, Expr, Node, fold, identifier};
use crate::source::{Diagnostic, Sources};
use crate::syntax::{self, ExprKind};

/// The names that `text` may mean, which the normalizer must keep.
pub fn names(text: &str) -> Vec<String> {
    let mut pending: Vec<_> = syntax::parse_expression(text, &mut Sources::default()).into_iter().collect();
    let mut names = Vec::new();
    while let Some(expr) = pending.pop() {
        names.extend(expr.path());
        let operands = match &expr.kind {
            ExprKind::Unary(_, operand) | ExprKind::Cast(_, operand) => vec![operand],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::If(_, condition, then, otherwise) => vec![condition, then, otherwise],
            ExprKind::List(items) => items.iter().collect(),
            ExprKind::Call(call) => call.arguments.iter().collect(),
            _ => Vec::new(),
        };
        pending.extend(operands.into_iter().map(|operand| (**operand).clone()));
    }
    names
}

/// The Boolean expression that `text` stands for. `node` gains the memories that it lacks for this.
pub fn resolve(node: &mut Node, text: &str) -> Result<Expr, Diagnostic> {
    let expr = syntax::parse_expression(text, &mut Sources::default()).map_err(|mut errors| errors.swap_remove(0))?;
    Resolver { node, text }.typed(&expr, Sort::Bool)
}

/// `lemma` under the source's names. One that says nothing about the first step reads `true -> ...`.
pub fn show(node: &Node, lemma: &Expr) -> String {
    match after_first_step(node, lemma) {
        Some(rest) => format!("true -> {}", node.show(&rest)),
        None => node.show(lemma),
    }
}

/// The rest of `first or ...`.
fn after_first_step(node: &Node, lemma: &Expr) -> Option<Expr> {
    let Expr::Binary(Binary::Or, left, right) = lemma else { return None };
    match **left {
        Expr::Var(var) if node.stream(var).equation == Equation::FIRST => Some((**right).clone()),
        _ => Some(Expr::Binary(Binary::Or, after_first_step(node, left)?.into(), right.clone())),
    }
}

struct Resolver<'a> {
    node: &'a mut Node,
    text: &'a str,
}

impl Resolver<'_> {
    fn error(&self, expr: &syntax::Expr, complaint: &str) -> Diagnostic {
        let text = &self.text[expr.span.start as usize..expr.span.end as usize];
        Diagnostic::new(None, format!("`{text}` {complaint}"))
    }

    fn typed(&mut self, expr: &syntax::Expr, sort: Sort) -> Result<Expr, Diagnostic> {
        let resolved = self.any(expr)?;
        if self.node.sort(&resolved) == sort {
            return Ok(resolved);
        }
        Err(self.error(expr, &format!("should be of type {}", format!("{sort:?}").to_lowercase())))
    }

    fn number(&mut self, expr: &syntax::Expr) -> Result<Expr, Diagnostic> {
        let resolved = self.any(expr)?;
        if self.node.sort(&resolved) == Sort::Bool { Err(self.error(expr, "should be a number")) } else { Ok(resolved) }
    }

    fn any(&mut self, expr: &syntax::Expr) -> Result<Expr, Diagnostic> {
        if let Some(path) = expr.path() {
            let found = self.node.variable(&path).or_else(|| self.constructor(&path));
            return found.ok_or_else(|| self.error(expr, "is no scalar variable or constant of this node"));
        }
        Ok(match &expr.kind {
            ExprKind::Bool(truth) => Expr::Const(Value::Bool(*truth)),
            ExprKind::Int(number) => Expr::Const(Value::Int(number.clone())),
            ExprKind::Real(number) => Expr::Const(Value::Real(number.clone())),
            ExprKind::List(items) if items.len() == 1 => self.any(&items[0])?,
            ExprKind::Unary(syntax::Unary::Not, operand) => fold::unary(Unary::Not, self.typed(operand, Sort::Bool)?),
            ExprKind::Unary(syntax::Unary::Neg, operand) => fold::unary(Unary::Neg, self.number(operand)?),
            ExprKind::Unary(syntax::Unary::Floor, operand) => self.cast(operand, Sort::Int)?,
            ExprKind::Unary(syntax::Unary::Pre, operand) => self.previous(operand)?,
            ExprKind::Cast(ty, operand) => match &ty.kind {
                syntax::TypeKind::Named(name, _) if name.text == "int" => self.cast(operand, Sort::Int)?,
                syntax::TypeKind::Named(name, _) if name.text == "real" => self.cast(operand, Sort::Real)?,
                _ => return Err(self.unsupported(expr)),
            },
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right)?,
            ExprKind::If(_, condition, then, otherwise) => {
                let (condition, then) = (self.typed(condition, Sort::Bool)?, self.any(then)?);
                let otherwise = self.typed(otherwise, self.node.sort(&then))?;
                fold::choose(condition, then, otherwise)
            }
            ExprKind::Call(call) => self.apply(expr, call)?,
            ExprKind::Disputed(_) => {
                return Err(self.error(expr, "is read differently by the dialects").help("add parentheses"));
            }
            _ => return Err(self.unsupported(expr)),
        })
    }

    fn unsupported(&self, expr: &syntax::Expr) -> Diagnostic {
        self.error(expr, "cannot stand in a lemma").help("define a variable for it in the node, and name that")
    }

    fn constructor(&self, name: &str) -> Option<Expr> {
        let mut enums = self.node.streams.iter().filter_map(|stream| stream.ty.labels.as_ref());
        let place = enums.find_map(|labels| labels.iter().position(|label| label == name))?;
        Some(Expr::Const(Value::Int((place as i64).into())))
    }

    fn previous(&mut self, operand: &syntax::Expr) -> Result<Expr, Diagnostic> {
        let operand = self.any(operand)?;
        Ok(Expr::Var(self.node.previous(operand)))
    }

    fn cast(&mut self, operand: &syntax::Expr, sort: Sort) -> Result<Expr, Diagnostic> {
        let operand = self.number(operand)?;
        Ok(match sort {
            _ if self.node.sort(&operand) == sort => operand,
            Sort::Int => fold::unary(Unary::Floor, operand),
            _ => fold::unary(Unary::ToReal, operand),
        })
    }

    fn apply(&mut self, expr: &syntax::Expr, call: &syntax::Call) -> Result<Expr, Diagnostic> {
        let found = self.node.functions.iter().position(|function| {
            identifier(&function.name) == call.callee.name.text && function.arguments.len() == call.arguments.len()
        });
        let index = found.ok_or_else(|| self.unsupported(expr))?;
        let sorts = self.node.functions[index].arguments.clone();
        let arguments = call.arguments.iter().zip(sorts).map(|(argument, sort)| self.typed(argument, sort));
        Ok(Expr::Apply(FunctionId(index as u32), arguments.collect::<Result<_, _>>()?))
    }

    fn binary(
        &mut self,
        expr: &syntax::Expr,
        operator: syntax::Binary,
        left: &syntax::Expr,
        right: &syntax::Expr,
    ) -> Result<Expr, Diagnostic> {
        use syntax::Binary as Written;
        let (operator, left) = match operator {
            Written::Arrow | Written::Fby => return self.arrow(left, right, operator == Written::Fby),
            Written::And | Written::AndThen => (Binary::And, self.typed(left, Sort::Bool)?),
            Written::Or | Written::OrElse => (Binary::Or, self.typed(left, Sort::Bool)?),
            Written::Implies | Written::LazyImplies => (Binary::Implies, self.typed(left, Sort::Bool)?),
            Written::Xor => (Binary::Xor, self.typed(left, Sort::Bool)?),
            Written::Eq => (Binary::Eq, self.any(left)?),
            Written::Ne => (Binary::Ne, self.any(left)?),
            Written::Lt => (Binary::Lt, self.number(left)?),
            Written::Le => (Binary::Le, self.number(left)?),
            Written::Gt => (Binary::Gt, self.number(left)?),
            Written::Ge => (Binary::Ge, self.number(left)?),
            Written::Add => (Binary::Add, self.number(left)?),
            Written::Sub => (Binary::Sub, self.number(left)?),
            Written::Mul => (Binary::Mul, self.number(left)?),
            Written::Slash => (Binary::RealDiv, self.typed(left, Sort::Real)?),
            Written::Div => (Binary::Div, self.typed(left, Sort::Int)?),
            Written::Mod => (Binary::Mod, self.typed(left, Sort::Int)?),
            _ => return Err(self.unsupported(expr)),
        };
        let right = self.typed(right, self.node.sort(&left))?;
        Ok(fold::binary(operator, left, right))
    }

    fn arrow(&mut self, initial: &syntax::Expr, then: &syntax::Expr, is_delayed: bool) -> Result<Expr, Diagnostic> {
        let initial = self.any(initial)?;
        let then = self.typed(then, self.node.sort(&initial))?;
        let then = if is_delayed { Expr::Var(self.node.previous(then)) } else { then };
        let first = Expr::Var(self.node.first());
        Ok(match (initial, then) {
            (fold::TRUE, then) => fold::or(first, then),
            (initial, then) => fold::choose(first, initial, then),
        })
    }
}
