//! How far each variable lies from a property, to choose the rows of a short table.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Probe;
use crate::core::{Check, Choice, Definition, Expr, InstanceId, Instances};

/// The streams that a property depends on, each with the length of the shortest chain of reads to it.
pub struct Distances(FxHashMap<Choice, u32>);

impl Distances {
    pub fn from(instances: &Instances, check: Check) -> Self {
        let mut queue = VecDeque::new();
        let read = |queue: &mut VecDeque<_>, instance: InstanceId, expr: &Expr, distance: u32| {
            expr.walk(&mut |part| match part {
                Expr::Var(var) => queue.push_back((Choice::Var(instances.slot(instance, *var)), distance)),
                Expr::Pre(memory) => queue.push_back((Choice::Pre(instances.cell(instance, *memory)), distance)),
                _ => {}
            });
        };
        let (instance, expr) = check.expr(instances);
        read(&mut queue, instance, expr, 1);
        let mut distances = FxHashMap::default();
        while let Some((stream, distance)) = queue.pop_front() {
            if *distances.entry(stream).or_insert(u32::MAX) != u32::MAX {
                continue;
            }
            distances.insert(stream, distance);
            let next = distance + 1;
            match stream {
                Choice::Pre(cell) => read(&mut queue, instances.cell_owner(cell).0, &instances.memory(cell).next, next),
                Choice::Var(slot) => match instances.definition(slot) {
                    Definition::Free => {}
                    Definition::Equation(equation) => {
                        read(&mut queue, instances.slot_owner(slot).0, &equation.expr, next)
                    }
                    Definition::Argument { caller, expr } => read(&mut queue, caller, expr, next),
                    Definition::Result(output) => {
                        queue.push_back((Choice::Var(output), next));
                        let (caller, call) = instances.call(instances.slot_owner(output).0).expect("it is a callee");
                        call.clock.iter().chain(&call.restart).for_each(|expr| read(&mut queue, caller, expr, next));
                    }
                },
            }
        }
        Self(distances)
    }

    /// `u32::MAX` for a stream that the property does not depend on.
    pub fn to(&self, probe: Probe) -> u32 {
        let stream = match probe {
            Probe::Var(slot, _) => Choice::Var(slot),
            Probe::Choice(choice) => choice,
            Probe::Oracle(_) | Probe::Property(..) => return 0,
        };
        self.0.get(&stream).copied().unwrap_or(u32::MAX)
    }
}
