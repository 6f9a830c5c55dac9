//! The second half of a job, in which Rocq checks the certificate.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use super::job::Home;
use super::{Event, Job, Searched};
use crate::certificate::Backend;
use crate::evidence::{Acceptance, Library, Rocq, Stopped};
use crate::report::Failure;
use crate::report::findings::{FileReport, Node};

impl Searched {
    /// Whether [`Job::finish`] will take time.
    pub fn needs_rocq(&self) -> bool {
        self.home.is_some()
    }
}

impl Job<'_> {
    /// Has Rocq check what [`Job::start`] left. Any thread may do this.
    pub fn finish(&self, Searched { mut report, start, home }: Searched) -> FileReport {
        match home.map(|home| self.check(&home, &mut report)) {
            Some(Err(Stopped::Interrupted)) => report.check_interrupted = true,
            Some(Err(Stopped::Failed(failure))) => report.failure = Some(failure),
            Some(Ok(())) | None => {}
        }
        report.time = start.elapsed();
        report
    }

    fn check(&self, home: &Home, report: &mut FileReport) -> Result<(), Stopped> {
        let on_compile = || (self.on_event)(Event::CompilingLibrary);
        let rocq = Rocq::new(Library::own(), self.options.rocq.clone(), &on_compile)?;
        (self.on_event)(Event::Checking);
        let start = Instant::now();

        let nodes: Vec<&Node> = report.findings.nodes.iter().filter(|node| node.has_theorem()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let mut own = std::iter::from_fn(|| nodes.get(next.fetch_add(1, Ordering::Relaxed)));
            let checked = own.try_for_each(|node| self.check_node(&rocq, home, node));
            checked.inspect_err(|_| next.store(nodes.len(), Ordering::Relaxed))
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..self.checks_at_once.min(nodes.len())).map(|_| scope.spawn(work)).collect();
            let outcomes = helpers.into_iter().map(|helper| helper.join().expect("running Rocq does not panic"));
            outcomes.fold(work(), Result::and)
        })?;
        (report.checked_by, report.check_time) = (Some(rocq.version), start.elapsed());
        Ok(())
    }

    fn check_node(&self, rocq: &Rocq, home: &Home, node: &Node) -> Result<(), Stopped> {
        let folder = match home {
            Home::Kept(certificate) => &certificate.path,
            Home::Scratch(scratch) => scratch.path(),
        };
        let checked = rocq.check(&folder.join(&node.folder));
        if let (Err(Stopped::Failed(failure)), Backend::SmtCoq) = (&checked, self.options.method.backend) {
            rocq.require_smtcoq()?;
            let help = "`verit` can fail on a true goal: use `--backend builtin`, or see docs/smtcoq.md";
            return Err(Failure::new(failure.status, failure.to_string(), help).into());
        }
        checked?;
        if let Home::Kept(_) = home {
            Acceptance::of(folder).write(node, &rocq.version)?;
        }
        Ok(())
    }
}
