//! On random programs, the interpreter and `coq/Spec/` agree, and Rocq accepts what the normalizer makes.

use std::collections::BTreeMap;

use fastrand::Rng;
use lusproof::certificate::{self, Backend, Request};
use lusproof::core::{
    Check, Choice, Chooser, Definition, Expr, Instances, Interpreter, MemoryId, Oracle, Sort, Tracked, Type, Value,
    VarId, replay,
};
use lusproof::engine::{Decision, Engine, Induction, Reason, Verdict};
use lusproof::nlustre::{self, Equation, Trace};
use lusproof::number::Rational;

use crate::generator;
use crate::support::Sandbox;

const STEPS: usize = 5;

/// More with `SEEDS=1000 cargo test --test source`.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(12, |count| count.parse().unwrap())
}

/// Compiles one module for each seed.
fn compile(preamble: &str, module: impl Fn(&mut Rng, &Instances) -> String) {
    let mut text = format!("{preamble}\nSet Warnings \"-require-in-module\".\n");
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let program = generator::program(&mut rng);
        let body = module(&mut rng, &Instances::new(&program, program.mains[0]).unwrap());
        text += &format!("Module Seed{seed}.\n{body}\nEnd Seed{seed}.\n");
    }
    Sandbox::new().write("Random.v", text).coqc("Random.v").exits(0);
}

/// Answers as `test_oracle` in Agreement.v does.
struct Dice<'r> {
    rng: &'r mut Rng,
    this_step: BTreeMap<Choice, Value>,
}

impl Chooser for Dice<'_> {
    type Origin = ();

    fn choose(&mut self, choice: Choice, ty: &Type) -> Tracked<()> {
        Tracked::certain(self.this_step.entry(choice).or_insert_with(|| generator::value(self.rng, ty)).clone())
    }

    fn ask(&mut self, _: Oracle, arguments: Vec<Rational>, result: Sort) -> Tracked<()> {
        let answer = arguments.into_iter().fold("7/2".parse().unwrap(), |sum, argument| sum + argument);
        Tracked::certain(Value::from_number(result, answer))
    }

    fn join(&mut self, (): (), (): ()) {}
}

/// One instance at one step: its variables, its memories, and its three flags.
#[derive(Clone)]
struct Row {
    groups: [Vec<Value>; 3],
    /// The places in `groups` that the program leaves no choice about.
    determined: Vec<(usize, usize)>,
}

fn interpret(rng: &mut Rng, instances: &Instances) -> Vec<Vec<Row>> {
    let mut interpreter = Interpreter::new(instances);
    let step = |_| {
        let dice = &mut Dice { rng, this_step: BTreeMap::new() };
        interpreter.step(dice);
        let mut resets = Vec::new();
        let row = |instance| {
            let reset = instances.call(instance).is_some_and(|(caller, call)| {
                let restart = call.restart.iter().any(|expr| interpreter.evaluate(caller, expr, dice).value.is_true());
                resets[caller.0 as usize] || restart && interpreter.active(caller).value.is_true()
            });
            resets.push(reset);
            let (node, first) = (instances.node(instance), interpreter.first(instance).value.clone());
            let slots = (0..node.vars.len()).map(|var| instances.slot(instance, VarId(var as u32)));
            let is_defined = |(_, slot): &(_, _)| !matches!(instances.definition(*slot), Definition::Free);
            let mut determined: Vec<_> =
                slots.clone().enumerate().filter(is_defined).map(|(var, _)| (0, var)).collect();
            determined.extend((0..node.memories.len()).filter(|_| !first.is_true()).map(|memory| (1, memory)));
            determined.extend([(2, 0), (2, 1), (2, 2)]);
            let memories = (0..node.memories.len()).map(|memory| Expr::Pre(MemoryId(memory as u32)));
            let groups = [
                slots.map(|slot| interpreter.value(slot).value.clone()).collect(),
                memories.map(|expr| interpreter.evaluate(instance, &expr, dice).value).collect(),
                vec![interpreter.active(instance).value.clone(), Value::Bool(reset), first],
            ];
            Row { groups, determined }
        };
        instances.ids().map(row).collect()
    };
    (0..STEPS).map(step).collect()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join("; "))
}

