//! Solves some rows of the tableau as Diophantine equations, to find a good form to branch on
//! (Griggio, JSAT 2012).
//!
//! With some variables frozen at their values, unimodular changes of variables either meet an integer form
//! that the rows force to a fraction, or end with parameters that range freely over the integer solutions.

use super::forms::Forms;
use super::simplex::Simplex;
use crate::number::Rational;
use crate::smt::{Linear, Num};

const MOST_ROWS: usize = 24;

/// A form with integer coefficients over integers, whose value is not whole.
pub enum Split {
    /// The frozen variables force that value.
    Constant(Linear),
    Parameter(Linear),
}

impl Split {
    pub fn form(self) -> Linear {
        let (Self::Constant(form) | Self::Parameter(form)) = self;
        form
    }
}

struct Parameter {
    /// Over the caller's variables.
    form: Linear,
    integer: bool,
    solved: bool,
}

pub struct Lattice<'a> {
    simplex: &'a Simplex,
    parameters: Vec<Parameter>,
    /// Forms over the parameters that are constant while the frozen variables are.
    equations: Vec<Linear<usize>>,
}

impl<'a> Lattice<'a> {
    /// The row of `start`, and the rows of integers that share its awkward variables: the real ones, and those
    /// with fractional coefficients.
    pub fn around(start: Num, simplex: &'a Simplex, forms: &Forms, frozen: &dyn Fn(Num) -> bool) -> Self {
        let mut lattice = Self { simplex, parameters: Vec::new(), equations: Vec::new() };
        let is_awkward = |num, coefficient: &Rational| !(forms.is_integer(num) && coefficient.is_integer());
        let mut rows = Vec::from_iter(simplex.tableau.is_basic(start).then_some(start));
        let mut shared = rustc_hash::FxHashMap::default();
        while let Some(&basic) = rows.get(lattice.equations.len()) {
            let (mut whole, mut equation) = (vec![(basic, Rational::ONE)], Vec::new());
            for entry in simplex.tableau.row(basic).iter().filter(|entry| !frozen(entry.num)) {
                let integer = forms.is_integer(entry.num);
                let nearest = if integer { entry.coefficient.round() } else { Rational::ZERO };
                if is_awkward(entry.num, &entry.coefficient) {
                    let parameter = *shared.entry(entry.num).or_insert_with(|| {
                        for (row, coefficient) in simplex.tableau.column(entry.num) {
                            let wanted = forms.is_integer(row) && is_awkward(entry.num, coefficient);
                            if wanted && rows.len() < MOST_ROWS && !rows.contains(&row) {
                                rows.push(row);
                            }
                        }
                        lattice.add_parameter(forms.expand(entry.num), integer)
                    });
                    equation.push((parameter, &nearest - &entry.coefficient));
                }
                whole.push((entry.num, -nearest));
            }
            let whole = Linear::new(whole, Rational::ZERO).compose(|num| forms.expand(num));
            equation.push((lattice.add_parameter(whole, true), Rational::ONE));
            lattice.equations.push(Linear::new(equation, Rational::ZERO));
        }
        lattice.equations.reverse();
        lattice
    }

    fn add_parameter(&mut self, form: Linear, integer: bool) -> usize {
        self.parameters.push(Parameter { form, integer, solved: false });
        self.parameters.len() - 1
    }

    fn expand(&self, linear: &Linear<usize>) -> Linear {
        linear.compose(|parameter| self.parameters[parameter].form.clone())
    }

    fn is_whole(&self, form: &Linear) -> bool {
        self.simplex.sum(&form.terms).is_integer()
    }

    pub fn split(mut self) -> Option<Split> {
        while let Some(equation) = self.equations.pop() {
            let real = equation.variables().find(|&parameter| !self.parameters[parameter].integer);
            if let Some(real) = real {
                self.eliminate(real, &equation);
            } else if !equation.terms.is_empty() {
                let equation = equation.primitive();
                let form = self.expand(&equation);
                if !self.is_whole(&form) {
                    return Some(Split::Constant(form));
                }
                self.solve(equation);
            }
        }
        let free = self.parameters.iter().filter(|parameter| parameter.integer && !parameter.solved);
        let forms = free.map(|parameter| &parameter.form).filter(|form| !self.is_whole(form));
        forms
            .min_by_key(|form| form.terms.iter().map(|term| term.1.bits()).sum::<usize>())
            .cloned()
            .map(Split::Parameter)
    }

    /// Euclid's algorithm on the coefficients, which are coprime, until one is a unit.
    fn solve(&mut self, mut equation: Linear<usize>) {
        while let Some((parameter, least)) = equation.terms.iter().min_by_key(|term| term.1.abs()).cloned() {
            if least.abs() == Rational::ONE {
                return self.eliminate(parameter, &equation);
            }
            let quotients = equation.terms.iter().map(|(other, coefficient)| (*other, (coefficient / &least).round()));
            let renamed = Linear::new(quotients, Rational::ZERO);
            self.parameters[parameter].form = self.expand(&renamed);
            let original = (-&renamed).add_scaled(&2.into(), &Linear::variable(parameter));
            for equation in self.equations.iter_mut().chain([&mut equation]) {
                *equation = equation.substitute(parameter, &original);
            }
        }
    }

    fn eliminate(&mut self, parameter: usize, by: &Linear<usize>) {
        self.parameters[parameter].solved = true;
        for equation in &mut self.equations {
            if let (Some(coefficient), Some(pivot)) = (equation.coefficient(parameter), by.coefficient(parameter)) {
                *equation = equation.add_scaled(&-(coefficient / pivot), by);
            }
        }
    }
}
