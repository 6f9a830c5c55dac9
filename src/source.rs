//! Source files, places in them, and the messages that point there.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The least span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    /// The file as stored, for hashes and copies.
    pub bytes: Vec<u8>,
    pub text: String,
    /// Where each line starts in `text`.
    lines: Vec<u32>,
}

/// The file that the user named, then those that it includes.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: Vec<File>,
}

impl Sources {
    /// Bytes that are not UTF-8 are read as Latin-1, which only comments and labels may hold. Every line ends in `\n`.
    pub fn add(&mut self, path: PathBuf, bytes: Vec<u8>) -> FileId {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().copied().map(char::from));
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        self.files.push(File { path, bytes, text, lines });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start as usize..span.end as usize]
    }

    /// The line and column where `span` starts, both from 1.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let file = self.file(span.file);
        let line = file.lines.partition_point(|&start| start <= span.start);
        (line, self.text(Span { start: file.lines[line - 1], end: span.start, ..span }).chars().count() + 1)
    }
}

/// An error or a warning: what is wrong, where, and what to do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    /// Shown under the span.
    pub label: Option<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: span.into(), label: None, help: None }
    }

    /// Refuses a construct, which `what` names in the plural.
    pub fn unsupported(span: Span, what: &str) -> Self {
        Self::new(span, format!("{what} are not supported"))
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
