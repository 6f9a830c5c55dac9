//! Reads a file and those that it includes.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::lexer::{Kind, Lexed, lex};
use super::parser::Parser;
use super::{Declaration, Dialect, Expr, Program};
use crate::source::{Diagnostic, FileId, Sources, Span};

pub const MAX_FILE_BYTES: u64 = 32 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 64;

/// Where the bytes of files come from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Disk,
    /// The files of an earlier reading, in the order in which it met them.
    Stored(&'a [(PathBuf, Vec<u8>)]),
}

struct Reader<'a> {
    origin: Origin<'a>,
    dialect: Option<Dialect>,
    sources: &'a mut Sources,
    /// The files met so far. A second `include` of one adds nothing.
    seen: Vec<PathBuf>,
    program: Program,
    errors: Vec<Diagnostic>,
}

pub fn parse_program(
    path: &Path,
    origin: Origin,
    dialect: Option<Dialect>,
    sources: &mut Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let (seen, program, errors) = Default::default();
    let mut reader = Reader { origin, dialect, sources, seen, program, errors };
    reader.include(path, None, 0);
    if reader.errors.is_empty() { Ok(reader.program) } else { Err(reader.errors) }
}

/// Reads an expression given on the command line. It joins `sources`, so that errors can point into it.
pub fn parse_expression(text: &str, sources: &mut Sources) -> Result<Expr, Vec<Diagnostic>> {
    let file = sources.add("<command line>".into(), text.into());
    let text = &sources.file(file).text;
    let Lexed { tokens, errors, .. } = lex(text, file, None);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut parser = Parser::new(text, file, tokens, None);
    let expr = parser.expr().map_err(|error| vec![*error])?;
    if parser.kind() != Kind::End {
        return Err(vec![*parser.unexpected("an operator")]);
    }
    Ok((*expr).clone())
}

impl Reader<'_> {
    fn include(&mut self, path: &Path, from: Option<Span>, depth: usize) {
        let key = without_dots(path);
        if self.seen.contains(&key) {
            return;
        }
        if depth > MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep");
            return self.errors.push(Diagnostic::new(from, message));
        }
        let bytes = self.bytes(path);
        self.seen.push(key);
        let file = match bytes {
            Ok(bytes) => self.sources.add(path.to_owned(), bytes),
            Err(error) => {
                return self.errors.push(Diagnostic::new(from, format!("cannot read {}: {error}", path.display())));
            }
        };
        let (mut parsed, errors) = parse_file(&self.sources.file(file).text, file, self.dialect);
        // Two paths can lead to one file. Its bytes tell that, also when they come from storage.
        if self.sources.files[..file.0 as usize].iter().any(|earlier| earlier.bytes == self.sources.file(file).bytes) {
            parsed.declarations.retain(|declaration| matches!(declaration, Declaration::Include(_)));
            parsed.mistyped_annotations.clear();
        }
        self.errors.extend(errors);
        self.program.called.extend(parsed.called);
        self.program.mistyped_annotations.extend(parsed.mistyped_annotations);
        self.program.has_infix_fby |= parsed.has_infix_fby;
        self.program.for_compilers |= parsed.for_compilers;
        self.program.may_round |= parsed.may_round;
        self.program.verbatim |= parsed.verbatim && depth == 0;
        for declaration in parsed.declarations {
            match declaration {
                Declaration::Include(name) => {
                    let folder = path.parent().unwrap_or(Path::new(""));
                    self.include(&folder.join(name.text), Some(name.span), depth + 1);
                }
                declaration => self.program.declarations.push(declaration),
            }
        }
    }

    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.origin {
            Origin::Disk => _ = std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?,
            Origin::Stored(files) => bytes.clone_from(&files.get(self.seen.len()).ok_or(io::ErrorKind::NotFound)?.1),
        }
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

/// Only Vélus nests comments. Without a dialect, the text must make sense in just one of the two ways.
fn parse_file(text: &str, file: FileId, dialect: Option<Dialect>) -> (Program, Vec<Diagnostic>) {
    let parse = |lexed: Lexed| {
        if !lexed.errors.is_empty() {
            return (Program::default(), lexed.errors);
        }
        let mut parser = Parser::new(text, file, lexed.tokens, dialect);
        parser.declarations();
        (Program { mistyped_annotations: lexed.mistyped_annotations, ..parser.program }, parser.errors)
    };
    let lexed = lex(text, file, dialect);
    let Some(inner) = lexed.inner_comment.filter(|_| dialect.is_none()) else { return parse(lexed) };
    let nesting = lex(text, file, Some(Dialect::Velus));
    let same = nesting.tokens.iter().map(|token| token.start).eq(lexed.tokens.iter().map(|token| token.start));
    match (parse(lexed), parse(nesting)) {
        ((_, errors), (program, nested_errors)) if nested_errors.is_empty() && !same => {
            let error = Diagnostic::new(inner, "dialects disagree on a comment opened inside a comment")
                .label("Vélus nests it; for the others the outer comment ends at the first closing mark")
                .help("remove the inner opening mark, or name the dialect with `--dialect`");
            (Program { for_compilers: true, ..program }, if errors.is_empty() { vec![error] } else { Vec::new() })
        }
        (flat, _) => flat,
    }
}
