//! Splits text into tokens. Keywords are ordinary words here, since most are names in some dialect.

use logos::Logos;

use super::Dialect;
use crate::source::{Diagnostic, FileId, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0c\x1a\u{feff}]+")]
pub enum Kind {
    #[regex(r"[A-Za-z_~][A-Za-z0-9_~!']*")]
    Word,
    /// Any name, between backquotes.
    #[regex(r"`[^`\r\n]+`")]
    Quoted,
    #[regex(r"[0-9]+|0[xX][0-9a-fA-F]+")]
    Integer,
    /// The start of `0..3`, which is not the real `0.`.
    #[regex(r"([0-9]+|0[xX][0-9a-fA-F]+)\.\.")]
    IntegerThenDots,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    #[regex(r"0[xX]([0-9a-fA-F]+\.[0-9a-fA-F]*|\.[0-9a-fA-F]+)([pP][+-]?[0-9]+)?|0[xX][0-9a-fA-F]+[pP][+-]?[0-9]+")]
    Real,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    String,
    #[regex(r"[-+*/%^=<>()\[\]{},;:.|#@!'?]|->|=>|==>|<=|>=|<>|<<|:=|::|\.\.|\.%|&&|\|\||\+\+|\*\)|\*/")]
    Symbol,
    #[regex(r"(--|\(\*|/\*)[%!](PROPERTY|MAIN)|--%(IVC|REALIZABLE|CORE)|(\(\*|/\*)@contract")]
    Annotation,
    #[token("--")]
    #[token("//")]
    LineComment,
    #[token("(*")]
    #[token("/*")]
    BlockComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: u32,
}

#[derive(Default)]
pub struct Lexed<'t> {
    /// The last one is `End`.
    pub tokens: Vec<Token<'t>>,
    pub errors: Vec<Diagnostic>,
    pub mistyped_annotations: Vec<Span>,
    /// The first comment opened inside a comment.
    pub inner_comment: Option<Span>,
}

/// Words that are names in no dialect.
pub fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "or"
            | "xor"
            | "not"
            | "mod"
            | "if"
            | "then"
            | "else"
            | "true"
            | "false"
            | "let"
            | "tel"
            | "node"
            | "returns"
            | "var"
            | "type"
            | "assert"
    )
}

/// Whether `name` reads as a name wherever it stands in printed Core.
pub fn is_plain_name(name: &str) -> bool {
    const SPECIAL: &str = "_ activate and any assume automaton case check choose clock cond condact const current \
        div do done double elsif end every exists fby fi floor forall frame free function generated ghost imported \
        in int land last lnot lor lsh lsl lsr lxor map memory merge nor on oracle otherwise pre present prove real reset \
        restart rsh run sint state switch uint unless until when whenot with";
    let mut lexer = Kind::lexer(name);
    lexer.next() == Some(Ok(Kind::Word))
        && lexer.slice() == name
        && !is_reserved(name)
        && !super::expression::is_machine_type(name)
        && !SPECIAL.split(' ').any(|word| word == name)
}

/// The names and keywords in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let tokens = lex(text, FileId::default(), None).tokens.into_iter();
    tokens.filter(|token| token.kind == Kind::Word).map(|token| token.text)
}

pub fn lex(text: &str, file: FileId, dialect: Option<Dialect>) -> Lexed<'_> {
    let span = |start: usize, end: usize| Span { file, start: start as u32, end: end as u32 };
    let mut lexed = Lexed::default();
    let mut lexer = Kind::lexer(text);
    while let Some(mut kind) = lexer.next() {
        if dialect == Some(Dialect::JKind) {
            kind = kind.map(|kind| as_in_jkind(kind, &mut lexer));
        }
        let (start, end) = (lexer.span().start, lexer.span().end);
        let token = |kind, start: usize, end| Token { kind, text: &text[start..end], start: start as u32 };
        match kind {
            Ok(Kind::LineComment) => {
                let rest = lexer.remainder();
                let comment = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
                lexer.bump(comment.len());
                if resembles_annotation(&text[start + 2..end + comment.len()]) {
                    lexed.mistyped_annotations.push(span(start, end + comment.trim_end().len()));
                }
            }
            Ok(Kind::BlockComment) => {
                let comment = scan_comment(text.as_bytes(), start, dialect == Some(Dialect::Velus));
                lexed.inner_comment = lexed.inner_comment.or(comment.inner.map(|at| span(at, at + 2)));
                let Some(close) = comment.end else {
                    let help = format!("close it with `{}`", if lexer.slice().starts_with('(') { "*)" } else { "*/" });
                    lexed.errors.push(Diagnostic::new(span(start, end), "this comment is never closed").help(help));
                    break;
                };
                lexer.bump(close - end);
                if resembles_annotation(&text[start + 2..close]) {
                    lexed.mistyped_annotations.push(span(start, close));
                }
            }
            Ok(Kind::IntegerThenDots) => {
                lexed.tokens.extend([token(Kind::Integer, start, end - 2), token(Kind::Symbol, end - 2, end)]);
            }
            Ok(kind) => lexed.tokens.push(token(kind, start, end)),
            Err(()) => {
                let character = text[start..].chars().next().unwrap_or_default();
                lexed.errors.push(stray_character(character, span(start, start + character.len_utf8()), text));
                break;
            }
        }
    }
    lexed.tokens.push(Token { kind: Kind::End, text: "", start: text.trim_end().len() as u32 });
    lexed
}

