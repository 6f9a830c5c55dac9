//! Statement.v: the program and its claims. This file is trusted, so it only transcribes.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::template::{self, Definition};
use super::terms::{self, Term, Terms};
use crate::core::{Check, Expr, InstanceId, Instances, Node, NodeId, Program, PropertyKind, Value, VarId};
use crate::nlustre::{UniqueNames, identifier};

/// A property without a label goes by its whole expression, which would make a poor identifier.
const LONGEST_STEM: usize = 48;

/// It depends on the elaborated source alone.
pub struct Statement {
    pub text: String,
    /// The name of each property's claim, in the order of [`Check::all`].
    pub claims: Vec<String>,
    pub(super) glossary: Glossary,
}

/// A number for each name. Equal names share one, whatever they name and in whichever node.
#[derive(Default)]
struct Idents {
    numbers: FxHashMap<String, Ident>,
    spellings: Vec<String>,
    unique: UniqueNames,
}

/// A value of Rocq's `ident`.
#[derive(Clone, Copy)]
pub(super) struct Ident(pub u32);

impl Idents {
    fn of(&mut self, name: &str) -> Ident {
        if let Some(&ident) = self.numbers.get(name) {
            return ident;
        }
        // No keyword and no name of the library ends in a prime.
        self.spellings.push(self.unique.claim(identifier(name)) + "'");
        *self.numbers.entry(name.into()).or_insert(Ident(self.spellings.len() as u32))
    }

    fn spell(&self, ident: Ident) -> &str {
        &self.spellings[ident.0 as usize - 1]
    }
}

/// What a statement calls the parts of one node.
pub(super) struct NodeNames {
    ident: Ident,
    definition: String,
    pub vars: Vec<Ident>,
    pub memories: Vec<Ident>,
    calls: Vec<Ident>,
    pub properties: Vec<String>,
}

/// What a statement calls the parts of the program.
pub(super) struct Glossary {
    idents: Idents,
    functions: Vec<String>,
    nodes: FxHashMap<NodeId, NodeNames>,
}

impl Glossary {
    fn new(program: &Program, used: &[NodeId]) -> Self {
        let (mut idents, mut unique) = (Idents::default(), UniqueNames::default());
        let mut names = |node: &Node| NodeNames {
            ident: idents.of(&node.name),
            definition: unique.claim(format!("node'{}", identifier(&node.name))),
            vars: node.vars.iter().map(|var| idents.of(&var.name)).collect(),
            memories: memory_names(node).map(|name| idents.of(&name)).collect(),
            calls: node.calls.iter().map(|call| idents.of(&call.name)).collect(),
            properties: node.properties.iter().map(|it| unique.claim(format!("property'{}", stem(&it.name)))).collect(),
        };
        let nodes = used.iter().map(|&id| (id, names(&program.nodes[id.0 as usize]))).collect();
        Self { idents, functions: terms::function_names(&program.functions), nodes }
    }

    pub fn node(&self, node: NodeId) -> &NodeNames {
        &self.nodes[&node]
    }

    pub fn node_ident(&self, node: NodeId) -> &str {
        self.idents.spell(self.node(node).ident)
    }

    pub fn variable(&self, node: NodeId, var: VarId) -> &str {
        self.idents.spell(self.node(node).vars[var.0 as usize])
    }

    pub fn path(&self, instances: &Instances, instance: InstanceId) -> String {
        let sites = std::iter::successors(instances.site(instance), |&(caller, _)| instances.site(caller));
        let calls = sites.map(|(caller, call)| self.node(instances.node_id(caller)).calls[call.0 as usize]);
        format!("[{}]", calls.map(|call| self.idents.spell(call)).collect::<Vec<_>>().join("; "))
    }

    pub fn property(&self, instances: &Instances, instance: InstanceId, index: usize) -> &str {
        &self.node(instances.node_id(instance)).properties[index]
    }
}

/// The memory of `pre x` is called `x`, so that it reads `Pre x'`.
fn memory_names(node: &Node) -> impl Iterator<Item = String> {
    let mut unique = UniqueNames::default();
    node.memories.iter().map(move |memory| match memory.next {
        Expr::Var(var) => unique.claim(node.vars[var.0 as usize].name.clone()),
        _ => unique.claim("memory".into()),
    })
}

fn stem(name: &str) -> String {
    identifier(name).chars().take(LONGEST_STEM).collect()
}

#[derive(Serialize)]
struct NodeText {
    name: String,
    ident: String,
    definition: String,
    pieces: Vec<Definition>,
    inputs: String,
    outputs: String,
    body: String,
    properties: Vec<Definition>,
}

#[derive(Serialize)]
struct Claim<'g> {
    name: String,
    label: String,
    reachable: bool,
    path: String,
    property: &'g str,
}

