//! CoCoSpec contracts and LustreSpec behaviors.

use super::parser::{Parsed, Parser};
use super::{Case, Claim, ContractItem};

impl Parser<'_> {
    /// Whatever specifies a node, between its signature and its body.
    pub fn inline_contract(&mut self) -> Parsed<Vec<ContractItem>> {
        let mut items = Vec::new();
        loop {
            let close = match self.peek() {
                "(*@contract" => "*)",
                "/*@contract" => "*/",
                "con" => "noc",
                "behavior" => {
                    items.push(ContractItem::Behavior(self.behavior()?));
                    continue;
                }
                _ => return Ok(items),
            };
            self.advance();
            items.extend(self.contract_items(close)?);
        }
    }

    pub fn contract_items(&mut self, close: &str) -> Parsed<Vec<ContractItem>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            self.eat("weakly");
            if self.eat("const") {
                items.extend(self.constant_group()?.into_iter().map(ContractItem::Constant));
                continue;
            }
            if self.eat("var") {
                let variables = self.before(|parser| parser.separated(",", Self::variables), "=")?;
                items.push(ContractItem::Ghost(variables.concat(), self.expr()?));
            } else if self.eat("assume") {
                items.push(ContractItem::Assume(self.claim()?));
            } else if self.eat("guarantee") {
                items.push(ContractItem::Guarantee(self.claim()?));
            } else if self.eat("mode") {
                items.push(ContractItem::Mode(self.mode()?));
            } else if self.eat("import") {
                let contract = self.callee()?;
                let arguments = self.before(|parser| parser.exprs(["(", ")"]), "returns")?;
                items.push(ContractItem::Import { contract, arguments, results: self.exprs(["(", ")"])? });
            } else if self.eat("assumption_vars") {
                // A hint for Kind 2's generation of assumptions.
                self.separated(",", Self::name)?;
            } else {
                return Err(self.unexpected(&format!("`assume`, `guarantee`, `mode`, `import`, `var` or `{close}`")));
            }
            self.expect(";")?;
        }
        Ok(items)
    }

    /// An expression, with a name in quotes before it or none.
    pub fn claim(&mut self) -> Parsed<Claim> {
        let label = self.string();
        self.eat(":");
        let start = self.here();
        let expr = self.expr()?;
        Ok(Claim {
            name: label.map_or_else(|| self.spelling(start), |label| label.text),
            expr,
            span: self.since(start),
        })
    }

    /// `name { expression }`, where the name may be left out.
    pub fn braced_claim(&mut self) -> Parsed<Claim> {
        let label = if self.at("{") { None } else { Some(self.name()?) };
        self.expect("{")?;
        let mut claim = self.before(Self::claim, "}")?;
        claim.name = label.map_or(claim.name, |label| label.text);
        self.eat(";");
        Ok(claim)
    }

    fn mode(&mut self) -> Parsed<Case> {
        self.clauses(["(", ")"], ["require", "ensure"], |parser| parser.before(Self::claim, ";"))
    }

    fn behavior(&mut self) -> Parsed<Case> {
        self.advance();
        self.clauses(["{", "}"], ["assumes", "ensures"], Self::braced_claim)
    }

    fn clauses(
        &mut self,
        [open, close]: [&str; 2],
        [require, ensure]: [&str; 2],
        claim: fn(&mut Self) -> Parsed<Claim>,
    ) -> Parsed<Case> {
        let mut case = Case { name: self.before(Self::name, open)?, requires: Vec::new(), ensures: Vec::new() };
        while !self.eat(close) {
            if self.eat(require) {
                case.requires.push(claim(self)?);
            } else if self.eat(ensure) {
                case.ensures.push(claim(self)?);
            } else {
                return Err(self.unexpected(&format!("`{require}`, `{ensure}` or `{close}`")));
            }
        }
        Ok(case)
    }
}