/// To JKind, only `--%` opens an annotation, and a name may begin with `!`.
fn as_in_jkind(kind: Kind, lexer: &mut logos::Lexer<Kind>) -> Kind {
    match (kind, lexer.slice()) {
        (Kind::Annotation, text) if text.starts_with("--!") => Kind::LineComment,
        (Kind::Annotation, text) if !text.starts_with("--%") => Kind::BlockComment,
        (Kind::Symbol, "!") => {
            let continues_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_~!".contains(byte);
            lexer.bump(lexer.remainder().bytes().take_while(continues_name).count());
            Kind::Word
        }
        _ => kind,
    }
}

struct Comment {
    end: Option<usize>,
    /// Where another comment first opens inside it.
    inner: Option<usize>,
}

fn scan_comment(text: &[u8], start: usize, nest: bool) -> Comment {
    let closer = |opener| if opener == b'(' { b')' } else { b'/' };
    let mut closers = vec![closer(text[start])];
    let (mut at, mut inner) = (start + 2, None);
    while let Some(&[first, second]) = text.get(at..at + 2) {
        if first == b'*' && closers.last() == Some(&second) {
            closers.pop();
            at += 1;
            if closers.is_empty() {
                return Comment { end: Some(at + 1), inner };
            }
        } else if matches!(first, b'(' | b'/') && second == b'*' {
            inner = inner.or(Some(at));
            if nest {
                closers.push(closer(first));
                at += 1;
            }
        }
        at += 1;
    }
    Comment { end: None, inner }
}

/// Whether a comment's text starts like `% PROPERTY`, `%propety` or `@ ensures`.
fn resembles_annotation(comment: &str) -> bool {
    // One dash too many is a slip, and two comment the annotation out.
    let comment = comment.strip_prefix('-').unwrap_or(comment);
    let comment = comment.trim_start_matches([' ', '\t']);
    let rest = comment.trim_start_matches(['%', '!', '@', '#', '$', '&']);
    let word: String = rest.trim_start().chars().take_while(char::is_ascii_alphabetic).take(12).collect();
    if !comment.starts_with(['%', '!', '@']) {
        // Without the mark, prose is told apart by its letter case and its end.
        return matches!(word.as_str(), "PROPERTY" | "MAIN") && rest.trim_end().ends_with(';');
    }
    let word = word.to_ascii_lowercase();
    const EXACT: &str =
        "assert assume assumes behavior check ensure ensures main mian mode prop properties require requires";
    EXACT.split(' ').any(|known| known == word)
        || ["property", "contract", "guarantee"].iter().any(|known| strsim::levenshtein(&word, known) <= 2)
}

fn stray_character(character: char, span: Span, text: &str) -> Diagnostic {
    if text.contains('\0') {
        return Diagnostic::new(span, "this file has NUL bytes: it is UTF-16, or not text").help("save it as UTF-8");
    }
    match character {
        '"' => Diagnostic::new(span, "this string is never closed").help("close it with `\"`"),
        _ if character.is_ascii_graphic() => Diagnostic::new(span, format!("`{character}` is not part of Lustre")),
        _ => Diagnostic::new(span, format!("the character U+{:04X} is not part of Lustre", u32::from(character)))
            .help("outside comments and labels, write in ASCII"),
    }
}
