//! The order of the steps on one file, and which of them can be skipped.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::search::Decided;
use super::{Event, Model, Options, traces};
use crate::core::{Instances, uninitialized};
use crate::evidence::{self, Certificate, Folder, Manifest, files};
use crate::report::findings::{FileReport, Findings, Node, Verdict};
use crate::report::{Failure, Message, Status};
use crate::source::{Diagnostic, Sources};

/// The work on one file.
pub struct Job<'a> {
    pub path: &'a Path,
    pub options: &'a Options,
    /// Whether another file of the suite has the same stem, so that no shard may name a certificate after it alone.
    pub shares_stem: bool,
    /// A folder for its traces as CSV and VCD, besides the certificate's.
    pub traces: Option<PathBuf>,
    pub on_event: &'a (dyn Fn(Event) + Sync),
    /// Whether verdicts are announced as the engines find them, and not only once the search on their node is over.
    pub streams: bool,
    /// How many main nodes Rocq may check at a time.
    pub checks_at_once: usize,
}

/// A file whose search is over, and whose certificate, if it has one, waits for Rocq.
pub struct Searched {
    pub(super) report: FileReport,
    pub(super) start: Instant,
    pub(super) home: Option<Home>,
}

/// Where a certificate lies while Rocq checks it.
pub(super) enum Home {
    Kept(Certificate),
    Scratch(tempfile::TempDir),
}

impl<'a> Job<'a> {
    pub fn new(path: &'a Path, options: &'a Options) -> Self {
        let checks_at_once = options.jobs;
        Self { path, options, shares_stem: false, traces: None, on_event: &|_| (), streams: true, checks_at_once }
    }

    /// The current thread needs a stack of [`crate::STACK_SIZE`].
    pub fn run(&self) -> FileReport {
        self.finish(self.start())
    }

