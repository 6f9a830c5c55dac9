//! What a file declares: constants, types, nodes and contracts.

use std::rc::Rc;

use super::lexer::Kind;
use super::parser::{NodeFacts, Parsed, Parser};
use super::{
    Alias, Block, Constant, Declaration, Name, Node, Static, StaticKind, Type, TypeDeclaration, TypeKind, Variable,
};

impl Parser<'_> {
    pub fn declarations(&mut self) {
        self.program.verbatim = self.eat("--%CORE");
        if self.program.verbatim {
            self.dialect = None;
        }
        while self.kind() != Kind::End {
            let start = self.here();
            if let Err(error) = self.declaration() {
                self.errors.push(*error);
                self.skip_declaration(self.here() == start);
            }
        }
    }

    /// Moves to the next node, since `const` and `type` may also stand inside the broken one.
    fn skip_declaration(&mut self, stuck: bool) {
        if stuck {
            self.advance();
        }
        while !(self.kind() == Kind::End || matches!(self.peek(), "node" | "function") && !self.follows(2, ">")) {
            self.advance();
        }
    }

    fn declare(&mut self, declaration: Declaration) {
        self.program.declarations.push(declaration);
    }

    fn declaration(&mut self) -> Parsed<()> {
        self.node = NodeFacts::default();
        self.program.for_compilers |= matches!(self.peek(), "unsafe" | "extern" | "external");
        while ["opaque", "transparent", "unsafe"].iter().any(|word| self.eat(word)) {}
        match self.peek() {
            "const" | "param" => self.constants()?.into_iter().for_each(|it| self.declare(Declaration::Constant(it))),
            "type" => self.types()?,
            "node" | "function" | "extern" | "contract" => self.node()?,
            "external" => self.external()?,
            "oracle" if self.program.verbatim => self.oracle().map(|it| self.declare(Declaration::Oracle(it)))?,
            "include" => {
                self.advance();
                let path = self.string().ok_or_else(|| self.unexpected("a path in quotes"))?;
                self.eat(";");
                self.declare(Declaration::Include(path));
            }
            "package" | "model" | "uses" => {
                let refusal = self.unsupported("packages");
                // The rest would only give errors that follow from this one.
                while self.kind() != Kind::End {
                    self.advance();
                }
                return refusal;
            }
            "#" if self.follows(1, "open") => return self.unsupported("LustreC's `#open` directives"),
            "datatype" => return self.unsupported("algebraic data types"),
            "lemma" => return self.unsupported("lemma declarations"),

            _ => return Err(self.unexpected("`node`, `function`, `const` or `type`")),
        }
        Ok(())
    }

    /// Whether another item follows, in a list that one keyword opened.
    pub fn continues_list(&self) -> bool {
        self.is_name(0) && matches!(self.ahead(1).text, "," | ":" | "=" | ";")
    }

    pub fn constants(&mut self) -> Parsed<Vec<Constant>> {
        self.advance();
        let mut constants = self.constant_group()?;
        while self.continues_list() {
            constants.extend(self.constant_group()?);
        }
        Ok(constants)
    }

    pub fn constant_group(&mut self) -> Parsed<Vec<Constant>> {
        let names = self.separated(",", Self::name)?;
        let ty = self.after(":", Self::ty)?;
        let value = if names.len() == 1 { self.after("=", Self::expr)? } else { None };
        if ty.is_none() && value.is_none() {
            return Err(self.unexpected("`:` or `=`"));
        }
        self.expect(";")?;
        Ok(names.into_iter().map(|name| Constant { name, ty: ty.clone(), value: value.clone() }).collect())
    }

    fn types(&mut self) -> Parsed<()> {
        self.advance();
        loop {
            let names = self.separated(",", Self::name)?;
            let parameters = self.type_parameters()?;
            let definition = self.after("=", Self::type_definition)?;
            for name in names {
                let (parameters, definition) = (parameters.clone(), definition.clone());
                self.declare(Declaration::Type(TypeDeclaration { name, parameters, definition }));
            }
            if !(self.eat(";") && self.continues_list()) {
                return Ok(());
            }
        }
    }

    fn type_parameters(&mut self) -> Parsed<Vec<Name>> {
        if self.at("<") { self.bracketed(["<", ">"], &[",", ";"], Self::name) } else { Ok(Vec::new()) }
    }

    /// A type, or Vélus's `A | B | C`.
    fn type_definition(&mut self) -> Parsed<Rc<Type>> {
        let start = self.here();
        if !self.eat("|") && !self.follows(1, "|") {
            return self.ty();
        }
        self.program.for_compilers = true;
        Ok(Rc::new(Type { kind: TypeKind::Enum(self.separated("|", Self::name)?), span: self.since(start) }))
    }

    fn node(&mut self) -> Parsed<()> {
        let external = self.eat("extern");
        let keyword = self.word().text;
        if self.at("rec") && self.is_name(1) {
            return self.unsupported("recursive functions");
        }
        let imported = self.is_name(1) && self.eat("imported") || external;
        let name = self.name()?;
        let statics = self.static_parameters()?;
        let (inputs, outputs) = if self.at("=") { Default::default() } else { self.signature()? };
        if self.at("=") {
            self.advance();
            let mut callee = self.called()?;
            if self.at("<") {
                callee.statics = self.type_arguments()?.into_iter().map(Static::Type).collect();
            }
            self.eat(";");
            self.declare(Declaration::Alias(Alias { name, statics, callee }));
            return Ok(());
        }
        self.eat(";");
        let (mut contract, mut body) = (self.inline_contract()?, None);
        self.eat(";");
        let is_function = keyword == "function";
        if keyword == "contract" {
            self.expect("let")?;
            contract.extend(self.contract_items("tel")?);
        } else if !(imported || is_function) || (!imported || self.program.verbatim) && self.body_follows() {
            body = Some(self.body()?);
        }
        let _ = self.eat(";") || self.eat(".");
        let (marked_main, has_claims) = (self.node.marked_main, self.node.has_checks || !contract.is_empty());
        let imported = imported || body.is_none();
        let node =
            Node { name, is_function, imported, statics, inputs, outputs, contract, body, marked_main, has_claims };
        self.declare(if keyword == "contract" { Declaration::Contract(node) } else { Declaration::Node(node) });
        Ok(())
    }

    fn signature(&mut self) -> Parsed<(Vec<Variable>, Vec<Variable>)> {
        let inputs = self.parameters()?;
        self.eat(";");
        self.expect("returns")?;
        Ok((inputs, self.parameters()?))
    }

    fn static_parameters(&mut self) -> Parsed<Vec<(StaticKind, Name)>> {
        if !self.at("<<") {
            return Ok(self.type_parameters()?.into_iter().map(|name| (StaticKind::Type, name)).collect());
        }
        self.node.has_statics = true;
        self.before(|parser| parser.bracketed(["<<", ">"], &[";", ","], Self::static_parameter), ">")
    }

    /// Its declared type or signature is not kept: each use is checked with the actual argument.
    fn static_parameter(&mut self) -> Parsed<(StaticKind, Name)> {
        self.eat("unsafe");
        let kind = match self.peek() {
            "const" => StaticKind::Constant,
            "type" => StaticKind::Type,
            "node" | "function" => StaticKind::Node,
            _ => return Err(self.unexpected("`const`, `type` or `node`")),
        };
        self.advance();
        let name = self.name()?;
        self.after(":", Self::ty)?;
        if kind == StaticKind::Node {
            self.signature()?;
        }
        Ok((kind, name))
    }

    /// Tells a function's local constants from the global ones after a function without a body.
    fn body_follows(&self) -> bool {
        let decides =
            |text: &&str| matches!(*text, "let" | "begin" | "var" | "node" | "function" | "type" | "contract");
        matches!(self.rest().iter().map(|token| token.text).find(decides), Some("let" | "begin" | "var"))
    }

    /// Local declarations, then `let ... tel` or `begin ... end`.
    pub fn body(&mut self) -> Parsed<Block> {
        let mut block = self.locals()?;
        let close = if self.eat("begin") { "end" } else { self.expect("let").map(|()| "tel")? };
        self.statements(&mut block)?;
        self.expect(close)?;
        Ok(block)
    }

    pub fn locals(&mut self) -> Parsed<Block> {
        let mut block = Block::default();
        loop {
            match self.peek() {
                "const" | "param" => block.constants.extend(self.constants()?),
                "var" => {
                    self.advance();
                    while self.continues_list() || self.at("(") || self.at("clock") || self.at("generated") {
                        block.variables.extend(self.before(Self::variables, ";")?);
                    }
                }
                _ => return Ok(block),
            }
        }
    }

    /// Vélus's `external f(int, int) returns int`.
    fn external(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name()?;
        let types = self.before(|parser| parser.bracketed(["(", ")"], &[","], Self::ty), "returns")?;
        let variable = |text: String, ty: Rc<Type>| Variable {
            name: Name::new(text, ty.span),
            ty,
            clock: None,
            constant: false,
            generated: false,
            default: None,
        };
        let inputs = types.into_iter().enumerate().map(|(index, ty)| variable(format!("x{index}"), ty)).collect();
        let outputs = vec![variable("result".into(), self.ty()?)];
        self.eat(";");
        self.declare(Declaration::Node(Node {
            name,
            is_function: true,
            imported: true,
            statics: Vec::new(),
            inputs,
            outputs,
            contract: Vec::new(),
            body: None,
            marked_main: false,
            has_claims: false,
        }));
        Ok(())
    }
}
