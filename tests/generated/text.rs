//! Prints a generated program as Lustre, in styles that all mean the same.

use std::ops::Range;

use crate::ast::*;
use crate::lustre::{self, Level, Type, atom, infix};
use crate::operators::{LIBRARY, Operand, literal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Plain,
    Reordered,
    Renamed,
    Parenthesized,
    /// Integer sums and conjunctions become calls of a node.
    Extracted,
}

/// Words that mean something to Rocq, to its library, or to SMT-LIB.
const AWKWARD_NAMES: [&str; 9] = ["fun", "Type", "ite", "valid", "Qed", "nat", "Nat", "x'", "invariant_"];

impl Style {
    pub const ALL: [Self; 5] = [Self::Plain, Self::Reordered, Self::Renamed, Self::Parenthesized, Self::Extracted];

    pub fn program(self, program: &Program) -> String {
        let nodes = program.nodes.iter().map(|node| Printer { style: self, node }.node()).collect();
        format!("{}{LIBRARY}{}", lustre::prelude("int^3"), self.ordered(nodes))
    }

    pub fn var(self, index: usize) -> String {
        if self == Self::Renamed { AWKWARD_NAMES[index].into() } else { format!("v{index}") }
    }

    fn ordered(self, mut texts: Vec<String>) -> String {
        if self == Self::Reordered {
            texts.reverse();
        }
        texts.concat()
    }
}

struct Printer<'n> {
    style: Style,
    node: &'n Node,
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