    /// Does all but run Rocq. The current thread needs a stack of [`crate::STACK_SIZE`].
    pub fn start(&self) -> Searched {
        let start = Instant::now();
        let mut report = FileReport { path: self.path.into(), ..FileReport::default() };
        let crashed = |_| Err(Failure::bug(format!("lusproof crashed on {}", self.path.display())));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.attempt(start, &mut report))).unwrap_or_else(crashed);
        let home = outcome.unwrap_or_else(|failure| {
            report.failure = Some(failure);
            None
        });
        let has_theorem = report.findings.nodes.iter().any(Node::has_theorem);
        Searched { report, start, home: home.filter(|_| self.options.check && has_theorem) }
    }

    fn attempt(&self, start: Instant, report: &mut FileReport) -> Result<Option<Home>, Failure> {
        let Options { reading, method, .. } = self.options;
        if self.path.is_dir() {
            let message = format!("there is no .lus file in {}", self.path.display());
            return Err(Failure::new(Status::Refused, message, "name a Lustre file, or a folder that has some"));
        }
        let stem = reading.goal.name(&self.path.file_stem().unwrap_or_default().to_string_lossy());
        let earlier = self.withdraw_if_stale(&stem, report)?;

        let model = Model::load(self.path, reading)?;
        let mains = model.mains()?;
        for warning in model.elaborated.warnings.iter().cloned().chain(mains.iter().flat_map(uninitialized)) {
            self.warn(report, Message::warning(&model.sources, &warning));
        }
        if self.options.check {
            evidence::locate()?;
        }
        let reserve = |out| Folder::new(out).reserve(self.path, &stem, self.shares_stem);
        let certificate = self.options.out.as_ref().map(reserve).transpose()?;
        if certificate.as_ref().is_some_and(|place| place.outdates_others) {
            let message = "the folder now has the library of this release, which its other certificates lack";
            let help = "run `lusproof gen` on those of their sources that this run leaves out";
            self.warn_plainly(report, Diagnostic::new(None, message).help(help));
        }
        let manifest = certificate.as_ref().map(|place| Manifest::new(&place.source, &model.sources, reading, method));
        let kept = certificate.as_ref().zip(manifest);

        let mut scratch = None;
        if let Some(findings) = kept.as_ref().and_then(|(place, manifest)| reuse(place, manifest, &model, &mains)) {
            for node in &findings.nodes {
                (self.on_event)(Event::node(node));
                node.properties.iter().for_each(|property| (self.on_event)(Event::Verdict(property.clone().into())));
            }
            (report.findings, report.up_to_date) = (findings, true);
        } else {
            let mut findings = model.describe(&mains);
            let earlier = earlier.filter(|old| old.method == *method).map(|old| old.findings).unwrap_or_default();
            let decided = self.search(&mains, &earlier, start, &mut findings)?;
            report.findings = findings;
            match kept {
                Some((place, manifest)) => self.write(place, manifest, &model, &decided, report)?,
                None if self.options.check => scratch = Some(self.write_scratch(&model, &decided, report)?),
                None => {}
            }
        }
        report.certificate = certificate.as_ref().map(|place| place.path.clone());
        if let Err(failure) = traces::publish(report, self.traces.as_deref()) {
            self.warn_plainly(report, Diagnostic::new(None, failure.to_string()));
        }
        Ok(certificate.map(Home::Kept).or(scratch.map(Home::Scratch)))
    }

    fn warn(&self, report: &mut FileReport, warning: Message) {
        (self.on_event)(Event::Warning(warning.clone().into()));
        report.warnings.push(warning);
    }

    fn warn_plainly(&self, report: &mut FileReport, warning: Diagnostic) {
        self.warn(report, Message::warning(&Sources::default(), &warning));
    }

    fn warn_of_edits(&self, report: &mut FileReport, kept: Vec<PathBuf>) {
        for path in kept {
            let message = format!("a file of the certificate was edited by hand, and is kept as {}", path.display());
            self.warn_plainly(report, Diagnostic::new(None, message));
        }
    }

    /// Gives the manifest of an earlier run. If the source has changed since, its certificate goes, whatever follows.
    fn withdraw_if_stale(&self, stem: &str, report: &mut FileReport) -> Result<Option<Manifest>, Failure> {
        let Some(out) = &self.options.out else { return Ok(None) };
        let Some(certificate) = Folder::new(out).find(self.path, stem)? else { return Ok(None) };
        let manifest = certificate.manifest();
        if manifest.as_ref().is_none_or(|manifest| manifest.changed_original(out).is_some()) {
            self.warn_of_edits(report, certificate.clear()?);
        }
        Ok(self.with_last_lemmas(&certificate, manifest))
    }

    /// The latest manifest that had lemmas. The cache keeps it across edits that are refused or falsified.
    fn with_last_lemmas(&self, certificate: &Certificate, manifest: Option<Manifest>) -> Option<Manifest> {
        let place = certificate.path.canonicalize().ok()?;
        let name = files::sha256(place.as_os_str().as_encoded_bytes());
        let spare = self.options.rocq.cache.join("lemmas").join(&name[..16]);
        let has_lemmas = |node: &Node| node.proofs.iter().any(|proof| !proof.lemmas.is_empty());
        let Some(manifest) = manifest.filter(|manifest| manifest.findings.nodes.iter().any(has_lemmas)) else {
            return Manifest::read(&spare).ok();
        };
        if certificate.manifest().is_none() {
            let _ = files::replace(&spare.join(Manifest::FILE), manifest.to_json().as_bytes());
        }
        Some(manifest)
    }

    fn write(
        &self,
        place: &Certificate,
        manifest: Manifest,
        model: &Model,
        decided: &[Decided],
        report: &mut FileReport,
    ) -> Result<(), Failure> {
        let findings = &mut report.findings;
        let mut contents = self.rocq_files(model, decided, findings)?;
        traces::add_witnesses(decided, findings);
        contents.extend(traces::files(findings, "traces/"));
        let tables = findings.nodes.iter().map(|node| (node.file(Manifest::TABLE), Manifest::table(node).into()));
        contents.extend(tables);
        let copies = manifest.sources.iter().zip(&model.sources.files);
        contents.extend(copies.map(|(source, file)| (source.copy.clone(), file.bytes.clone())));
        let kept = place.write(&contents, &Manifest { findings: findings.clone(), ..manifest })?;
        self.warn_of_edits(report, kept);
        Ok(())
    }

    fn write_scratch(
        &self,
        model: &Model,
        decided: &[Decided],
        report: &mut FileReport,
    ) -> Result<tempfile::TempDir, Failure> {
        let contents = self.rocq_files(model, decided, &mut report.findings)?;
        let scratch = files::temporary_folder()?;
        contents.iter().try_for_each(|(name, bytes)| files::write(&scratch.path().join(name), bytes))?;
        Ok(scratch)
    }
}

/// The findings of the certificate at `place`, if it is whole, leaves nothing unknown, and is what is `wanted`.
fn reuse(place: &Certificate, wanted: &Manifest, model: &Model, mains: &[Instances]) -> Option<Findings> {
    let found = place.manifest().filter(|found| found.has_inputs_of(wanted) && place.is_intact())?;
    let mut findings = Some(found.findings).filter(|findings| findings.count(Verdict::Unknown) == 0)?;
    model.confirm(mains, &findings).ok()?;
    traces::restore(&place.path, mains, &mut findings).ok()?;
    Some(findings)
}
