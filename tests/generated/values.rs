//! Elaboration is the one stage that Rocq does not check, so its result runs beside the direct interpreter.

use std::collections::BTreeSet;

use lusproof::core::{self, Absent, Choice, Given, InstanceId, Instances, Interpreter, OracleTable, Slot, StepChoices};
use lusproof::elaborate;
use lusproof::source::Sources;

use crate::ast::{Node, Program};
use crate::lustre::{Var, seeds};
use crate::reference::{Event, Events};
use crate::text::Style;
use crate::{DIALECTS_AGREE, Failures, generator, reading};

const STEPS: usize = 20;

/// The slot of each scalar of the main node's variables.
fn slots(node: &Node, style: Style, instances: &Instances) -> Vec<Slot> {
    let vars =
        node.vars.iter().enumerate().flat_map(|(index, var)| Var { name: style.var(index), ty: var.ty }.scalars());
    let find = |scalar: Var| instances.main().vars.iter().position(|var| var.name == scalar.name).unwrap();
    vars.map(|scalar| instances.slot(InstanceId::MAIN, core::VarId(find(scalar) as u32))).collect()
}

fn false_claims(instances: &Instances, interpreter: &Interpreter<Absent>) -> BTreeSet<String> {
    let names =
        interpreter.checks().iter().filter(|(_, holds)| !holds.value.is_true()).map(|(check, _)| check.name(instances));
    names
        .filter(|name| !name.contains(DIALECTS_AGREE))
        .map(|name| name.rsplit('.').next().unwrap().to_owned())
        .collect()
}

/// Gives the number of values that it compared.
fn compare(program: &Program, style: Style, text: &str, seed: u64) -> Result<usize, String> {
    let elaborated = elaborate::load_text(text, &reading(program).elaboration(), &mut Sources::default());
    let core = elaborated.map_err(|errors| format!("{errors:?}"))?.program;
    let instances = Instances::new(&core, core.mains[0]).map_err(|error| format!("{error:?}"))?;
    let warnings = core::uninitialized(&instances);
    if !warnings.is_empty() && !program.is_open {
        return Err(format!("a false alarm: {warnings:?}"));
    }
    let (mut direct, mut interpreter) = (program.main().clone(), Interpreter::new(&instances));
    let slots = slots(&direct, style, &instances);
    for (step, inputs) in generator::inputs(&direct, STEPS, &mut fastrand::Rng::with_seed(seed)).into_iter().enumerate()
    {
        let typed =
            |(&slot, number)| (Choice::Var(slot), core::Value::from_number(instances.var(slot).ty.sort, number));
        let (choices, events): (StepChoices, _) =
            (slots.iter().zip(inputs.concat()).map(typed).collect(), Events::default());
        interpreter.step(&mut Given { step: &choices, oracle: &OracleTable::new() });
        for (&slot, expected) in slots.iter().zip(direct.step(inputs, &events).concat()) {
            let (found, name) = (interpreter.value(slot), &instances.var(slot).name);
            if *found.value.number() != expected || found.origin.is_some() && !program.is_open {
                return Err(format!("at step {step}, {name} is {found:?}, not {expected}"));
            }
            let is_output = instances.main().outputs.contains(&instances.slot_owner(slot).1);
            if matches!(found.origin, Some(Absent::Choice(Choice::Pre(_)))) && is_output && warnings.is_empty() {
                return Err(format!("at step {step}, {name} is uninitialized, with no warning"));
            }
        }
        let name = |event| match event {
            Event::Named(name) => name,
            Event::NoDigit(var) => format!("{}: digit", style.var(var)),
        };
        let (found, expected) = (false_claims(&instances, &interpreter), events.take().into_iter().map(name).collect());
        if found != expected {
            return Err(format!("at step {step}, the false claims are {found:?}, not {expected:?}"));
        }
    }
    Ok(STEPS * slots.len())
}

#[test]
fn values_and_claims_agree_with_a_direct_interpreter() {
    let (mut failures, mut compared) = (Failures::default(), 0);
    for seed in seeds(0..500) {
        let (program, style) = (generator::program(seed), Style::ALL[seed as usize % Style::ALL.len()]);
        let text = style.program(&program);
        match compare(&program, style, &text, seed) {
            Ok(count) => compared += count,
            Err(problem) => failures.add(seed, &text, &format!("{:?} {problem}", program.dialect)),
        }
    }
    println!("{compared} values agree");
    failures.assert_none();
}
