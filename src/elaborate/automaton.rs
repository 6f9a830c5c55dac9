//! Automata, as in Vélus: a `switch` on a state variable, each branch under a `reset`.
//!
//! `until` tests at the end of a step, and its target runs from the next. `unless` tests at the start,
//! and its target runs at once. `then` restarts the target, and `continue` does not.

use super::state::{Elaborator, Outcome};
use super::term::{self, FALSE, TRUE};
use super::value::{Kind, Members};
use crate::core::Expr;
use crate::source::Span;
use crate::syntax::{Automaton, Name, State, Transition};

/// A state's number, and whether it starts afresh.
#[derive(Clone)]
struct Position {
    state: Expr,
    afresh: Expr,
}

impl Position {
    fn is_in(&self, number: usize) -> Expr {
        term::eq(self.state.clone(), term::index(number))
    }

    fn or_else(self, condition: Expr, otherwise: Self) -> Self {
        let state = term::ite(condition.clone(), self.state, otherwise.state);
        let same = self.afresh == otherwise.afresh;
        Self { state, afresh: if same { self.afresh } else { term::ite(condition, self.afresh, otherwise.afresh) } }
    }
}

fn number_of(states: &Members, name: &Name) -> Outcome<Expr> {
    states.position("state", &name.text, name.span).map(term::index)
}

fn check_shape(automaton: &Automaton, span: Span) -> Outcome<()> {
    let any = |has: fn(&State) -> bool| automaton.states.iter().any(has);
    if any(|state| !state.until.is_empty()) && any(|state| !state.unless.is_empty()) {
        return Err(crate::source::Diagnostic::unsupported(span, "automata with both `until` and `unless`").into());
    }
    Ok(())
}

impl<'a> Elaborator<'a> {
    pub fn automaton(&mut self, automaton: &'a Automaton, whole: Span) -> Outcome<()> {
        let span = Span { end: whole.start + "automaton".len() as u32, ..whole };
        check_shape(automaton, span)?;
        let states = &Members::new("automaton", automaton.states.iter().map(|state| &state.name))?;
        let kind = Kind::Enum(states.clone());
        let (state, afresh) = (self.fresh("next_state", &kind, span), self.fresh("next_afresh", &Kind::Bool, span));
        let chosen = Position { state: Expr::Var(state), afresh: Expr::Var(afresh) };
        let (initial, clock) = (self.initial_state(automaton, states)?, self.context.clock.clone());
        let resumed = Position {
            state: self.delay(Some(initial), chosen.state.clone(), true, &kind, &clock, span),
            afresh: self.delay(Some(FALSE), chosen.afresh.clone(), true, &Kind::Bool, &clock, span),
        };
        let resumed = Position {
            state: self.atom("current_state", resumed.state, &kind, span),
            afresh: self.atom("afresh", resumed.afresh, &Kind::Bool, span),
        };
        let strong = automaton.states.iter().any(|state| !state.unless.is_empty());
        let running = if strong { &chosen } else { &resumed };
        let (mut branches, mut successors) = (Vec::new(), Vec::new());
        for (number, state) in automaton.states.iter().enumerate() {
            let mut successor = Ok(Position { state: term::index(number), afresh: FALSE });
            let branch = self.collect_exclusive(&state.name, |this| {
                this.cover(|_| format!("state {}", state.name.text), &running.is_in(number), state.name.span);
                this.enter_state(running, number, state.name.span);
                this.block(&state.body);
                successor = this.transitions(states, number, &state.until);
            })?;
            if strong {
                successor = self.scoped(|this| {
                    this.enter_state(&resumed, number, state.name.span);
                    this.transitions(states, number, &state.unless)
                });
            }
            branches.push((running.is_in(number), branch));
            successors.push(successor?);
        }
        let successors = successors.into_iter().enumerate().rev();
        let (_, next) = successors
            .reduce(|(_, rest), (at, own)| (at, own.or_else(resumed.is_in(at), rest)))
            .expect("it has a state");
        self.equate(state, next.state, span);
        self.equate(afresh, next.afresh, span);
        self.join_branches(branches, span)
    }

    fn initial_state(&mut self, automaton: &'a Automaton, states: &Members) -> Outcome<Expr> {
        let mut initial = number_of(states, &automaton.initial)?;
        for (test, state) in automaton.initial_choices.iter().rev() {
            initial = term::ite(self.local_condition(test)?, number_of(states, state)?, initial);
        }
        Ok(initial)
    }

    fn enter_state(&mut self, position: &Position, number: usize, span: Span) {
        self.activate(position.is_in(number), span);
        self.restart(position.afresh.clone(), &self.context.clock.clone(), span);
    }

    /// Where the first enabled transition leads from state `number`.
    fn transitions(&mut self, states: &Members, number: usize, transitions: &'a [Transition]) -> Outcome<Position> {
        let mut enabled = Vec::new();
        for Transition { condition: test, target, restarts } in transitions {
            let condition = self.local_condition(test)?;
            let condition = self.as_clock_condition(condition, test.span);
            let source = &states.names[number];
            self.cover(
                |this| format!("{source} to {} on {}", target.text, this.excerpt(test.span)),
                &condition,
                test.span,
            );
            self.take_branch(term::not(condition.clone()), test.span);
            enabled.push((
                condition,
                Position { state: number_of(states, target)?, afresh: if *restarts { TRUE } else { FALSE } },
            ));
        }
        let stay = Position { state: term::index(number), afresh: FALSE };
        Ok(enabled.into_iter().rev().fold(stay, |rest, (condition, target)| target.or_else(condition, rest)))
    }

    /// A condition on the context's clock.
    pub fn local_condition(&mut self, test: &'a crate::syntax::Expr) -> Outcome<Expr> {
        let (condition, clock) = self.condition(test)?;
        self.expect_clock(&clock, &self.context.clock, test.span).map(|()| condition)
    }
}
