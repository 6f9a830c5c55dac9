//! Finds the assumptions that speak of more than the present inputs.
//!
//! Such an assumption can hide a fault, by ending the run at the step where the fault would show.

use super::{Check, Definition, Expr, InstanceId, Instances, Task};

/// The assumptions that depend on state or on the main node's outputs, each as an index into its node's.
pub fn restricts_state(instances: &Instances) -> Vec<(InstanceId, usize)> {
    let mut dependent = vec![false; instances.slots().len()];
    for &output in &instances.main().outputs {
        dependent[instances.slot(InstanceId::MAIN, output).0 as usize] = true;
    }
    let depends = |dependent: &[bool], instance, expr: &Expr| {
        let mut found = false;
        expr.walk(&mut |part| match part {
            Expr::Pre(_) | Expr::Arrow(..) => found = true,
            Expr::Var(var) => found |= dependent[instances.slot(instance, *var).0 as usize],
            _ => {}
        });
        found
    };
    let mut dependent_clock = vec![false; instances.ids().len()];
    for &task in instances.schedule() {
        match task {
            Task::Enter(instance) => {
                dependent_clock[instance.0 as usize] = instances.call(instance).is_some_and(|(caller, call)| {
                    dependent_clock[caller.0 as usize] || call.clock.iter().any(|on| depends(&dependent, caller, on))
                });
            }
            Task::Compute(slot) => {
                dependent[slot.0 as usize] |= match instances.definition(slot) {
                    Definition::Free => false,
                    Definition::Equation(equation) => depends(&dependent, instances.slot_owner(slot).0, &equation.expr),
                    Definition::Argument { caller, expr } => depends(&dependent, caller, expr),
                    Definition::Result(output) => dependent[output.0 as usize],
                };
            }
        }
    }
    let flagged = Check::all(instances).into_iter().filter_map(|check| {
        let Check::Assumption(instance, index) = check else { return None };
        let restricts = dependent_clock[instance.0 as usize] || depends(&dependent, instance, check.expr(instances).1);
        restricts.then_some((instance, index))
    });
    flagged.collect()
}