fn step_text(rows: &[Row]) -> String {
    let value = |value: &Value| match value {
        Value::Bool(truth) => format!("Bool {truth}"),
        Value::Int(number) => format!("Int ({number})"),
        Value::Real(number) => format!("Real ({} # {})", number.numerator(), number.denominator()),
    };
    list(rows.iter().map(|Row { groups: [variables, memories, flags], .. }| {
        let variables = list(variables.iter().enumerate().map(|(index, it)| format!("(v{index}', {})", value(it))));
        let flags: Vec<_> = flags.iter().map(|flag| flag.is_true().to_string()).collect();
        format!("Row {variables} {} {}", list(memories.iter().map(value)), flags.join(" "))
    }))
}

#[test]
fn the_interpreters_runs_are_runs_and_changed_ones_are_not() {
    compile(include_str!("Agreement.v"), |rng, instances| {
        let (steps, mut text) = (interpret(rng, instances), certificate::statement(instances).text);
        let names: Vec<_> = (0..STEPS).map(|step| format!("step_{step}")).collect();
        for (name, rows) in names.iter().zip(&steps) {
            text += &format!("Definition {name} := {}.\n", step_text(rows));
        }
        text += &format!("Goal is_a_run source_program n2' {}. accepted. Qed.\n", list(names.clone()));
        for (step, mut rows) in steps.into_iter().enumerate() {
            let row = rng.choice(&mut rows).unwrap();
            let &(group, index) = rng.choice(&row.determined).unwrap();
            let value = &mut row.groups[group][index];
            *value = match &*value {
                Value::Bool(truth) => Value::Bool(!truth),
                number => Value::from_number(number.sort(), number.number() + &Rational::ONE),
            };
            let mut changed = names.clone();
            changed[step] = format!("changed_{step}");
            text += &format!("Definition {} := {}.\n", changed[step], step_text(&rows));
            text += &format!("Goal ~ is_a_run source_program n2' {}. refused. Qed.\n", list(changed));
        }
        text
    });
}

/// A random run whose oracle has answers to some of what the run asks.
fn trace(rng: &mut Rng, instances: &Instances, node: &nlustre::Node) -> Trace {
    let free: Vec<_> = node.vars().filter(|&var| node.stream(var).equation == Equation::Free).collect();
    let steps = (0..STEPS).map(|_| free.iter().map(|&var| generator::value(rng, &node.stream(var).ty)).collect());
    let mut trace = Trace { steps: steps.collect(), free, ..Trace::default() };
    trace.oracle = replay(instances, &trace.choices(node)).needed.oracle;
    trace.oracle.values_mut().for_each(|answer| *answer = rng.i64(-9..9).into());
    trace
}

#[test]
fn rocq_accepts_normal_forms_and_counterexamples() {
    compile("", |rng, instances| {
        let mut node = nlustre::normalize(instances, &nlustre::Options { unsliced: rng.bool(), ..Default::default() });
        if rng.bool() {
            nlustre::merge_twins(&mut node);
        }
        let node = &node;
        let witness = trace(rng, instances, node);
        let violations = replay(instances, &witness.choices(node)).violations;
        let verdict = |property: &nlustre::Property| {
            let check = Check::Property(property.instance, property.index);
            match violations.iter().find(|violation| violation.check == check) {
                _ if property.name == "always" => Verdict::Valid { engine: Engine::KInduction },
                Some(violation) => {
                    let trace = Trace { steps: witness.steps[..=violation.step].into(), ..witness.clone() };
                    Verdict::Falsified { engine: Engine::Simulation, trace }
                }
                None => Verdict::Unknown { reason: Reason::Timeout, depth: 0 },
            }
        };
        let properties = (0..node.properties.len()).filter(|&index| node.properties[index].name == "always").collect();
        let decision = &Decision {
            verdicts: node.properties.iter().map(verdict).collect(),
            inductions: vec![Induction { k: 0, properties, lemmas: Vec::new() }],
            witness: Some(witness.clone()),
            ..Decision::default()
        };
        let request =
            Request { instances, node, decision, backend: Backend::Builtin, stop: Default::default(), deadline: None };
        let files = certificate::generate(&request).unwrap().files;
        let lines = files.iter().flat_map(|(_, text)| text.split_inclusive('\n'));
        lines.filter(|line| !line.starts_with("Load ")).collect()
    });
}
