//! `report`: writes the evidence of a folder as a page of HTML.

use std::path::{Path, PathBuf};

use super::console::command_line;
use super::{Failure, Outcome, Status, print};
use crate::evidence::{Archive, Manifest, files};
use crate::pipeline::{Reopened, narrow, reopen};
use crate::report::html::{self, Chapter};

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `gen` wrote
    #[arg(value_name = "DIR", default_value = "coq")]
    folder: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    let archive = Archive::open(&args.folder)?;
    let page = args.folder.join(html::FILE);
    if page.exists() && !html::is_report(&page) {
        let message = format!("{} is not a file that lusproof wrote, so it is left alone", page.display());
        return Err(Failure::new(Status::Usage, message, "move it away first"));
    }
    let reopened = archive.certificates.iter().map(|(folder, manifest)| {
        let mut reopened = reopen(folder, manifest)?;
        narrow(&reopened.model, &manifest.method, &mut reopened.report.findings).map(|()| reopened)
    });
    let reopened: Vec<Reopened> = reopened.collect::<Result<_, _>>()?;
    let chapters = archive.certificates.iter().zip(&reopened).map(|((folder, manifest), reopened)| Chapter {
        report: &reopened.report,
        folder: folder.strip_prefix(&args.folder).unwrap_or(folder).display().to_string(),
        sources: &reopened.model.sources,
        program: &reopened.model.elaborated.program,
        statements: &reopened.statements,
        is_outdated: manifest.changed_original(&args.folder).is_some_and(|path| path.exists()),
        facts: facts(&args.folder, manifest),
    });
    files::replace(&page, html::render(&chapters.collect::<Vec<_>>(), archive.uses_smtcoq()).as_bytes())?;
    print(&format!("Wrote {}\n", page.display())).map(|()| Status::Success)
}

fn facts(root: &Path, manifest: &Manifest) -> Vec<(String, String)> {
    let state = match manifest.changed_original(root) {
        None => "",
        Some(path) if path.exists() => " (changed since: this page is about the copy below)",
        Some(_) => " (not at hand: this page is about the copy below)",
    };
    let options = command_line(manifest.reading.arguments().into_iter().chain(manifest.method.arguments()));
    let mut facts = vec![("Source".to_owned(), format!("{}{state}", manifest.source))];
    facts.extend(
        manifest.sources.iter().map(|source| ("SHA-256".into(), format!("{}  {}", source.sha256, source.path))),
    );
    facts.push(("Options".into(), options));
    facts.push(("Written by".into(), format!("lusproof {}", manifest.lusproof)));
    facts
}
