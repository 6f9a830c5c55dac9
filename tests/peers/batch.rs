//! Several programs under one main node, so that a peer starts once for all of them.

use std::collections::BTreeMap;

use fastrand::Rng;
use lusproof::number::Rational;

use crate::lustre::{LABELS, Type, Var, names, prelude};
use crate::peer::{Language, Trace};
use crate::programs::{Generator, Program, node_text};
use crate::support::{Run, Sandbox};

pub const FILE: &str = "top.lus";
pub const STEPS: usize = 6;
/// The property whose only counterexample is the simulated run.
pub const REPLAY: &str = "replay";
/// Kind 2 crashes on a real literal under `int`.
const ROUNDED: &str = "function rounded(x: real) returns (y: int); let y = int(x); tel\n";
const CLAIMS_A_PROGRAM: usize = 4;

pub struct Batch {
    pub language: Language,
    pub sandbox: Sandbox,
    /// lusproof's run on random inputs.
    pub simulation: Trace,
    programs: Vec<(u64, Program)>,
}

impl Batch {
    pub fn new(seeds: &[u64], language: Language) -> Self {
        let programs = seeds.iter().map(|&seed| (seed, Generator::program(seed, language))).collect();
        Self { language, sandbox: Sandbox::new(), simulation: Trace::new(), programs }
    }

    pub fn outputs(&self) -> Vec<Var> {
        self.programs.iter().flat_map(|(_, program)| program.outputs.clone()).collect()
    }

    fn inputs(&self) -> Vec<Var> {
        self.programs.iter().flat_map(|(_, program)| program.inputs.clone()).collect()
    }

    /// Simulates, states properties about that run, and gives lusproof's answer for each, as its JSON.
    pub fn prove(&mut self) -> Result<Vec<serde_json::Value>, String> {
        self.simulate()?;
        let mut properties = vec![(REPLAY.into(), self.replay_property())];
        for (seed, program) in &self.programs {
            let mut rng = Rng::with_seed(*seed);
            let claim = |index| (format!("p{seed}_{index}"), self.claim(program, &mut rng));
            properties.extend((0..CLAIMS_A_PROGRAM).map(claim));
        }
        self.write(&properties);
        let run = self.lusproof(&["prove", "--no-check", "--json", "--jobs", "1"]);
        match run.status {
            30 | 40 => Ok(run.json()["properties"].as_array().unwrap().clone()),
            _ => Err(format!("{run:?}")),
        }
    }

    fn write(&self, properties: &[(String, String)]) {
        let is_jkind = self.language == Language::JKind;
        let mut text = if is_jkind { prelude("int[3]") } else { prelude("int^3") + ROUNDED };
        let mut body = "  --%MAIN;\n  now = 0 -> pre now + 1;\n".to_owned();
        for (seed, program) in &self.programs {
            text += &program.text;
            body += &format!("  {} = main_{seed}({});\n", names(&program.outputs), names(&program.inputs));
        }
        let mut locals = vec![Var { name: "now".into(), ty: Type::Int }];
        for (name, claim) in properties {
            let label = if is_jkind { String::new() } else { format!("\"{name}\" ") };
            body += &format!("  {name} = {claim};\n  --%PROPERTY {label}{name};\n");
            locals.push(Var { name: name.clone(), ty: Type::Bool });
        }
        let (mut inputs, outputs) = (self.inputs(), self.outputs());
        if !properties.is_empty() {
            inputs.extend(outputs.iter().map(|output| Var { name: format!("echo_{}", output.name), ty: output.ty }));
        }
        self.sandbox.write(FILE, text + &node_text("top", [&inputs, &outputs, &locals], &body));
    }

    fn lusproof(&self, arguments: &[&str]) -> Run {
        self.sandbox.lusproof(&[arguments, &[FILE, "--dialect", self.language.peer()]].concat())
    }

