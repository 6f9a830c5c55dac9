//! Works through the files of a suite. One is searched at a time, while Rocq checks those before it.
//!
//! What they report is shown file by file all the same, and that of the first unfinished one as it comes.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};

use super::console::Console;
use super::prove::Output;
use super::suite::{self, Member};
use crate::evidence::files;
use crate::pipeline::{Event, Job, Options};
use crate::report::findings::FileReport;

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub members: &'a [Member],
    pub options: &'a Options,
    pub output: &'a Output,
    pub console: &'a Console,
}

enum Update {
    Event(Event),
    Finished(Box<FileReport>),
}

impl<'a> Batch<'a> {
    pub fn run(self) -> Vec<FileReport> {
        // With the file that is being shown, at most `jobs` are under way.
        let (queue, files) = mpsc::sync_channel(self.options.jobs.min(self.members.len()).saturating_sub(1));
        thread::scope(|scope| {
            let shown = scope.spawn(move || Vec::from_iter(files.iter().enumerate().map(|file| self.show(file))));
            for (index, member) in self.members.iter().enumerate() {
                let (sender, updates) = mpsc::channel();
                // After Ctrl-C, going on would replace the certificates of the files that are left by empty ones.
                if queue.send(updates).is_ok() && (index == 0 || !self.options.interrupt.load(Ordering::SeqCst)) {
                    self.work(member, sender, scope);
                }
            }
            drop(queue);
            shown.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn job<'j>(self, member: &'j Member, on_event: &'j (dyn Fn(Event) + Sync)) -> Job<'j>
    where
        'a: 'j,
    {
        Job {
            shares_stem: member.shares_stem,
            traces: self.trace_folder(member),
            on_event,
            streams: self.console.is_live(),
            checks_at_once: self.options.jobs.div_ceil(self.members.len()),
            ..Job::new(&member.path, self.options)
        }
    }

    fn work<'s>(self, member: &'a Member, sender: Sender<Update>, scope: &'s Scope<'s, 'a>) {
        let events = sender.clone();
        let on_event = move |event| _ = events.send(Update::Event(event));
        let searched = self.job(member, &on_event).start();
        let needs_rocq = searched.needs_rocq();
        let finish = move || _ = sender.send(Update::Finished(self.job(member, &on_event).finish(searched).into()));
        if needs_rocq { _ = scope.spawn(finish) } else { finish() }
    }

    /// Where the traces of a file go. A printed replay command needs them somewhere, so the cache is the last resort.
    fn trace_folder(self, member: &Member) -> Option<PathBuf> {
        let stem = suite::stem(&member.path);
        let unique = |path: &Path| format!("{stem}-{}", &files::sha256(path.as_os_str().as_encoded_bytes())[..8]);
        match &self.output.traces {
            Some(folder) => Some(folder.join(if member.shares_stem { unique(&member.path) } else { stem })),
            None if self.output.json || self.output.quiet || self.options.out.is_some() => None,
            None => Some(self.options.rocq.cache.join("traces").join(unique(&std::path::absolute(&member.path).ok()?))),
        }
    }

    fn show(self, (index, updates): (usize, Receiver<Update>)) -> FileReport {
        let (path, console) = (&self.members[index].path, self.console);
        console.start_file(index + 1, self.members.len());
        for update in updates {
            match update {
                Update::Event(event) => console.event(path, event),
                Update::Finished(report) => {
                    console.finish_file(&report, &self.options.reading);
                    if self.members.len() > 1 && !self.output.quiet {
                        console.say(|| "\n".into());
                    }
                    return *report;
                }
            }
        }
        let not_started = FileReport { path: path.clone(), check_interrupted: true, ..FileReport::default() };
        if self.output.json {
            console.finish_file(&not_started, &self.options.reading);
        }
        not_started
    }
}