pub fn statement(instances: &Instances) -> Statement {
    let program = instances.program();
    let mut used: Vec<NodeId> = instances.ids().map(|instance| instances.node_id(instance)).collect();
    used.sort();
    used.dedup();
    let glossary = Glossary::new(program, &used);
    let mut terms = Terms::new("piece");
    let transcribe = |&id: &NodeId| {
        let (node, names) = (&program.nodes[id.0 as usize], glossary.node(id));
        Transcriber { program, glossary: &glossary, node, names, terms: &mut terms }.node()
    };
    let nodes: Vec<NodeText> = used.iter().map(transcribe).collect();
    let entries = nodes.iter().map(|node| format!("({}, {})", node.ident, node.definition)).collect();
    let entries = terms.list("program", entries, "; ");

    let mut unique = UniqueNames::default();
    let claim = |check: Check| {
        let Check::Property(instance, index) = check else { return None };
        let label = check.name(instances);
        Some(Claim {
            name: unique.claim(format!("claim_{}", stem(&label))),
            label: template::comment(&label),
            reachable: instances.node(instance).properties[index].kind == PropertyKind::Reachable,
            path: glossary.path(instances, instance),
            property: glossary.property(instances, instance, index),
        })
    };
    let claims: Vec<Claim> = Check::all(instances).into_iter().filter_map(claim).collect();
    let data = serde_json::json!({
        "name": template::comment(&instances.main().name),
        "idents": terms::numbered(&glossary.idents.spellings),
        "functions": terms::numbered(&glossary.functions),
        "nodes": nodes,
        "pieces": terms.take(),
        "program": entries,
        "main": glossary.node_ident(instances.node_id(InstanceId::MAIN)),
        "claims": claims,
    });
    let text = template::render(include_str!("../../templates/Statement.v.hbs"), &data);
    Statement { text, claims: claims.into_iter().map(|claim| claim.name).collect(), glossary }
}

struct Transcriber<'t> {
    program: &'t Program,
    glossary: &'t Glossary,
    node: &'t Node,
    names: &'t NodeNames,
    terms: &'t mut Terms,
}

impl<'t> Transcriber<'t> {
    fn node(&mut self) -> NodeText {
        let (node, names) = (self.node, self.names);
        let inputs = node.inputs.iter().map(|&var| format!("({}, {})", self.var(var), self.ty(var))).collect();
        let inputs = self.terms.list("list (ident * type)", inputs, "; ");
        let outputs = self.vars(&node.outputs);
        let clauses = self.clauses();
        let body = self.terms.list("list clause", clauses, ";\n  ");
        let pieces = self.terms.take();
        for (property, name) in node.properties.iter().zip(&names.properties) {
            let body = self.term(&property.expr).text();
            self.terms.define(name.clone(), "expr", body);
        }
        let (name, ident) = (template::comment(&node.name), self.glossary.idents.spell(names.ident).into());
        let (definition, properties) = (names.definition.clone(), self.terms.take());
        NodeText { name, ident, definition, pieces, inputs, outputs, body, properties }
    }

    /// Calls and assumptions keep their order, since proofs count them.
    fn clauses(&mut self) -> Vec<String> {
        let (node, glossary) = (self.node, self.glossary);
        let mut clauses: Vec<_> =
            node.free.iter().map(|&var| format!("Free {} {}", self.var(var), self.ty(var))).collect();
        for (call, &name) in node.calls.iter().zip(&self.names.calls) {
            let (name, results) = (glossary.idents.spell(name), self.vars(&call.results));
            let arguments = call.arguments.iter().map(|argument| self.term(argument).typed()).collect();
            let (callee, arguments) = (glossary.node_ident(call.node), self.terms.list("list expr", arguments, "; "));
            let clock = self.term(call.clock.as_ref().unwrap_or(&Expr::Const(Value::Bool(true)))).argument();
            let restart = self.term(call.restart.as_ref().unwrap_or(&Expr::Const(Value::Bool(false)))).argument();
            clauses.push(format!("Call {name} {results} {callee} {arguments} {clock} {restart}"));
        }
        for equation in &node.equations {
            clauses.push(format!("{} ::= {}", self.var(equation.var), self.term(&equation.expr).text()));
        }
        for (memory, &name) in node.memories.iter().zip(&self.names.memories) {
            let (name, ty) = (glossary.idents.spell(name), terms::ty(&memory.ty));
            clauses.push(format!("Memory {name} {ty} {}", self.term(&memory.next).argument()));
        }
        clauses.extend(node.assumptions.iter().map(|it| format!("Assume {}", self.term(&it.expr).argument())));
        clauses
    }

    fn var(&self, var: VarId) -> &'t str {
        self.glossary.idents.spell(self.names.vars[var.0 as usize])
    }

    fn vars(&mut self, vars: &[VarId]) -> String {
        let names = vars.iter().map(|&var| self.var(var).into()).collect();
        self.terms.list("list ident", names, "; ")
    }

    fn ty(&self, var: VarId) -> String {
        terms::ty(&self.node.vars[var.0 as usize].ty)
    }

    fn term(&mut self, expr: &Expr) -> Term {
        match expr {
            Expr::Const(value) => Term::constant(value),
            Expr::Var(var) => Term::variable(self.var(*var), self.node.vars[var.0 as usize].ty.sort),
            Expr::Pre(memory) => {
                let name = self.glossary.idents.spell(self.names.memories[memory.0 as usize]);
                Term::memory(name, self.node.memories[memory.0 as usize].ty.sort)
            }
            Expr::Arrow(initial, later) => {
                let (initial, later) = (self.term(initial), self.term(later));
                self.terms.arrow(initial, later)
            }
            Expr::Unary(operator, operand) => {
                let operand = self.term(operand);
                self.terms.unary(*operator, operand)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.term(left), self.term(right));
                self.terms.binary(*operator, left, right)
            }
            Expr::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (self.term(condition), self.term(then), self.term(otherwise));
                self.terms.choice(condition, then, otherwise)
            }
            Expr::Apply(function, arguments) => {
                let (index, arguments) = (function.0 as usize, arguments.iter().map(|it| self.term(it)).collect());
                self.terms.apply(&self.glossary.functions[index], arguments, self.program.functions[index].result)
            }
        }
    }
}