    fn simulate(&mut self) -> Result<(), String> {
        let mut rows = vec![Vec::new(); STEPS + 1];
        for (seed, program) in &self.programs {
            let mut rng = Rng::with_seed(*seed);
            for Var { name, ty } in program.inputs.iter().flat_map(Var::scalars) {
                rows[0].push(name);
                rows[1..].iter_mut().for_each(|row| row.push(random_cell(ty, &mut rng)));
            }
        }
        self.sandbox.write("inputs.csv", rows.iter().map(|row| row.join(",") + "\n").collect::<String>());
        self.write(&[]);
        let run = self.lusproof(&["sim", "--inputs", "inputs.csv", "--format", "csv"]);
        if run.status != 0 {
            return Err(run.stderr);
        }
        for row in csv::Reader::from_reader(run.stdout.as_bytes()).deserialize::<BTreeMap<String, String>>() {
            for (name, cell) in row.unwrap() {
                self.simulation.entry(name).or_default().push(cell);
            }
        }
        Ok(())
    }

    fn simulated(&self, var: &Var, step: usize) -> String {
        let cell = &self.simulation[&var.name][step];
        match var.ty {
            Type::Real => {
                let value = number(var.ty, cell);
                format!("({}.0 / {}.0)", value.numerator(), value.denominator())
            }
            Type::Word(name) => format!("({name} ({cell}))"),
            _ => format!("({cell})"),
        }
    }

    /// That this is `step`, and `inputs` are as they were simulated at it.
    fn pinned(&self, inputs: &[Var], step: usize) -> String {
        let pin = |input: Var| format!(" and {} = {}", input.name, self.simulated(&input, step));
        format!("now = {step}{}", inputs.iter().flat_map(Var::scalars).map(pin).collect::<String>())
    }

    /// False exactly at the end of the simulated inputs. The echoes keep every output in the peer's trace.
    fn replay_property(&self) -> String {
        let echoes: String = self.outputs().iter().map(|output| format!(" and {0} = echo_{0}", output.name)).collect();
        let then = |before, now| format!("(false -> pre ({before})) and {now}");
        let followed = (0..STEPS).map(|step| self.pinned(&self.inputs(), step)).reduce(then).unwrap();
        format!("not ({followed}{echoes})")
    }

    /// Compares an output with a value that it took, or with another output, at some or all steps.
    fn claim(&self, program: &Program, rng: &mut Rng) -> String {
        let [output, other] = [(); 2].map(|()| rng.choice(&program.outputs).unwrap());
        let step = rng.usize(..STEPS);
        let bound = if other.ty == output.ty { other.name.clone() } else { self.simulated(output, step) };
        let is_ordered = !matches!(output.ty, Type::Bool | Type::Light);
        let operator = rng.choice(if is_ordered { &["<=", ">=", "<>"][..] } else { &["=", "<>"] }).unwrap();
        let pinned = self.pinned(&program.inputs, step);
        let when = rng.choice(["true", "now = 0", "now >= 2", &pinned]).unwrap();
        format!("{when} => {} {operator} {bound}", output.name)
    }
}

fn random_cell(ty: Type, rng: &mut Rng) -> String {
    match ty {
        Type::Bool => rng.bool().to_string(),
        Type::Light => rng.choice(LABELS).unwrap().into(),
        Type::Real => format!("{:.1}", f64::from(rng.i32(-9..10)) / 2.0),
        Type::Word("uint8") => rng.u8(..).to_string(),
        Type::Word(_) => rng.i8(-127..).to_string(),
        _ => rng.i32(-7..8).to_string(),
    }
}

/// A value as lusproof or a peer prints it.
pub fn number(ty: Type, text: &str) -> Rational {
    let position =
        |words: &[&str]| words.iter().position(|word| *word == text).map(|index| Rational::from(index as i64));
    let digits = text.rsplit(' ').next().unwrap().trim_matches(['(', ')']);
    let fraction = match digits.split_once('.') {
        Some((whole, decimals)) => format!("{whole}{decimals}/1{}", "0".repeat(decimals.len())),
        None => digits.into(),
    };
    let named = position(if ty == Type::Light { &LABELS } else { &["false", "true"] });
    named.unwrap_or_else(|| fraction.parse().unwrap_or_else(|_| panic!("`{text}` is no {ty:?}")))
}
