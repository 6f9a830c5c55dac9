//! Turns decisions into Rocq files, and notes in the findings what those prove and use.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::search::Decided;
use super::{Model, Options, needs};
use crate::certificate::{self, Request, induction};
use crate::report::findings::Findings;
use crate::report::{Failure, Status};

/// The goals are solved once more to record their proofs, which a short time limit must not cut off.
const LEAST_TIME: Duration = Duration::from_secs(120);

/// The files of each main node, by their names in the certificate's folder.
pub fn rocq_files(
    model: &Model,
    decided: &[Decided],
    options: &Options,
    findings: &mut Findings,
) -> Result<BTreeMap<String, Vec<u8>>, Failure> {
    let mut files = BTreeMap::new();
    for (decided @ Decided { instances, node, decision }, found) in decided.iter().zip(&mut findings.nodes) {
        let (backend, deadline) = (options.method.backend, Instant::now().checked_add(options.timeout.max(LEAST_TIME)));
        let request = Request { instances, node, decision, backend, stop: Arc::default(), deadline };
        let certificate = certificate::generate(&request).map_err(|error| match error {
            induction::Error::Unsupported(_) => {
                Failure::new(Status::Refused, error.to_string(), "use `--backend builtin`")
            }
            _ => Failure::bug(format!("cannot certify node {}: {error}", found.name)),
        })?;

        files.extend(certificate.files.into_iter().map(|(name, text)| (found.file(name), text.into_bytes())));
        for (property, (claim, theorem)) in
            found.properties.iter_mut().zip(certificate.claims.into_iter().zip(certificate.theorems))
        {
            (property.claim, property.theorem) = (claim, theorem);
        }
        if let (Some(witness), Some((theorem, steps))) = (&mut found.witness, certificate.witness) {
            (witness.theorem, witness.steps) = (Some(theorem), steps);
        }
        if options.out.is_some() {
            needs::record(model, decided, &certificate.used, found);
        }
    }
    Ok(files)
}
