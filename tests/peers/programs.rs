//! Random programs whose runs are fixed by their inputs. They exist only as text: the peers say what they mean.

use std::ops::Range;

use fastrand::Rng;

use crate::expressions::Scope;
use crate::lustre::Type::{Bool, Int, Light, Nest, Pair, Real, Vector, Word};
use crate::lustre::{Level, Type, Var, declarations, names};
use crate::peer::Language;

const COMMON_TYPES: [Type; 13] = [Bool, Bool, Bool, Int, Int, Int, Int, Real, Real, Light, Pair, Vector, Nest];

pub struct Generator {
    pub rng: Rng,
    pub language: Language,
    seed: u64,
    /// Of the node being made. The first two are the inputs `v0: bool` and `v1: int`.
    pub vars: Vec<Var>,
    /// For each node made so far, the types of its inputs and outputs.
    signatures: Vec<(Vec<Type>, Vec<Type>)>,
}

/// Its last node is `main_SEED`, whose outputs are the scalars of all its locals.
pub struct Program {
    pub text: String,
    pub inputs: Vec<Var>,
    pub outputs: Vec<Var>,
}

impl Generator {
    /// Every name that a caller sees holds the seed, so that programs can share a file.
    pub fn program(seed: u64, language: Language) -> Program {
        let mut this = Self { rng: Rng::with_seed(seed), language, seed, vars: Vec::new(), signatures: Vec::new() };
        let callees: String = (0..this.rng.usize(1..=4)).map(|_| this.callee()).collect();
        let (inputs, mut body) = this.node(6);
        let (inputs, locals) = this.vars.split_at(inputs);
        let renamed = |vars: &[Var], prefix: &str| -> Vec<Var> {
            let var = |(index, var): (usize, &Var)| Var { name: format!("{prefix}{seed}_{index}"), ty: var.ty };
            vars.iter().enumerate().map(var).collect()
        };
        let observed: Vec<Var> = locals.iter().flat_map(Var::scalars).collect();
        let outputs = renamed(&observed, "o");
        body.extend(outputs.iter().zip(&observed).map(|(output, var)| format!("  {} = {};\n", output.name, var.name)));
        let text = callees + &node_text(&format!("main_{seed}"), [inputs, &outputs, locals], &body);
        Program { text, inputs: renamed(inputs, "i"), outputs }
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }

    pub fn any_type(&mut self) -> Type {
        let is_word = self.language == Language::Kind2Extended && self.one_in(5);
        if is_word { Word(self.pick(&["int8", "uint8"])) } else { self.pick(&COMMON_TYPES) }
    }

    fn callee(&mut self) -> String {
        let defined = self.rng.usize(2..=3);
        let (inputs, body) = self.node(defined);
        let (inputs, rest) = self.vars.split_at(inputs);
        let (locals, outputs) = rest.split_at(defined - self.rng.usize(1..=2));
        let name = format!("n{}_{}", self.seed, self.signatures.len());
        self.signatures.push((types(inputs), types(outputs)));
        node_text(&name, [inputs, outputs, locals], &body)
    }

    /// Makes the variables of a node, and gives the number of its inputs and its body.
    fn node(&mut self, defined: usize) -> (usize, String) {
        let inputs = self.rng.usize(2..=4);
        let mut chosen = vec![Bool, Int];
        while chosen.len() < inputs + defined {
            match self.rng.choice(&self.signatures).filter(|_| self.rng.u8(..3) == 0) {
                Some((_, outputs)) => chosen.extend(outputs),
                None => chosen.push(self.any_type()),
            }
        }
        let var = |(index, ty)| Var { name: format!("v{index}"), ty };
        self.vars = chosen.into_iter().take(inputs + defined).enumerate().map(var).collect();
        let (mut items, mut next) = (Vec::new(), inputs);
        while next < self.vars.len() {
            let is_pair =
                next + 1 < self.vars.len() && (self.has_node(&types(&self.vars[next..=next + 1])) || self.one_in(4));
            let end = next + 1 + usize::from(is_pair);
            items.push(self.item(next..end));
            next = end;
        }
        self.rng.shuffle(&mut items);
        (inputs, items.concat())
    }

