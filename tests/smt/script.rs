//! Solves a problem in SMT-LIB, and checks the model or the refutation.

use std::collections::{BTreeMap, HashMap};

use lusproof::number::Rational;
use lusproof::smt::{Answer, Linear, Lit, Operator, Solver};
use smt2parser::concrete::{Command, Constant, SyntaxBuilder, Term};

use crate::replay;

#[derive(Clone)]
enum Encoded {
    Bool(Lit),
    Number(Linear),
}

impl Encoded {
    fn lit(&self) -> Lit {
        let Self::Bool(lit) = self else { panic!("expected a Boolean") };
        *lit
    }

    fn form(&self) -> &Linear {
        let Self::Number(form) = self else { panic!("expected a number") };
        form
    }
}

struct Script {
    solver: Solver,
    clauses: Vec<Vec<Lit>>,
    constants: HashMap<String, Encoded>,
    /// Each function's number, and whether it gives an integer.
    functions: HashMap<String, (u32, bool)>,
}

pub fn run(text: &str) -> Answer {
    let mut script =
        Script { solver: Solver::with_proof(), clauses: vec![], constants: HashMap::new(), functions: HashMap::new() };
    let mut assertions = Vec::new();
    for command in smt2parser::CommandStream::new(text.as_bytes(), SyntaxBuilder, None) {
        match command.unwrap() {
            Command::DeclareConst { symbol, sort } => {
                let constant = match sort.to_string().as_str() {
                    "Bool" => Encoded::Bool(script.solver.new_bool()),
                    "Int" => Encoded::Number(script.solver.new_int().into()),
                    _ => Encoded::Number(script.solver.new_real().into()),
                };
                script.constants.insert(symbol.0, constant);
            }
            Command::DeclareFun { symbol, sort, .. } => {
                script.functions.insert(symbol.0, (script.functions.len() as u32, sort.to_string() == "Int"));
            }
            Command::Assert { term } => {
                let lit = script.encode(&term).lit();
                script.add(&[lit]);
                assertions.push(term);
            }
            other => assert_eq!(other, Command::CheckSat),
        }
    }
    let answer = script.solver.solve(&[]);
    match answer {
        Answer::Sat => {
            let tables = script.solver.tables();
            assert!(assertions.iter().all(|term| script.evaluate(term, &tables) == Rational::ONE), "{text}");
        }
        Answer::Unsat => replay::check(&script.solver.proof(), &script.clauses),
        Answer::Unknown => assert!(script.solver.gave_up()),
    }
    answer
}

/// A number, or else a name and its arguments.
fn view(term: &Term) -> Result<Rational, (String, &[Term])> {
    match term {
        Term::Constant(Constant::Numeral(number)) => Ok(number.to_string().parse().unwrap()),
        Term::Constant(Constant::Decimal(number)) => Ok(number.to_string().parse().unwrap()),
        Term::QualIdentifier(name) => Err((name.to_string(), &[])),
        Term::Application { qual_identifier, arguments } => Err((qual_identifier.to_string(), arguments)),
        _ => panic!("unsupported: {term}"),
    }
}

impl Script {
    fn add(&mut self, clause: &[Lit]) {
        self.solver.add_tagged_clause(clause, self.clauses.len() as u32);
        self.clauses.push(clause.to_vec());
    }

    fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let all = self.solver.new_bool();
        let mut converse = vec![all];
        for part in parts {
            self.add(&[!all, part]);
            converse.push(!part);
        }
        self.add(&converse);
        all
    }

    fn ite(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let cases = [!self.and([condition, then]), !self.and([!condition, otherwise])];
        !self.and(cases)
    }

    fn equal(&mut self, a: &Linear, b: &Linear) -> [Lit; 2] {
        [self.solver.at_most_zero(&(a - b)), self.solver.at_most_zero(&(b - a))]
    }

    fn encode(&mut self, term: &Term) -> Encoded {
        use Encoded::{Bool, Number};
        let (name, arguments) = match view(term) {
            Ok(number) => return Number(number.into()),
            Err(application) => application,
        };
        let arguments: Vec<_> = arguments.iter().map(|argument| self.encode(argument)).collect();
        match (name.as_str(), &arguments[..]) {
            (_, []) => self.constants[&name].clone(),
            ("not", [a]) => Bool(!a.lit()),
            ("and", all) => Bool(self.and(all.iter().map(Encoded::lit))),
            ("or", any) => Bool(!self.and(any.iter().map(|part| !part.lit()))),
            ("=", [Bool(a), Bool(b)]) => Bool(self.ite(*a, *b, !*b)),
            ("=", [Number(a), Number(b)]) => {
                let bounds = self.equal(a, b);
                Bool(self.and(bounds))
            }
            ("<=", [Number(a), Number(b)]) => Bool(self.solver.at_most_zero(&(a - b))),
            ("<", [Number(a), Number(b)]) => Bool(self.solver.below_zero(&(a - b))),
            ("ite", [Bool(condition), Number(a), Number(b)]) => {
                let is_whole = |form: &Linear| {
                    form.constant.is_integer() && form.terms.iter().all(|t| self.solver.is_int(t.0) && t.1.is_integer())
                };
                let result = if is_whole(a) && is_whole(b) { self.solver.new_int() } else { self.solver.new_real() };
                for (guard, branch) in [(*condition, a), (!*condition, b)] {
                    for bound in self.equal(&result.into(), branch) {
                        self.add(&[!guard, bound]);
                    }
                }
                Number(result.into())
            }
            _ => Number(self.compute(&name, &arguments.iter().map(|a| a.form().clone()).collect::<Vec<_>>())),
        }
    }

    fn compute(&mut self, name: &str, arguments: &[Linear]) -> Linear {
        let divisor = arguments.get(1).and_then(Linear::as_constant).filter(|divisor| divisor.is_positive());
        match (name, arguments, divisor) {
            ("+", all, _) => all.iter().fold(Linear::default(), |sum, part| &sum + part),
            ("-", [a], _) => -a,
            ("-", [a, b], _) => a - b,
            ("*", [a, b], _) if a.terms.is_empty() => b.scale(&a.constant),
            ("*", [a, b], _) => self.solver.product(a, b).into(),
            ("to_real", [a], _) => a.clone(),
            ("to_int", [a], _) => self.solver.floor(a).into(),
            ("/", [a, _], Some(divisor)) => a.scale(&(&Rational::ONE / divisor)),
            ("div", [a, _], Some(divisor)) => self.solver.floor(&a.scale(&(&Rational::ONE / divisor))).into(),
            ("mod", [a, _], Some(divisor)) => a.add_scaled(&-divisor, &self.compute("div", arguments)),
            ("/", [a, b], _) => self.solver.ratio(a, b).into(),
            ("div", [a, b], _) => self.solver.quotient(a, b).into(),
            ("mod", [a, b], _) => self.solver.remainder(a, b).into(),
            _ => self.solver.apply(self.functions[name].0, self.functions[name].1, arguments).into(),
        }
    }

    /// Reads only the declared constants from the model. Truth is one.
    fn evaluate(&self, term: &Term, tables: &BTreeMap<(Operator, Vec<Rational>), Rational>) -> Rational {
        let (name, arguments) = match view(term) {
            Ok(number) => return number,
            Err(application) => application,
        };
        let values: Vec<_> = arguments.iter().map(|argument| self.evaluate(argument, tables)).collect();
        let truth = |holds: bool| Rational::from(i64::from(holds));
        let look_up = |operator, arguments: &[Rational]| tables[&(operator, arguments.to_vec())].clone();
        match (name.as_str(), &values[..]) {
            (_, []) => match &self.constants[&name] {
                Encoded::Bool(lit) => truth(self.solver.value(*lit)),
                Encoded::Number(form) => {
                    let value = self.solver.evaluate(form);
                    assert!(value.is_integer() || !self.solver.is_int(form.terms[0].0));
                    value
                }
            },
            ("not", [a]) => truth(a.is_zero()),
            ("and", all) => truth(all.iter().all(Rational::is_positive)),
            ("or", any) => truth(any.iter().any(Rational::is_positive)),
            ("=", [a, b]) => truth(a == b),
            ("<=", [a, b]) => truth(a <= b),
            ("<", [a, b]) => truth(a < b),
            ("ite", [condition, a, b]) => if condition.is_zero() { b } else { a }.clone(),
            ("+", all) => all.iter().fold(Rational::ZERO, |sum, part| &sum + part),
            ("-", [a]) => -a,
            ("-", [a, b]) => a - b,
            ("*", [a, b]) => a * b,
            ("to_real", [a]) => a.clone(),
            ("to_int", [a]) => a.floor(),
            ("/", [a, b]) if !b.is_zero() => a / b,
            ("div", [a, b]) if !b.is_zero() => a.div_euclid(b),
            ("mod", [a, b]) if !b.is_zero() => a.rem_euclid(b),
            ("/", _) => look_up(Operator::Ratio, &values[..1]),
            ("div", _) => look_up(Operator::Quotient, &values[..1]),
            ("mod", _) => look_up(Operator::Remainder, &values[..1]),
            _ => look_up(Operator::Function(self.functions[&name].0), &values),
        }
    }
}
