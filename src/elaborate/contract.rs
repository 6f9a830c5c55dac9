//! Contracts, and the types of a node's inputs and outputs, which are part of its contract.
//!
//! A main node assumes its assumptions. For a callee they are properties, and its guarantees bind only for
//! as long as they have held, or in a function where they hold. An imported node's guarantees are assumed instead of proved.

use super::builder::Role;
use super::conform::same_count;
use super::constraint::Constraints;
use super::scope::{GLOBAL, ScopeId, declared_twice, unknown};
use super::state::{Elaborator, Failure, Outcome, fail};
use super::term::{self, TRUE};
use super::value::{Clock, Flow, Kind};
use super::variable::Declared;
use crate::core::{AssumptionKind, Expr, PropertyKind, VarId};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Case, Child, Claim, ContractItem, Name};

struct Clause {
    name: String,
    expr: Expr,
    span: Span,
}

/// All that a contract says, with those that it imports.
#[derive(Default)]
struct Clauses {
    assumptions: Vec<Clause>,
    guarantees: Vec<Clause>,
    modes: Vec<(Expr, Span)>,
}

/// A contract whose names are all declared, so that its items may refer to one another in any order.
struct Opened<'a> {
    items: &'a [ContractItem],
    scope: ScopeId,
    /// For each `var` item, its variables.
    ghosts: Vec<Vec<Declared<'a>>>,
    /// For each mode, the variable that says it is active.
    modes: Vec<VarId>,
    imports: Vec<Opened<'a>>,
}

impl<'a> Elaborator<'a> {
    pub fn contract(&mut self, node: &'a syntax::Node, inputs: &[Declared<'a>], outputs: &[Declared<'a>]) {
        self.context.in_contract = true;
        let mut clauses = Clauses::default();
        let is_main = self.node.role == Role::Main;
        for input in inputs {
            self.type_clause(
                input,
                if is_main { Constraints::Assumed } else { Constraints::All },
                &mut clauses.assumptions,
            );
            if is_main && input.variable.constant {
                self.assume_constant(input);
            }
        }
        for output in outputs {
            match node.imported {
                true => self.type_clause(output, Constraints::Assumed, &mut clauses.guarantees),
                false => self.oblige_declared(output),
            }
        }
        let own_names = node.contract.iter().flat_map(|item| match item {
            ContractItem::Ghost(variables, _) => variables.iter().map(|it| &it.name).collect(),
            ContractItem::Constant(constant) => vec![&constant.name],
            _ => Vec::new(),
        });
        self.refuse_hiding(own_names);
        self.open_inner_scope();
        let opened = self.open_contract(&node.contract, &mut Vec::new(), &mut clauses);
        self.read_contract(opened, &mut clauses);
        if !self.node.failed {
            self.check_assumptions_are_causal(&clauses.assumptions);
        }
        self.state_clauses(clauses, node);
    }

    fn type_clause(
        &mut self,
        Declared { variable, ty, flow }: &Declared<'a>,
        which: Constraints,
        clauses: &mut Vec<Clause>,
    ) {
        let constraint = self.constraint(ty, &flow.value, which);
        if let Some(constraint) = self.recover(constraint).filter(|constraint| *constraint != TRUE) {
            let expr = term::implies(self.running(&self.or_ambient(flow.clock.clone())), constraint);
            let span = variable.ty.span;
            clauses.push(Clause { name: self.type_claim_name(&variable.name.text, span), expr, span });
        }
    }

    fn assume_constant(&mut self, input: &Declared) {
        let (name, span) = (&input.variable.name.text, input.variable.name.span);
        let mut same = Vec::new();
        for scalar in input.flow.value.scalars() {
            let previous = self.delay(None, scalar.expr.clone(), true, &scalar.kind, &Clock::new(), span);
            same.push(term::eq(scalar.expr.clone(), previous));
        }
        self.assume(AssumptionKind::Contract, format!("const {name}"), term::arrow(TRUE, term::all(same)), span);
    }

