//! How a command ends: its exit status and, if it could not do its job, the messages that say why.

use std::fmt;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::source::{Diagnostic, Sources};

/// Exit statuses, which are Kind 2's. Over several files the least in this order wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// An internal error, or Rocq rejected a certificate.
    Internal,
    Usage,
    Refused,
    /// Rocq, or the chosen back end, is not installed.
    Missing,
    Falsified,
    /// Some property is unknown or vacuous.
    Undecided,
    Success,
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Internal => 1,
            Self::Usage => 2,
            Self::Refused => 3,
            Self::Missing => 4,
            Self::Falsified => 40,
            Self::Undecided => 30,
            Self::Success => 0,
        }
    }
}

/// A diagnostic with its place worked out, so that it outlives its sources.
#[derive(Clone, Debug, Serialize)]
pub struct Message {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    pub message: String,
    /// What the terminal shows under the place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// For a terminal: with the source line, and in colour.
    #[serde(skip)]
    pub rendered: String,
}

impl Message {
    pub fn error(sources: &Sources, diagnostic: &Diagnostic) -> Self {
        Self::new(Level::ERROR, sources, diagnostic)
    }

    pub fn warning(sources: &Sources, diagnostic: &Diagnostic) -> Self {
        Self::new(Level::WARNING, sources, diagnostic)
    }

    fn new(level: Level<'_>, sources: &Sources, diagnostic: &Diagnostic) -> Self {
        let file = diagnostic.span.map_or(sources.files.first(), |span| Some(sources.file(span.file)));
        let file = file.map(|file| file.path.display().to_string());
        let (line, column) = diagnostic.span.map(|span| sources.position(span)).unzip();
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(span) = diagnostic.span {
            // The renderer's cost grows with the text that it is given.
            let (text, start, end) = (&sources.file(span.file).text, span.start as usize, span.end as usize);
            let from = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
            let to = text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1);
            let mark = AnnotationKind::Primary.span(start - from..end - from).label(diagnostic.label.as_deref());
            let snippet = Snippet::source(&text[from..to]).line_start(line.unwrap_or(1)).path(file.as_deref());
            group = group.element(snippet.annotation(mark));
        } else if let Some(file) = &file {
            group = group.element(Origin::path(file));
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        let rendered = Renderer::styled().render(&[group]);
        let Diagnostic { message, label, help, .. } = diagnostic.clone();
        Self { file, line, column, message, label, help, rendered }
    }
}

/// Why a job could not be done.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: Status,
    pub messages: Vec<Message>,
}

impl Failure {
    /// A failure that has no place in a source.
    pub fn new(status: Status, message: impl Into<String>, help: impl Into<String>) -> Self {
        let diagnostic = Diagnostic::new(None, message).help(help);
        Self { status, messages: vec![Message::error(&Sources::default(), &diagnostic)] }
    }

    pub fn refused(sources: &Sources, diagnostics: &[Diagnostic]) -> Self {
        Self { status: Status::Refused, messages: diagnostics.iter().map(|d| Message::error(sources, d)).collect() }
    }

    pub fn bug(message: impl Into<String>) -> Self {
        Self::new(Status::Internal, message, "this is a fault in lusproof: please report it, with the source file")
    }

    /// For `map_err`, on an operation that was to `verb` the file at `path`.
    pub fn io(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| {
            let message = format!("cannot {verb} {}: {error}", path.display());
            Self::new(Status::Internal, message, "check the path, its permissions and the free space on its disk")
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self.messages.iter().map(|message| message.message.as_str()).collect();
        f.write_str(&messages.join("\n"))
    }
}

impl std::error::Error for Failure {}
