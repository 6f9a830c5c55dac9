//! Turns decisions into Rocq files, and notes in the findings what those prove and use.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::search::Decided;
use super::{Event, Job, Model, needs};
use crate::certificate::induction::{self, Error};
use crate::certificate::{self, Certificate, Request};
use crate::engine::{self, Decision, Reason};
use crate::report::findings::{Findings, Node, Property, Verdict};
use crate::report::{Failure, Status};

/// The goals are solved once more to record their proofs, which a short search must not cut off.
const LEAST_TIME: Duration = Duration::from_secs(120);

impl Job<'_> {
    /// The files of each main node, by their names in the certificate's folder.
    pub(super) fn rocq_files(
        &self,
        model: &Model,
        decided: &[Decided],
        findings: &mut Findings,
    ) -> Result<BTreeMap<String, Vec<u8>>, Failure> {
        (self.on_event)(Event::Certifying);
        let mut files = BTreeMap::new();
        for (decided, found) in decided.iter().zip(&mut findings.nodes) {
            let certificate = self.certificate(decided, found).map_err(|error| match error {
                Error::Unsupported(_) => Failure::new(Status::Refused, error.to_string(), "use `--backend builtin`"),
                _ => Failure::bug(format!("cannot certify node {}: {error}", found.name)),
            })?;

            files.extend(certificate.files.into_iter().map(|(name, text)| (found.file(name), text.into_bytes())));
            let theorems = certificate.claims.into_iter().zip(certificate.theorems);
            for (property, (claim, theorem)) in found.properties.iter_mut().zip(theorems) {
                (property.claim, property.theorem) = (claim, theorem);
            }
            if let (Some(witness), Some((theorem, steps))) = (&mut found.witness, certificate.witness) {
                (witness.theorem, witness.steps) = (Some(theorem), steps);
            }
            if self.options.out.is_some() {
                needs::record(model, decided, &certificate.used, found);
            }
        }
        Ok(files)
    }

    /// If the proofs cannot be recorded, what they prove becomes unknown, and the traces are still certified.
    fn certificate(
        &self,
        Decided { instances, node, decision }: &Decided,
        found: &mut Node,
    ) -> Result<Certificate, Error> {
        let deadline = Instant::now().checked_add(self.options.timeout.max(LEAST_TIME).min(self.options.rocq.limit));
        let backend = self.options.method.backend;
        let request = Request { instances, node, decision, backend, stop: Arc::default(), deadline };
        let reason = match certificate::generate(&request) {
            Err(Error::Unproved(_, induction::Failure::Timeout)) => "time ran out while its proof was recorded",
            Err(Error::Unproved(_, induction::Failure::Incomplete)) => "the solver gave up on recording its proof",
            outcome => return outcome,
        };
        let mut decision = Decision { inductions: Vec::new(), parts: Vec::new(), ..decision.clone() };
        (found.proofs, found.proved_contracts) = Default::default();
        for (verdict, property) in decision.verdicts.iter_mut().zip(&mut found.properties) {
            if matches!(verdict, engine::Verdict::Valid { .. } | engine::Verdict::Vacuous) {
                *verdict = engine::Verdict::Unknown { reason: Reason::Incomplete, depth: 0 };
                let Property { clause, reachability, .. } = std::mem::take(property);
                let (verdict, reason) = (Verdict::Unknown, Some(reason.into()));
                *property = Property { clause, reachability, verdict, reason, ..Property::default() };
                (self.on_event)(Event::Verdict(property.clone().into()));
            }
        }
        certificate::generate(&Request { decision: &decision, ..request })
    }
}
