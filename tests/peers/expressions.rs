//! Random well-typed expressions, with no more parentheses than the peers' grammars need.

use crate::lustre::Type::{Bool, Int, Light, Nest, Pair, Real, Vector, Word};
use crate::lustre::{COMPARISONS, Expr, LABELS, Level, Type, atom, infix};
use crate::peer::Language;
use crate::programs::Generator;

/// What an expression may contain.
#[derive(Clone, Copy)]
pub struct Scope {
    /// How many of the node's variables it may read within the step.
    pub readable: usize,
    pub depth: usize,
    /// To the right of an arrow, where `pre` has a value.
    pub guarded: bool,
    pub stateless: bool,
    /// In a tuple or a `merge`, where Kind 2 fails on a selection or on another `merge`.
    pub nested: bool,
}

impl Scope {
    pub fn new(readable: usize, depth: usize) -> Self {
        Self { readable, depth, guarded: false, stateless: false, nested: false }
    }

    pub fn unguarded(self) -> Self {
        Self { guarded: false, ..self }
    }
}

impl Generator {
    pub fn constant(&mut self, ty: Type) -> Expr {
        let signed = |text: String| if text.starts_with('-') { atom(format!("({text})")) } else { atom(text) };
        match ty {
            Bool => atom(self.rng.bool().to_string()),
            Int if self.one_in(6) => atom("LIMIT"),
            Int => signed(self.rng.i32(-3..7).to_string()),
            Real if self.one_in(6) => atom("HALF"),
            Real => signed(format!("{:.2}", f64::from(self.rng.i32(-9..20)) / 4.0)),
            Light => atom(self.pick(&LABELS)),
            Word(name) => atom(format!("({name} {})", self.rng.u8(..128))),
            Pair | Vector | Nest => self.build(ty, Self::constant),
        }
    }

    fn build(&mut self, ty: Type, mut part: impl FnMut(&mut Self, Type) -> Expr) -> Expr {
        let mut parts: Vec<_> = ty.parts().iter().map(|&(selector, ty)| (&selector[1..], part(self, ty).1)).collect();
        if ty == Vector {
            return atom(format!("[{}]", parts.into_iter().map(|(_, value)| value).collect::<Vec<_>>().join(", ")));
        }
        // Kind 2 crashes on fields that are out of order.
        if self.rng.bool() && self.language == Language::JKind {
            parts.reverse();
        }
        let fields: Vec<String> = parts.iter().map(|(field, value)| format!("{field} = {value}")).collect();
        atom(format!("({} {{ {} }})", ty.name(), fields.join("; ")))
    }

    fn variable(&mut self, ty: Type, scope: Scope) -> Option<Expr> {
        let typed: Vec<usize> = (0..scope.readable).filter(|&var| self.vars[var].ty == ty).collect();
        self.rng.choice(typed).map(|var| atom(&self.vars[var].name))
    }

    fn leaf(&mut self, ty: Type, scope: Scope) -> Expr {
        let variable = self.variable(ty, scope).filter(|_| ty == Bool || !self.one_in(5));
        variable.unwrap_or_else(|| self.constant(ty))
    }

    pub fn expr(&mut self, ty: Type, scope: Scope) -> Expr {
        let Some(depth) = scope.depth.checked_sub(1) else { return self.leaf(ty, scope) };
        let scope = Scope { depth, ..scope };
        match self.rng.u8(..20) {
            0 => self.leaf(ty, scope),
            1 | 2 => {
                let [condition, then, otherwise] = [Bool, ty, ty].map(|ty| self.expr(ty, scope).1);
                Expr(Level::If, format!("if {condition} then {then} else {otherwise}"))
            }
            3..=7 if scope.guarded => Expr(Level::Prefix, format!("pre {}", self.delayed(ty, scope))),
            3 | 4 if !scope.stateless => {
                let rest = self.expr(ty, Scope { guarded: true, depth: depth.max(1), ..scope });
                infix(self.leaf(ty, scope), "->", rest)
            }
            5 | 6 if !scope.stateless => {
                infix(self.leaf(ty, scope), "->", Expr(Level::Prefix, format!("pre {}", self.delayed(ty, scope))))
            }
            8..=11 if !scope.stateless && self.has_node(&[ty]) => atom(self.call(&[ty], scope)),
            // Kind 2 crashes on a `merge` of records or arrays.
            12 if self.language == Language::Kind2Extended && ty.parts().is_empty() && !scope.nested => {
                let scope = Scope { nested: true, ..scope };
                let [then, otherwise] = [ty, ty].map(|ty| self.expr(ty, scope).at_least(Level::Atom));
                atom(format!("merge(v0; {then} when v0; {otherwise} when not v0)"))
            }
            _ => self.operation(ty, scope),
        }
    }