    fn item(&mut self, defined: Range<usize>) -> String {
        let (vars, scope) = (self.vars[defined.clone()].to_vec(), Scope::new(defined.start, 3));
        let (is_extended, has_array) = (self.language == Language::Kind2Extended, types(&vars).contains(&Vector));
        match (&vars[..], self.rng.u8(..6)) {
            ([Var { name, ty: Vector }], 0..=2) if is_extended => {
                let step = self.expr(Int, Scope { depth: 1, stateless: true, ..scope }).at_least(Level::Product);
                format!("  {name}[i] = if i = 0 then v1 else {name}[i - 1] + i - {step};\n")
            }
            (_, 0) if is_extended && !has_array => self.conditional(&vars, Scope { depth: 2, ..scope }, false),
            (_, 1) if is_extended && !has_array => {
                let initial: String = vars.iter().map(|var| self.equation(var, Scope { depth: 0, ..scope })).collect();
                let block = self.conditional(&vars, Scope { depth: 2, ..scope }, true);
                format!("  frame ({})\n{initial}  let\n{block}  tel\n", names(&vars))
            }
            ([var], _) => self.equation(var, scope),
            _ => format!(
                "  ({}) = {};\n",
                names(&vars),
                self.tuple(&types(&vars), Scope { depth: 2, nested: true, ..scope })
            ),
        }
    }

    fn equation(&mut self, var: &Var, scope: Scope) -> String {
        format!("  {} = {};\n", var.name, self.expr(var.ty, scope).1)
    }

    /// Inside a frame, later branches may leave variables undefined.
    fn conditional(&mut self, vars: &[Var], scope: Scope, in_frame: bool) -> String {
        let branch = |this: &mut Self, count: usize| -> String {
            vars[..count].iter().map(|var| this.equation(var, scope)).collect()
        };
        let [first, second] = [(); 2].map(|()| self.expr(Bool, scope).1);
        let later = if in_frame { 1 } else { vars.len() };
        let text =
            format!("  if {first} then\n{}  elsif {second} then\n{}", branch(self, vars.len()), branch(self, later));
        if in_frame { text + "  fi\n" } else { format!("{text}  else\n{}  fi\n", branch(self, later)) }
    }

    fn list(&mut self, types: &[Type], scope: Scope) -> String {
        types.iter().map(|&ty| self.expr(ty, scope).1).collect::<Vec<_>>().join(", ")
    }

    fn tuple(&mut self, types: &[Type], scope: Scope) -> String {
        let shallow = Scope { depth: 1, ..scope };
        match self.rng.u8(..4) {
            0 => {
                let delayed: Vec<String> = types.iter().map(|&ty| self.delayed(ty, shallow)).collect();
                format!("({}) -> pre ({})", self.list(types, shallow), delayed.join(", "))
            }
            _ if self.has_node(types) => self.call(types, scope),
            1 => format!("({})", self.list(types, scope)),
            _ => {
                let condition = self.expr(Bool, scope).1;
                format!("if {condition} then ({}) else ({})", self.list(types, shallow), self.list(types, shallow))
            }
        }
    }

    pub fn has_node(&self, outputs: &[Type]) -> bool {
        self.signatures.iter().any(|signature| signature.1 == outputs)
    }

    pub fn call(&mut self, outputs: &[Type], mut scope: Scope) -> String {
        let node = self.signatures.iter().rposition(|signature| signature.1 == outputs).unwrap();
        let is_nested = std::mem::replace(&mut scope.nested, true);
        let scope = Scope { depth: scope.depth.min(1), ..scope.unguarded() };
        let arguments = self.list(&self.signatures[node].0.clone(), scope);
        let [clock, restart] = [(); 2].map(|()| self.expr(Bool, scope).1);
        let defaults = self.list(outputs, Scope { depth: 0, ..scope });
        // JKind crashes on a `condact` of a node that calls others.
        let forms = if self.language == Language::Kind2Extended { 6 } else { 2 + u8::from(node == 0) };
        let name = format!("n{}_{node}", self.seed);
        match self.rng.u8(..forms) {
            0 | 1 => format!("{name}({arguments})"),
            2 => format!("condact({clock}, {name}({arguments}), {defaults})"),
            3 => format!("condact({clock}, (restart {name} every {restart})({arguments}), {defaults})"),
            4 if !is_nested && matches!(outputs, [ty] if ty.parts().is_empty()) => {
                format!("merge(v0; (activate {name} every v0)({arguments}); {defaults} when not v0)")
            }
            _ => format!("((restart {name} every {restart})({arguments}))"),
        }
    }
}

pub fn node_text(name: &str, variables: [&[Var]; 3], body: &str) -> String {
    let [inputs, outputs, locals] = variables.map(declarations);
    let locals = if locals.is_empty() { locals } else { format!("var {locals};\n") };
    format!("\nnode {name}({inputs}) returns ({outputs});\n{locals}let\n{body}tel\n")
}

fn types(vars: &[Var]) -> Vec<Type> {
    vars.iter().map(|var| var.ty).collect()
}
