//! The causality check: an order in which one step of all instances can be computed.
//!
//! It looks through calls, so two nodes may feed each other as long as a `pre` inside breaks the loop.

use super::{Definition, Expr, InstanceId, Instances, Slot};
use crate::source::{Diagnostic, Span};

/// A part of one step's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Computes the instance's `active`, `reset` and `first`. It comes before every expression that is read there.
    Enter(InstanceId),
    Compute(Slot),
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    Open,
    Done,
}

enum Visit {
    Open(Task),
    Close,
}

/// A depth-first search on a stack of its own, since chains of equations are as long as the program.
pub(super) fn order(instances: &Instances) -> Result<Vec<Task>, Diagnostic> {
    let slot_count = instances.slots().len();
    let index = |task| match task {
        Task::Compute(slot) => slot.0 as usize,
        Task::Enter(instance) => slot_count + instance.0 as usize,
    };
    let mut marks = vec![Mark::New; slot_count + instances.ids().len()];
    let mut order = Vec::with_capacity(marks.len());
    let (mut pending, mut path) = (Vec::new(), Vec::new());
    for root in instances.slots().map(Task::Compute).chain(instances.ids().map(Task::Enter)) {
        pending.push(Visit::Open(root));
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Close => {
                    let task = path.pop().expect("each task closes once");
                    marks[index(task)] = Mark::Done;
                    order.push(task);
                }
                Visit::Open(task) => match marks[index(task)] {
                    Mark::Done => {}
                    Mark::Open => {
                        let start = path.iter().position(|&open| open == task).expect("an open task is on the path");
                        return Err(cycle_error(instances, &path[start..]));
                    }
                    Mark::New => {
                        marks[index(task)] = Mark::Open;
                        path.push(task);
                        pending.push(Visit::Close);
                        let first = pending.len();
                        for_each_read(instances, task, &mut |read| pending.push(Visit::Open(read)));
                        pending[first..].reverse();
                    }
                },
            }
        }
    }
    Ok(order)
}

fn for_each_read(instances: &Instances, task: Task, read: &mut impl FnMut(Task)) {
    let mut read_in = |instance, expressions: [Option<&Expr>; 2]| {
        read(Task::Enter(instance));
        for expr in expressions.into_iter().flatten() {
            expr.walk(&mut |part| {
                if let Expr::Var(var) = part {
                    read(Task::Compute(instances.slot(instance, *var)));
                }
            });
        }
    };
    match task {
        Task::Enter(instance) => {
            if let Some((caller, call)) = instances.call(instance) {
                read_in(caller, [call.clock.as_ref(), call.restart.as_ref()]);
            }
        }
        Task::Compute(slot) => match instances.definition(slot) {
            Definition::Free => read_in(instances.slot_owner(slot).0, [None, None]),
            Definition::Equation(equation) => read_in(instances.slot_owner(slot).0, [Some(&equation.expr), None]),
            Definition::Argument { caller, expr } => read_in(caller, [Some(expr), None]),
            Definition::Result(output) => read(Task::Compute(output)),
        },
    }
}

const LONGEST_CYCLE_SHOWN: usize = 12;

/// Tells the cycle in the outermost node that it passes through, from the equation that stands first there.
fn cycle_error(instances: &Instances, cycle: &[Task]) -> Diagnostic {
    let slots = cycle.iter().filter_map(|task| match task {
        Task::Compute(slot) => Some(*slot),
        Task::Enter(_) => None,
    });
    let mut slots: Vec<Slot> = slots.collect();
    if slots.iter().any(|&slot| !instances.var(slot).generated) {
        slots.retain(|&slot| !instances.var(slot).generated);
    }
    let outermost = slots.iter().map(|&slot| instances.slot_owner(slot).0).min();
    slots.retain(|&slot| Some(instances.slot_owner(slot).0) == outermost);
    let start = (0..slots.len()).min_by_key(|&index| definition_span(instances, slots[index]));
    slots.rotate_left(start.expect("a cycle passes through a variable"));

    let name = |slot: &Slot| instances.var(*slot).name.as_str();
    let mut names: Vec<&str> = slots.iter().take(LONGEST_CYCLE_SHOWN).map(name).collect();
    if slots.len() > LONGEST_CYCLE_SHOWN {
        names.push("…");
    }
    names.push(names[0]);
    Diagnostic::new(definition_span(instances, slots[0]), format!("`{}` depends on itself within one step", names[0]))
        .label(names.join(" → "))
        .help("delay one of these with `pre` or `fby`")
}

fn definition_span(instances: &Instances, slot: Slot) -> Span {
    let call_span = |callee| instances.call(callee).map(|(_, call)| call.span);
    let span = match instances.definition(slot) {
        Definition::Equation(equation) => Some(equation.span),
        Definition::Result(output) => call_span(instances.slot_owner(output).0),
        Definition::Argument { .. } | Definition::Free => call_span(instances.slot_owner(slot).0),
    };
    span.unwrap_or(instances.var(slot).span)
}