    /// Declares the contract's names in the current scope. `importers` are the contracts that lead here.
    fn open_contract(
        &mut self,
        items: &'a [ContractItem],
        importers: &mut Vec<&'a str>,
        clauses: &mut Clauses,
    ) -> Opened<'a> {
        let mut opened =
            Opened { items, scope: self.context.scope, ghosts: Vec::new(), modes: Vec::new(), imports: Vec::new() };
        self.local_constants(
            items.iter().filter_map(|item| if let ContractItem::Constant(it) = item { Some(it) } else { None }),
        );
        for item in items {
            match item {
                ContractItem::Ghost(variables, _) => {
                    opened.ghosts.push(variables.iter().filter_map(|it| self.declare(it)).collect())
                }
                ContractItem::Mode(Case { name, .. }) => {
                    let active = self.fresh(&name.text, &Kind::Bool, name.span);
                    opened.modes.push(active);
                    if self.current_scope().modes.insert(&name.text, Expr::Var(active)).is_some() {
                        self.report(declared_twice(name));
                    }
                }
                _ => {}
            }
        }
        for item in items {
            if let ContractItem::Import { contract, arguments, results } = item {
                let import = |this: &mut Self| {
                    this.scoped(|this| this.import(contract, [arguments, results], importers, clauses))
                };
                let imported = self.depending(contract.name.span, import);
                if let Some(imported) = self.recover(imported) {
                    let known = self.current_scope().imports.entry(&contract.name.text);
                    known.and_modify(|scope| *scope = None).or_insert(Some(imported.scope));
                    opened.imports.push(imported);
                }
            }
        }
        opened
    }

    fn import(
        &mut self,
        written: &'a syntax::Callee,
        actuals: [&'a [Child]; 2],
        importers: &mut Vec<&'a str>,
        clauses: &mut Clauses,
    ) -> Outcome<Opened<'a>> {
        let (name, span) = (written.name.text.as_str(), written.name.span);
        let Some(&contract) = self.globals.contracts.get(name) else {
            return Err(unknown("contract", name, span, self.globals.contracts.keys().copied()).into());
        };
        self.globals.imported.insert(name);
        if importers.contains(&name) {
            return fail(span, format!("the contract `{name}` imports itself"));
        }
        self.spend(16, span)?;
        let (arguments, results) = (self.exprs(actuals[0])?, self.exprs(actuals[1])?);
        same_count(contract.inputs.len(), arguments.len(), span)?;
        same_count(contract.outputs.len(), results.len(), span)?;
        let statics = self.statics(name, &contract.statics, &written.statics, span)?;
        let statics = self.complete_statics(contract, &statics, &arguments, span)?;
        self.open_scope(GLOBAL);
        self.bind_statics(&contract.statics, &statics);
        let mut parameters = Vec::new();
        for (variable, Flow { value, clock }) in
            contract.inputs.iter().chain(&contract.outputs).zip(arguments.into_iter().chain(results))
        {
            let ty = self.ty(&variable.ty)?;
            let value = self.conform(value, &ty.template(), span)?;
            let flow = self.atoms(&variable.name.text, value, span).on(clock);
            self.bind(&variable.name, Ok(flow.clone()));
            parameters.push(Declared { variable, ty, flow });
        }
        for (position, parameter) in parameters.iter().enumerate() {
            let side =
                if position < contract.inputs.len() { &mut clauses.assumptions } else { &mut clauses.guarantees };
            self.type_clause(parameter, Constraints::All, side);
        }
        importers.push(name);
        let opened = self.open_contract(&contract.contract, importers, clauses);
        importers.pop();
        Ok(opened)
    }

    fn read_contract(&mut self, opened: Opened<'a>, clauses: &mut Clauses) {
        let (mut ghosts, mut modes) = (opened.ghosts.iter(), opened.modes.iter());
        self.context.scope = opened.scope;
        for item in opened.items {
            let outcome = match item {
                ContractItem::Ghost(variables, value) => {
                    self.define_ghosts(ghosts.next().filter(|it| it.len() == variables.len()), value)
                }
                ContractItem::Assume(claim) => self.clause(claim).map(|it| clauses.assumptions.push(it)),
                ContractItem::Guarantee(claim) => self.guarantee(claim, clauses),
                ContractItem::Mode(mode) => self.read_case(mode, modes.next().copied(), clauses),
                ContractItem::Behavior(behavior) => self.read_case(behavior, None, clauses),
                ContractItem::Constant(_) | ContractItem::Import { .. } => Ok(()),
            };
            self.recover(outcome);
        }
        opened.imports.into_iter().for_each(|imported| self.read_contract(imported, clauses));
    }

    fn define_ghosts(&mut self, ghosts: Option<&Vec<Declared<'a>>>, value: &'a syntax::Expr) -> Outcome<()> {
        let ghosts = ghosts.ok_or(Failure(None))?;
        self.assign(&ghosts.iter().map(|ghost| ghost.flow.clone()).collect::<Vec<_>>(), value, value.span)?;
        ghosts.iter().for_each(|ghost| self.oblige_declared(ghost));
        Ok(())
    }

    fn clause(&mut self, claim: &'a Claim) -> Outcome<Clause> {
        Ok(Clause { name: claim.name.clone(), expr: self.claim(claim)?, span: claim.span })
    }

    fn guarantee(&mut self, claim: &'a Claim, clauses: &mut Clauses) -> Outcome<()> {
        if !self.node.core.imported {
            self.mark_universal(&claim.expr, true);
        }
        self.clause(claim).map(|clause| clauses.guarantees.push(clause))
    }

    /// A mode, with its variable, or a behavior: its `ensure`s bind at the steps where its `require`s hold.
    fn read_case(&mut self, case: &'a Case, mode: Option<VarId>, clauses: &mut Clauses) -> Outcome<()> {
        let Name { text: name, span } = &case.name;
        let required = term::all(case.requires.iter().map(|it| self.claim(it)).collect::<Outcome<Vec<_>>>()?);
        let var = mode.unwrap_or_else(|| self.fresh(name, &Kind::Bool, *span));
        self.equate(var, required, *span);
        clauses.modes.extend(mode.map(|_| (Expr::Var(var), *span)));
        self.cover(|_| format!("{} {name}", if mode.is_some() { "mode" } else { "behavior" }), &Expr::Var(var), *span);
        self.scoped(|this| {
            this.take_branch(Expr::Var(var), *span);
            case.ensures.iter().try_for_each(|claim| this.guarantee(claim, clauses))
        })
    }

    /// `::contract::mode`
    pub fn mode_reference(&mut self, path: &[Name]) -> Outcome<Flow> {
        let (mode, contracts) = path.split_last().expect("the parser asks for a name");
        let own = self.enclosing_scopes().find(|scope| !scope.modes.is_empty() || !scope.imports.is_empty());
        let mut scope = own.unwrap_or(self.scope(GLOBAL));
        for Name { text, span } in contracts {
            let unknown = || unknown("imported contract", text, *span, scope.imports.keys().copied());
            let Some(imported) = *scope.imports.get(text.as_str()).ok_or_else(unknown)? else {
                return fail(*span, format!("`{text}` is imported more than once, so this could mean either"));
            };
            scope = self.scope(imported);
        }
        let unknown = || unknown("mode", &mode.text, mode.span, scope.modes.keys().copied());
        Ok(Kind::Bool.of(scope.modes.get(mode.text.as_str()).ok_or_else(unknown)?.clone()).on(Some(Clock::new())))
    }

    /// A caller chooses the inputs before the node answers.
    fn check_assumptions_are_causal(&mut self, assumptions: &[Clause]) {
        let outputs = self.outputs_read_at_once(assumptions.iter().map(|assumption| &assumption.expr));
        for (assumption, output) in assumptions.iter().zip(outputs) {
            if let Some(name) = output.map(|output| &self.node.var(output).name) {
                let message = format!("an assumption cannot depend on the current value of the output `{name}`");
                let help = format!("read `pre {name}`, or make it a guarantee");
                self.report(Diagnostic::new(assumption.span, message).help(help));
            }
        }
    }

    fn state_clauses(&mut self, Clauses { assumptions, guarantees, modes }: Clauses, node: &syntax::Node) {
        let needs_history = !guarantees.is_empty() || !modes.is_empty();
        let mut held = Vec::new();
        for Clause { name, mut expr, span } in assumptions {
            if self.node.role == Role::Main {
                self.assume(AssumptionKind::Contract, name, expr, span);
                continue;
            }
            if needs_history {
                expr = self.atom("assumption", expr, &Kind::Bool, span);
                held.push(expr.clone());
            }
            self.prove(PropertyKind::Requirement, name, expr, span);
        }
        let so_far = match term::all(held) {
            // A function has no past.
            now if node.is_function => self.atom("assumed", now, &Kind::Bool, node.name.span),
            now => self.so_far(now, node.name.span),
        };
        for Clause { name, expr, span } in guarantees {
            let expr = term::implies(so_far.clone(), expr);
            match node.imported {
                true => self.assume(AssumptionKind::Imported, name, expr, span),
                false => self.prove(PropertyKind::Guarantee, name, expr, span),
            }
        }
        if let Some(&(_, span)) = modes.first() {
            let some_mode = term::implies(so_far, term::any(modes.into_iter().map(|(active, _)| active)));
            self.prove(PropertyKind::Guarantee, "one mode is active".into(), some_mode, span);
        }
    }

    /// Whether `condition` has held at every step up to this one.
    fn so_far(&mut self, condition: Expr, span: Span) -> Expr {
        if condition == TRUE {
            return TRUE;
        }
        let var = self.fresh("assumed_so_far", &Kind::Bool, span);
        let before = self.delay(Some(TRUE), Expr::Var(var), true, &Kind::Bool, &Clock::new(), span);
        self.equate(var, term::and(condition, before), span);
        Expr::Var(var)
    }
}
