//! Open arrays: those whose size is a constant without a value.
//!
//! One is a single integer stream, its handle. The elements of a *given* array, such as an input, are an unknown
//! function of the handle and the index. A *built* array has a rule, which is applied at each index that is read.
//! Where that would not be exact, the program is refused.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::array::choose;
use super::constraint::Constraints;
use super::state::{Context, Elaborator, Failure, Outcome};
use super::term::{self, FALSE};
use super::types::Type;
use super::value::{Kind, Open, Scalar, Value};
use crate::core::{AssumptionKind, Expr, VarId};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Name};

/// The most reads that may lead one to another.
const MAX_READ_DEPTH: usize = 256;

pub enum Rule<'a> {
    /// `element ^ size`
    Repeat(Value),
    /// `array[index := new]`
    Update { array: Expr, index: Expr, new: Value },
    /// `first -> later`, or `first -> pre later`.
    Delay { first: Expr, later: Expr, delayed: bool, context: Context },
    /// `array[i] = value`
    Equation(ElementEquation<'a>),
    /// A given array whose elements are assumed to be of this type.
    Assumed(Type<'a>),
}

pub struct ElementEquation<'a> {
    pub indices: Vec<(&'a str, Span)>,
    pub value: &'a syntax::Expr,
    pub context: Context,
    pub span: Span,
}

/// `result = array[index]`. It gets its equations once all of the node's arrays have theirs.
#[derive(Clone)]
pub struct Read {
    array: Expr,
    open: Rc<Open>,
    index: Expr,
    result: Value,
    in_contract: bool,
    depth: usize,
    span: Span,
}

/// What has been worked out of the finished node's reads.
#[derive(Default)]
struct Resolution {
    done: FxHashSet<usize>,
    /// The position of each variable's equation.
    equations: FxHashMap<VarId, usize>,
    /// The index and value of each element of a variable that has state of its own.
    stateful: FxHashMap<VarId, Vec<(Expr, Value)>>,
}

impl Open {
    pub fn contains(&self, index: &Expr) -> Expr {
        term::and(term::le(term::int(0), index.clone()), term::lt(index.clone(), self.size.clone()))
    }
}

pub fn refuse<T>(span: Span, what: &str) -> Outcome<T> {
    let error = Diagnostic::unsupported(span, &format!("arrays of unknown size that {what}"));
    Err(error.help("give the size a value, or call the node from one that does").into())
}

impl<'a> Elaborator<'a> {
    fn with_rule(&mut self, var: VarId, rule: Rule<'a>) -> Expr {
        self.node.slot(var).rule = Some(Rc::new(rule));
        Expr::Var(var)
    }

    fn free_handle(&mut self, span: Span) -> VarId {
        let handle = self.fresh("array", &Kind::Int, span);
        self.leave_free(handle);
        handle
    }

    pub fn built_array(&mut self, open: Rc<Open>, rule: Rule<'a>, span: Span) -> Value {
        let handle = self.free_handle(span);
        Kind::Open(open).of(self.with_rule(handle, rule))
    }

    /// Like [`Self::delay`], in the current context.
    pub fn delay_open(&mut self, first: Option<Expr>, later: Expr, delayed: bool, span: Span) -> Expr {
        let first = first.unwrap_or_else(|| Expr::Var(self.free_handle(span)));
        let [first, later] = [first, later].map(|array| self.atom("array", array, &Kind::Int, span));
        let (var, context) = (self.fresh("array", &Kind::Int, span), self.context.clone());
        let handle = self.delay(Some(first.clone()), later.clone(), delayed, &Kind::Int, &context.clock, span);
        self.equate(var, handle, span);
        self.with_rule(var, Rule::Delay { first, later, delayed, context })
    }

    pub fn assume_elements(&mut self, array: &Expr, element: &Type<'a>, span: Span) -> Outcome<()> {
        let &Expr::Var(var) = array else { return refuse(span, "are constants with constrained elements") };
        self.with_rule(var, Rule::Assumed(element.clone()));
        Ok(())
    }

    /// The array that `equation` defines.
    pub fn equation_array(&mut self, open: &Rc<Open>, equation: ElementEquation<'a>) -> Outcome<Value> {
        // An arbitrary element checks the types, and stays if it has something to prove.
        let (span, index) = (equation.span, self.arbitrary("index", &Kind::Int));
        let (outcome, before) = self.tentatively(|this| this.element_by_equation(open, &equation, &index));
        if self.callees_since(before).any(|callee| callee.has_asserts) {
            return refuse(span, "are defined by a node with an `assert`");
        }
        if !self.node.has_claims_since(before) {
            self.node.undo_since(before);
        }
        outcome.map(|_| self.built_array(open.clone(), Rule::Equation(equation), span))
    }

    fn element_by_equation(&mut self, open: &Open, equation: &ElementEquation<'a>, index: &Expr) -> Outcome<Value> {
        let ElementEquation { indices, value, context, span } = equation;
        self.context = context.clone();
        self.open_inner_scope();
        self.rebind(indices[0].0, Kind::Int.of(index.clone()));
        self.activate(open.contains(index), *span);
        let element = self.declare_as(&Name::new("element", *span), &Type::of(&open.element), true);
        self.define_elements(element.clone(), &indices[1..], value, *span).map(|()| element.value)
    }

    pub fn read_open(&mut self, array: Expr, open: &Rc<Open>, index: Expr, span: Span) -> Value {
        let array = self.atom("array", array, &Kind::Int, span);
        let index = self.shareable("index", index, &Kind::Int, span);
        let key = (array.clone(), index.clone());
        // A position may be that of a read that was undone.
        let known = self.node.read_positions.get(&key).and_then(|&position| self.node.reads.get(position));
        if let Some(known) = known.filter(|known| (&known.array, &known.index) == (&array, &index)) {
            return known.result.clone();
        }
        let position = self.node.reads.len();
        let result = open.element.clone().map(&mut |_, kind| {
            let var = self.fresh("element", kind, span);
            self.node.slot(var).read = Some(position);
            Expr::Var(var)
        });
        let (in_contract, depth) = (self.context.in_contract, self.node.read_depth);
        self.node.read_positions.insert(key, position);
        self.node.reads.push(Read {
            array,
            open: open.clone(),
            index,
            result: result.clone(),
            in_contract,
            depth,
            span,
        });
        result
    }

    /// Where it is to be proved, an arbitrary index will do. Elsewhere, given arrays are equal if their handles are.
    pub fn equal_open(&mut self, left: Expr, right: Expr, open: &Rc<Open>, span: Span) -> Expr {
        let arrays = [left, right].map(|array| self.atom("array", array, &Kind::Int, span));
        let is_universal = self.node.universal.contains(&span);
        let index = if is_universal { self.arbitrary("index", &Kind::Int) } else { Expr::Var(self.free_handle(span)) };
        let [left, right] = arrays.clone().map(|array| self.read_open(array, open, index.clone(), span));
        let agree = term::implies(open.contains(&index), self.equal(left, right, span));
        if is_universal {
            return agree;
        }
        self.node.given.extend(arrays.clone().map(|array| (array, "are compared outside a property", span)));
        let [left, right] = arrays;
        let (same, name) = (term::eq(left, right), "arrays that differ do so at some index".to_owned());
        self.assume(AssumptionKind::Imported, name, term::implies(agree, same.clone()), span);
        same
    }

    /// Notes that the open arrays in `value` leave the node, so that no rule can follow them.
    pub fn pass_on(&mut self, value: &Value, span: Span) {
        let arrays = value.scalars().into_iter().filter(|scalar| matches!(scalar.kind, Kind::Open(_)));
        self.node.given.extend(arrays.map(|array| (array.expr.clone(), "pass from one node to another", span)));
    }

    /// Gives every read its equations. The latest goes first, so that endless recursion shows at once.
    pub fn resolve_reads(&mut self) -> Outcome<()> {
        let (mut resolution, mut waiting, mut listed) = (Resolution::default(), Vec::new(), 0);
        loop {
            waiting.extend(std::mem::replace(&mut listed, self.node.reads.len())..listed);
            let Some(position) = waiting.pop() else { break };
            self.resolve(position, &mut resolution)?;
        }
        let mut seen = FxHashSet::default();
        for (array, usage, span) in std::mem::take(&mut self.node.given) {
            if self.is_built(&array, &mut resolution, &mut seen) {
                return refuse(span, &format!("the node builds or constrains, and that {usage},"));
            }
        }
        Ok(())
    }

    fn resolve(&mut self, position: usize, resolution: &mut Resolution) -> Outcome<()> {
        if !resolution.done.insert(position) {
            return Ok(());
        }
        let read = self.node.reads[position].clone();
        if read.depth > MAX_READ_DEPTH {
            return refuse(read.span, "are defined by recursion on the index");
        }
        if let Expr::Var(array) = read.array
            && let Some(outer) = self.node.slot(array).read
        {
            self.resolve(outer, resolution)?;
        }
        self.spend(16 * read.result.scalar_count(), read.span)?;
        self.context = Context { in_contract: read.in_contract, ..Context::default() };
        self.node.read_depth = read.depth;
        let value = self.element(&read, resolution)?;
        let _: Value = read.result.zip(value, &mut |result, expr, _| {
            let Expr::Var(var) = result else { unreachable!("results are variables") };
            self.equate(var, expr, read.span);
            result
        });
        if self.node.failed { Err(Failure(None)) } else { Ok(()) }
    }

    fn equation_of(&self, var: VarId, resolution: &mut Resolution) -> Option<&Expr> {
        let (equations, listed) = (&self.node.core.equations, resolution.equations.len());
        resolution.equations.extend(equations.iter().enumerate().skip(listed).map(|(at, equation)| (equation.var, at)));
        resolution.equations.get(&var).map(|&position| &equations[position].expr)
    }

    fn element(&mut self, read: &Read, resolution: &mut Resolution) -> Outcome<Value> {
        let Read { array, open, index, span, .. } = read;
        let (inside, plain) = (open.contains(index), Type::of(&open.element));
        let &Expr::Var(var) = array else { return Ok(self.given_element(read, &plain)) };
        let Some(rule) = self.node.slot(var).rule.clone() else {
            return Ok(match self.equation_of(var, resolution).cloned() {
                Some(choice @ (Expr::Var(_) | Expr::If(..))) => self.element_of_choice(choice, read),
                _ => self.given_element(read, &plain),
            });
        };
        let own = match &*rule {
            Rule::Delay { first, later, delayed, context } if !delayed || term::is_rigid(index) => {
                let [first, later] = [first, later].map(|it| self.read_open(it.clone(), open, index.clone(), *span));
                return Ok(self.scoped(|this| {
                    this.context = context.clone();
                    first.zip(later, &mut |first, later, kind| {
                        this.delay(Some(first), later, *delayed, kind, &context.clock, *span)
                    })
                }));
            }
            Rule::Delay { .. } => {
                self.node.given.push((array.clone(), "are read under `pre` at an index that varies", *span));
                return Ok(self.given_element(read, &plain));
            }
            Rule::Update { array, index: updated, new } => {
                let old = self.read_open(array.clone(), open, index.clone(), *span);
                return Ok(choose(&term::and(inside, term::eq(index.clone(), updated.clone())), new.clone(), old));
            }
            _ if inside == FALSE => return Ok(self.given_element(read, &plain)),
            Rule::Repeat(element) => element.clone(),
            Rule::Assumed(ty) => {
                let element = self.given_element(read, ty);
                let element = self.atoms("element", element, *span);
                let constraint = self.constraint(ty, &element, Constraints::Assumed)?;
                let name = format!("the type of {}", self.excerpt(*span));
                self.assume(AssumptionKind::Contract, name, term::implies(inside.clone(), constraint), *span);
                element
            }
            Rule::Equation(equation) => self.defined_element(var, equation, read, resolution)?,
        };
        Ok(choose(&inside, own, self.given_element(read, &plain)))
    }

    fn element_of_choice(&mut self, choice: Expr, read: &Read) -> Value {
        let Expr::If(condition, then, otherwise) = choice else {
            return self.read_open(choice, &read.open, read.index.clone(), read.span);
        };
        choose(&condition, self.element_of_choice(*then, read), self.element_of_choice(*otherwise, read))
    }

    fn defined_element(
        &mut self,
        array: VarId,
        equation: &ElementEquation<'a>,
        read: &Read,
        resolution: &mut Resolution,
    ) -> Outcome<Value> {
        let before = self.node.checkpoint();
        self.node.read_depth += 1;
        let own = self.scoped(|this| this.element_by_equation(&read.open, equation, &read.index))?;
        if !self.has_state_since(before) && !self.node.has_choices_since(before) {
            return Ok(own);
        }
        if !term::is_rigid(&read.index) {
            return refuse(read.span, "have state in their elements, and are read at an index that varies,");
        }
        // Two spellings of one index must read the same free choices.
        let earlier = resolution.stateful.entry(array).or_default();
        earlier.push((read.index.clone(), own.clone()));
        let same = |rest, (index, element): &(Expr, Value)| {
            choose(&term::eq(index.clone(), read.index.clone()), element.clone(), rest)
        };
        Ok(earlier.iter().rev().skip(1).fold(own, same))
    }

    fn given_element(&mut self, Read { array, open, index, span, .. }: &Read, ty: &Type) -> Value {
        let arguments = [array, index].map(|expr| Scalar { expr: expr.clone(), kind: Kind::Int });
        self.note("an array of unknown size shows in traces as a number `a`, and its elements as `element(a, i)`");
        ty.build("element".into(), &mut |name, bounds, kind| {
            let key = format!("{name} of {} {:?}", open.element, kind.sort());
            let element = self.unknown_function(&key, &name, &arguments.each_ref(), kind);
            self.clamp(element, &bounds, *span)
        })
    }

    fn is_built(&self, array: &Expr, resolution: &mut Resolution, seen: &mut FxHashSet<VarId>) -> bool {
        let sources = match array {
            Expr::If(_, then, otherwise) => vec![&**then, otherwise],
            &Expr::Var(var) if seen.insert(var) => match self.node.slots[var.0 as usize].rule.as_deref() {
                Some(Rule::Delay { first, later, .. }) => vec![first, later],
                Some(_) => return true,
                None => self.equation_of(var, resolution).into_iter().collect(),
            },
            _ => return false,
        };
        sources.into_iter().any(|source| self.is_built(source, resolution, seen))
    }
}