    /// An operand for `pre`.
    pub fn delayed(&mut self, ty: Type, scope: Scope) -> String {
        self.expr(ty, Scope { readable: self.vars.len(), ..scope.unguarded() }).at_least(Level::Atom)
    }

    fn binary(&mut self, operators: &[&str], ty: Type, scope: Scope) -> Expr {
        infix(self.expr(ty, scope), self.pick(operators), self.expr(ty, scope))
    }

    fn select(&mut self, whole: Type, part: usize, scope: Scope) -> Expr {
        let (selector, ty) = whole.parts()[part];
        if scope.nested { self.leaf(ty, scope) } else { atom(self.expr(whole, scope).at_least(Level::Atom) + selector) }
    }

    /// Kind 2 folds `div` and `mod` of negative constants wrongly, so a dividend always holds the input `v1`.
    fn divided(&mut self, operator: &str, divisor: &str, scope: Scope) -> Expr {
        let varying = if self.rng.bool() { atom("v1") } else { infix(atom("v1"), "-", self.expr(Int, scope)) };
        infix(varying, operator, atom(divisor))
    }

    fn operation(&mut self, ty: Type, scope: Scope) -> Expr {
        let is_jkind = self.language == Language::JKind;
        match (ty, self.rng.usize(..16)) {
            (Bool, 0..=1) => Expr(Level::Prefix, format!("not {}", self.expr(Bool, scope).at_least(Level::Prefix))),
            (Bool, 2..=8) => self.binary(&["and", "or", "xor", "=>", "=", "<>"], Bool, scope),
            (Bool, 9) => self.select(Pair, 1, scope),
            (Bool, _) => match self.any_type() {
                number @ (Int | Real | Word(_)) => self.binary(&COMPARISONS, number, scope),
                Vector | Bool => self.binary(&COMPARISONS, Int, scope),
                other => self.binary(&COMPARISONS[..2], other, scope),
            },
            (Int, 0) => self.select(Pair, 0, scope),
            (Int, index @ 1..=2) => self.select(Vector, index, scope),
            // Kind 2 fails on a computed index into anything but a variable, and keeps the first value of an arrow in it.
            // The sum keeps it from reading `pre (a[i])` as `(pre a)[i]`.
            (Int, 3) if let Some(Expr(_, array)) = self.variable(Vector, scope) => atom(format!(
                "(0 + {array}[{}])",
                self.divided("mod", "3", Scope { stateless: true, ..scope.unguarded() }).1
            )),
            (Int, 4) => {
                let operand = infix(atom("(real(v1))"), "-", self.expr(Real, scope)).1;
                atom(format!("({}({operand}))", if is_jkind { "floor" } else { "rounded" }))
            }
            (Int, 5) => self.divided("div", "2", scope),
            (Int, 6) => self.divided("mod", "4", scope),
            (Real, 0..=1) => atom(format!("(real({}))", self.expr(Int, scope).1)),
            (Real, 2) => self.select(Nest, 1, scope),
            (Real, 3..=4) => infix(self.expr(Real, scope), "/", atom("4.0")),
            (Int | Real, 7..=8) => infix(self.constant(ty), "*", self.expr(ty, scope)),
            (Int | Real, 9) => Expr(Level::Sum, format!("- {}", self.expr(ty, scope).at_least(Level::Prefix))),
            (Word(_), 0..=3) => self.binary(&["&&", "||"], ty, scope),
            (Word(_), 4) => atom(format!("(! ({}))", self.expr(ty, scope).1)),
            (Word(_), count @ 5..=7) => {
                infix(self.expr(ty, scope), self.pick(&["lsh", "rsh"]), atom(format!("uint8 {}", 3 * count - 14)))
            }
            (Word(name), 8..=10) => {
                infix(self.expr(ty, scope), self.pick(&["*", "div", "mod"]), atom(format!("({name} 7)")))
            }
            (Int | Real | Word(_), _) => self.binary(&["+", "-"], ty, scope),
            (Light, _) => self.leaf(Light, scope),
            (Pair, 0..=2) => self.select(Nest, 0, scope),
            (Pair | Vector | Nest, 0..=8) => self.build(ty, |this, part| this.expr(part, scope)),
            (Pair | Vector | Nest, choice) => {
                let (selector, part) = ty.parts()[choice % ty.parts().len()];
                // JKind gives a literal the type of its own range, and refuses to update it.
                let Some(Expr(_, whole)) = self.variable(ty, scope) else { return self.constant(ty) };
                let new = self.expr(part, scope).1;
                let place = selector.trim_matches(['.', '[', ']']);
                let (open, close) = if is_jkind && ty != Vector { ('{', '}') } else { ('[', ']') };
                atom(format!("{whole}{open}{place} := {new}{close}"))
            }
        }
    }
}
