//! Shows a run as it goes: verdicts on standard output, and the rest, with a progress bar, on standard error.

use std::io::{self, IsTerminal};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{fs, process, thread};

use indicatif::{ProgressBar, ProgressStyle};

use super::{Failure, print, print_error};
use crate::evidence::{Goal, Reading};
use crate::pipeline::{Event, Options};
use crate::report::findings::FileReport;
use crate::report::{json, text};

/// For each file; `--json` lists them all.
const MOST_WARNINGS: usize = 10;

pub struct Console {
    json: bool,
    quiet: bool,
    /// Of the current file.
    warnings: AtomicUsize,
    bar: ProgressBar,
    compiling: Once,
    /// The first write that failed.
    broken: OnceLock<Failure>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        // What reads a pipe, such as `tee`, would write across the bar.
        let is_piped = || fs::metadata("/dev/stdout").is_ok_and(|output| output.file_type().is_fifo());
        let is_watched = io::stderr().is_terminal() && !is_piped();
        let bar = if is_watched { ProgressBar::new(0) } else { ProgressBar::hidden() };
        if is_watched {
            let style =
                ProgressStyle::with_template("{spinner} {elapsed:>3} [{bar:20}] {pos}/{len} {prefix}{wide_msg}");
            bar.set_style(style.expect("the template is well formed").progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { json, quiet: false, warnings: AtomicUsize::new(0), bar, compiling: Once::new(), broken: OnceLock::new() }
    }

    /// Whether to leave out all but errors and summaries.
    pub fn quiet(self, quiet: bool) -> Self {
        Self { quiet, ..self }
    }

    fn detail(&self, text: impl FnOnce() -> String) {
        if !self.quiet {
            self.say(text);
        }
    }

    pub fn print(&self, text: &str) {
        if let Err(failure) = self.bar.suspend(|| print(text)) {
            let _ = self.broken.set(failure);
        }
    }

    /// For people only: `--json` keeps standard output to itself.
    pub fn say(&self, text: impl FnOnce() -> String) {
        if !self.json {
            self.print(&text());
        }
    }

    pub fn remark(&self, text: &str) {
        self.bar.suspend(|| print_error(text));
    }

    pub fn start_file(&self, number: usize, count: usize) {
        self.warnings.store(0, Ordering::Relaxed);
        self.bar.set_prefix(if count > 1 { format!("file {number} of {count}, ") } else { String::new() });
    }

    /// Whether anyone sees a verdict before its file is finished.
    pub fn is_live(&self) -> bool {
        !(self.json || self.quiet) || !self.bar.is_hidden()
    }

    pub fn start_node(&self, name: &str, properties: usize) {
        self.bar.set_position(0);
        self.bar.set_length(properties as u64);
        self.bar.set_message(format!("deciding node {name}"));
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    pub fn stage(&self, doing: &'static str) {
        self.bar.set_message(doing);
    }

    pub fn event(&self, path: &Path, event: Event) {
        match event {
            Event::Warning(_) if self.json => {}
            Event::Warning(warning) if warning.file.is_none() => self.remark(&format!("{}\n", warning.rendered)),
            Event::Warning(_) if self.quiet => {}
            Event::Warning(warning) => match self.warnings.fetch_add(1, Ordering::Relaxed) {
                ..MOST_WARNINGS => self.remark(&format!("{}\n", warning.rendered)),
                MOST_WARNINGS => self.remark("There are more warnings, which `--json` lists.\n"),
                _ => {}
            },
            Event::Node { name, properties } => {
                self.start_node(&name, properties);
                self.detail(|| text::heading(path, &name));
            }
            Event::Verdict(property) => {
                self.advance();
                self.detail(|| text::verdict(path, &property));
            }
            Event::CompilingLibrary => {
                self.stage("compiling the Rocq library");
                let notice = "Compiling the Rocq library. This happens once, and takes about half a minute.";
                self.compiling.call_once(|| self.remark(notice));
            }
            Event::Certifying => self.stage("writing the certificate"),
            Event::Checking => self.stage("Rocq is checking"),
        }
    }

    pub fn finish_file(&self, report: &FileReport, reading: &Reading) {
        if self.json {
            return self.print(&(json::line(report) + "\n"));
        }
        self.detail(|| text::details(report, &|node, trace| replay_command(&report.path, reading, &node.name, trace)));
        match &report.failure {
            Some(failure) => failure.messages.iter().for_each(|error| self.remark(&format!("{}\n", error.rendered))),
            None => self.print(&text::summary(report)),
        }
    }

    /// Fails if some output was lost.
    pub fn close(self) -> Result<(), Failure> {
        self.bar.finish_and_clear();
        self.broken.into_inner().map_or(Ok(()), Err)
    }
}

/// The first Ctrl-C ends the search, or Rocq if that is running. The second ends the process.
pub fn catch_interrupts(options: &Options) {
    let (search, rocq) = (options.interrupt.clone(), options.rocq.interrupts.clone());
    let handler = move || {
        rocq.fetch_add(1, Ordering::SeqCst);
        if search.swap(true, Ordering::SeqCst) {
            // Time for the thread that waits for Rocq to end it.
            thread::sleep(Duration::from_millis(300));
            process::exit(130);
        }
        print_error("\nInterrupted: keeping what is decided. Press Ctrl-C again to quit at once.");
    };
    // Without a handler, Ctrl-C just ends the process.
    let _ = ctrlc::set_handler(handler);
}

/// `word` as a POSIX shell reads it back.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./=+,:@".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn command_line(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
}

pub fn replay_command(source: &Path, reading: &Reading, node: &str, trace: &Path) -> String {
    let mut words = vec!["lusproof".into(), "sim".into(), source.display().to_string()];
    if let Goal::Refinement(sides) = &reading.goal {
        words.extend(sides.other_file.iter().map(|other| source.with_file_name(other).display().to_string()));
    }
    words.extend(Reading { node: Some(node.into()), ..reading.clone() }.arguments());
    words.extend(["--inputs".into(), trace.display().to_string()]);
    command_line(words)
}