impl Printer<'_> {
    fn node(&self) -> String {
        let Node { index, vars, inputs, first_output, .. } = self.node;
        let declare = |range: Range<usize>| {
            let ty = |var: &Var| if var.is_digit { "digit" } else { var.ty.name() };
            range.map(|index| format!("{}: {}", self.style.var(index), ty(&vars[index]))).collect::<Vec<_>>().join("; ")
        };
        let mut text =
            format!("\nnode n{index}({}) returns ({});\n", declare(0..*inputs), declare(*first_output..vars.len()));
        text += &self.contract(&self.node.contract);
        if inputs < first_output {
            text += &format!("var {};\n", declare(*inputs..*first_output));
        }
        text += if self.node.is_main { "let\n  --%MAIN;\n" } else { "let\n" };
        for (index, var) in vars.iter().enumerate() {
            text.extend(
                var.last
                    .iter()
                    .map(|first| format!("  last {} = {};\n", self.style.var(index), literal(var.ty, first))),
            );
        }
        text + &self.blocks(&self.node.body) + "tel\n"
    }

    fn claim(&self, keyword: &str, claim: &Claim) -> String {
        format!("{keyword} \"{}\" {}", claim.name, self.text(&claim.expr))
    }

    fn contract(&self, contract: &Contract) -> String {
        let assumptions = contract.assumptions.iter().map(|claim| self.claim("assume", claim) + ";\n");
        let guarantees = contract.guarantees.iter().map(|claim| self.claim("guarantee", claim) + ";\n");
        let (mut items, mut behaviors): (Vec<String>, _) = (assumptions.chain(guarantees).collect(), String::new());
        for (index, (required, ensured)) in contract.cases.iter().enumerate() {
            let (required, name, claim) = (self.text(required), &ensured.name, self.text(&ensured.expr));
            match contract.has_behaviors {
                true => {
                    behaviors +=
                        &format!("behavior b{index} {{ assumes {{ {required} }} ensures {name} {{ {claim} }} }}\n")
                }
                false => items.push(format!("mode m{index} ( require {required}; ensure \"{name}\" {claim}; );\n")),
            }
        }
        if items.is_empty() {
            behaviors
        } else {
            format!("(*@contract\n{}*)\n{behaviors}", indent(&self.style.ordered(items)))
        }
    }

    fn blocks(&self, blocks: &[Block]) -> String {
        indent(&self.style.ordered(blocks.iter().map(|block| self.block(block) + ";\n").collect()))
    }

    fn names(&self, vars: &Range<usize>) -> String {
        vars.clone().map(|var| self.style.var(var)).collect::<Vec<_>>().join(", ")
    }

    fn block(&self, block: &Block) -> String {
        match block {
            Block::Equation(vars, expr, layout) => {
                let (names, value, ty) = (self.names(vars), self.text(expr), self.node.vars[vars.start].ty.name());
                match layout {
                    Layout::Plain => format!("{names} = {value}"),
                    Layout::Local => format!("do var local: {ty}; in {names} = local; local = {value}; done"),
                    Layout::Indexed => format!("{names}[i] = {}", value.replace('@', &names)),
                }
            }
            Block::Claim(claim) => match &claim.kind {
                ClaimKind::Assert => self.claim("assert", claim),
                ClaimKind::Check => self.claim("check", claim),
                ClaimKind::Reachable(steps) => {
                    let bounds = steps.as_ref().map(|steps| format!(" from {} within {}", steps.start, steps.end - 1));
                    self.claim("check reachable", claim) + &bounds.unwrap_or_default()
                }
            },
            Block::Reset(body, condition) => format!("reset\n{}every {}", self.blocks(body), self.text(condition)),
            Block::Switch { subject, branches, spelled_when: true, .. } => {
                format!(
                    "when {} then\n{}else\n{}end",
                    self.text(subject),
                    self.blocks(&branches[1]),
                    self.blocks(&branches[0])
                )
            }
            Block::Switch { ty, subject, branches, .. } => {
                let branch = |(value, body): (i64, &Vec<Block>)| {
                    format!("| {} do\n{}", literal(*ty, &value.into()), self.blocks(body))
                };
                format!(
                    "switch {}\n{}end",
                    self.text(subject),
                    self.style.ordered((0..).zip(branches).map(branch).collect())
                )
            }
            Block::If { conditions, branches } => {
                let arms = conditions
                    .iter()
                    .zip(branches)
                    .map(|(test, body)| format!("if {} then\n{}", self.text(test), self.blocks(body)));
                format!("{}else\n{}fi", arms.collect::<Vec<_>>().join("els"), self.blocks(&branches[conditions.len()]))
            }
            Block::Frame { vars, initial, body, .. } => {
                let first = vars
                    .clone()
                    .zip(initial)
                    .map(|(var, expr)| format!("  {} = {};\n", self.style.var(var), self.text(expr)));
                format!("frame ({})\n{}let\n{}tel", self.names(vars), first.collect::<String>(), self.blocks(body))
            }
            Block::Automaton(automaton) => self.automaton(automaton),
        }
    }

    fn automaton(&self, Automaton { strong, starts_at_end, states, .. }: &Automaton) -> String {
        let choice =
            starts_at_end.as_ref().map(|test| format!("if {} then S{}; otherwise ", self.text(test), states.len() - 1));
        let state = |(index, state): (usize, &State)| {
            let transitions =
                state.transitions.iter().enumerate().map(|(rank, Transition { condition, target, restarts })| {
                    let opening = if rank > 0 {
                        "|"
                    } else if *strong {
                        "unless"
                    } else {
                        "until"
                    };
                    format!(
                        "{opening} {} {} S{target}\n",
                        self.text(condition),
                        if *restarts { "then" } else { "continue" }
                    )
                });
            format!("state S{index} do\n{}{}", self.blocks(&state.body), transitions.collect::<String>())
        };
        let states = self.style.ordered(states.iter().enumerate().map(state).collect());
        format!("automaton initially {}S0\n{states}end", choice.unwrap_or_default())
    }

    fn text(&self, expr: &Expr) -> String {
        self.expr(expr).1
    }

    fn fill<'e>(&self, form: &str, operands: impl IntoIterator<Item = &'e Expr>) -> lustre::Expr {
        let text = operands.into_iter().enumerate().fold(form.to_owned(), |text, (index, operand)| {
            let operand = self.expr(operand);
            text.replace(&format!("${index}"), &operand.1).replace(&format!("#{index}"), &operand.at_least(Level::Atom))
        });
        lustre::Expr(if form.starts_with("if ") { Level::If } else { Level::Atom }, text)
    }

    fn expr(&self, expr: &Expr) -> lustre::Expr {
        let text = match expr {
            // A clock is a bare name.
            Expr::Var(var) => return atom(self.style.var(*var)),
            Expr::Last(var) => atom(format!("(last {})", self.style.var(*var))),
            Expr::Apply(operator, operands) => match (self.style, operator.form.as_str(), operator.operands.first()) {
                (Style::Extracted, "+", Some(Operand::Any(Type::Int))) => self.fill("plus($0, $1)", operands),
                (Style::Extracted, "and", _) => self.fill("both($0, $1)", operands),
                // Dialects disagree on how these group.
                (_, "xor", _) => self.fill("(#0 xor #1)", operands),
                (_, form, _) if operator.is_infix => infix(self.expr(&operands[0]), form, self.expr(&operands[1])),
                (_, form, _) => self.fill(form, operands),
            },
            Expr::Arrow { first, later, .. } => infix(self.expr(first), "->", self.expr(later)),
            Expr::Delay { form, first, next, clock, .. } => self.fill(form, [&**first, next, clock]),
            Expr::Hold { form, clock, value, .. } => self.fill(form, [&**clock, value]),
            Expr::Lazy { form, condition, branches, .. } => self.fill(form, [condition, &branches[0], &branches[1]]),
            Expr::Call(call) => self.call(call),
        };
        if self.style == Style::Parenthesized { atom(format!("({})", text.1)) } else { text }
    }

    fn call(&self, Call { callee, arguments, restart, activation, .. }: &Call) -> lustre::Expr {
        let name = format!("n{}", callee.index);
        let name =
            restart.as_ref().map_or(name.clone(), |every| format!("(restart {name} every {})", self.text(every)));
        let arguments = arguments.iter().map(|argument| self.text(argument)).collect::<Vec<_>>().join(", ");
        match activation {
            None => atom(format!("{name}({arguments})")),
            Some((clock, default, true)) => {
                self.fill(&format!("condact($0, {name}({arguments}), $1)"), [clock, default])
            }
            Some((clock, default, false)) => self
                .fill(&format!("merge($0; (activate {name} every $0)({arguments}); #1 when not $0)"), [clock, default]),
        }
    }
}
