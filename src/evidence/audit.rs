//! Examines a folder that may have been tampered with. Nothing in it is run, and nothing in it is believed.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, Sums, is_inside, names_in};
use super::folder::{CERTS, INDEX, SUMS};
use super::library::PROJECT;
use super::screening::suspect_line;
use super::{Acceptance, Library, Manifest, Rocq, RocqSetup, Stopped, VERSION};
use crate::certificate::Backend;
use crate::report::{Failure, Status};

/// For each release, its version and the digest of its library.
const RELEASES: &str = include_str!("releases.txt");

const REGENERATE: &str = "restore it, or run `lusproof gen` on the source again";

/// A folder of certificates whose files all have the hashes that it records.
pub struct Archive {
    pub root: PathBuf,
    /// The folder and the manifest of each certificate.
    pub certificates: Vec<(PathBuf, Manifest)>,
    /// For each of them, from before it was read.
    acceptances: Vec<Acceptance>,
}

impl Archive {
    /// The evidence does not stand, for this reason.
    pub fn flaw(message: String) -> Failure {
        Failure::new(Status::Internal, message, REGENERATE)
    }

    pub fn open(root: &Path) -> Result<Self, Failure> {
        let certs = root.join(CERTS);
        if let Some(name) = names_in(&root.join(INDEX)).iter().find(|name| !certs.join(name).is_dir()) {
            let entry = root.join(INDEX).join(name);
            let source = fs::read_to_string(&entry).unwrap_or_default();
            let message = format!("the certificate {} of {} is missing", certs.join(name).display(), source.trim_end());
            let help = format!("{REGENERATE}; if that is retired, delete {}", entry.display());
            return Err(Failure::new(Status::Internal, message, help));
        }
        let folders = names_in(&certs).into_iter().map(|name| certs.join(name)).filter(|path| path.is_dir());
        let folders: Vec<PathBuf> = folders.collect();
        let acceptances = folders.iter().map(|folder| Acceptance::of(folder)).collect();
        let certificates: Vec<_> = folders.into_iter().map(|path| Self::read(root, path)).collect::<Result<_, _>>()?;
        if root.is_file() {
            let message = format!("{} is a file, and not a folder of certificates", root.display());
            let help = "`lusproof prove FILE` checks a Lustre file, and `lusproof gen FILE` writes such a folder";
            return Err(Failure::new(Status::Usage, message, help));
        }
        if certificates.is_empty() {
            let message = format!("there is no certificate in {}", root.display());
            return Err(Failure::new(Status::Refused, message, "write one with `lusproof gen FILE --out DIR`"));
        }
        Ok(Self { root: root.into(), certificates, acceptances })
    }

    fn read(root: &Path, folder: PathBuf) -> Result<(PathBuf, Manifest), Failure> {
        let sums = Sums::read(&folder.join(SUMS)).filter(|sums| sums.contains_key(Manifest::FILE));
        let sums = sums.ok_or_else(|| Self::flaw(format!("{} is missing or damaged", folder.join(SUMS).display())))?;
        if let Some(name) = sums.changed(&folder).next() {
            let (kind, path) = match name.strip_prefix("../../") {
                Some(name)
                    if Library::own().sums.get(name).is_some_and(|hash| files::has_hash(&root.join(name), hash)) =>
                {
                    let message = format!("{} is of another release than the library beside it", folder.display());
                    return Err(Self::flaw(message));
                }
                Some(name) => ("library", root.join(name)),
                None => ("certificate", folder.join(name)),
            };
            let state = if path.exists() { "has been edited: its hash is not the recorded one" } else { "is missing" };
            return Err(Self::flaw(format!("the {kind} file {} {state}", path.display())));
        }
        let unreadable = |why| Self::flaw(format!("cannot read {}: {why}", folder.join(Manifest::FILE).display()));
        let manifest = Manifest::read(&folder).map_err(unreadable)?;
        let nodes = manifest.findings.nodes.iter().map(|node| Path::new(&node.folder));
        let traces = manifest.findings.trace_files();
        if !nodes.chain(traces).chain(manifest.sources.iter().map(|source| Path::new(&source.copy))).all(is_inside) {
            return Err(unreadable("it names a file outside its folder".into()));
        }
        let is_listed = |name: &String| manifest.findings.nodes.iter().any(|node| node.folder == *name);
        let mut unlisted = names_in(&folder).into_iter().chain([String::new()]).filter(|name| !is_listed(name));
        if let Some(name) = unlisted.find(|name| folder.join(name).join("Statement.v").exists()) {
            return Err(Self::flaw(format!(
                "the manifest does not list {}",
                folder.join(name).join("Statement.v").display()
            )));
        }
        Ok((folder, manifest))
    }

    pub fn uses_smtcoq(&self) -> bool {
        self.certificates.iter().any(|(_, manifest)| manifest.method.backend == Backend::SmtCoq)
    }

    /// Fails if a file of the user's is no longer the one that its certificate is about.
    pub fn compare_sources(&self) -> Result<(), Failure> {
        let mut manifests = self.certificates.iter().map(|(_, manifest)| manifest);
        let Some(path) = manifests.find_map(|manifest| manifest.changed_original(&self.root)) else { return Ok(()) };
        let (state, help) = match path.exists() {
            true => ("has changed", "run `lusproof gen` on it again"),
            false => ("has gone", "restore it, or check the folder's own copy with `--archived`"),
        };
        let message = format!("the source {} {state} since its certificate was written", path.display());
        Err(Failure::new(Status::Internal, message, help))
    }

    /// The folder's library, provided that it is that of the release that each manifest names.
    pub fn library(&self) -> Result<Library, Failure> {
        let own = Library::own();
        let project = fs::read_to_string(self.root.join(PROJECT)).unwrap_or_default();
        let sums = Sums::read(&self.certificates[0].0.join(SUMS)).unwrap_or_default();
        let names = sums.keys().filter_map(|name| name.strip_prefix("../../"));
        let names = names.chain(project.lines().filter(|line| line.ends_with(".v"))).chain([PROJECT]);
        let read = |name: &str| (name.to_owned(), fs::read(self.root.join(name)).unwrap_or_default().into());
        let library = Library::new(names.map(read).collect());

        let digest = library.digest();
        for (folder, manifest) in &self.certificates {
            let (release, is_own) = (&manifest.lusproof, manifest.lusproof == VERSION);
            let mut known = RELEASES.lines().filter_map(|line| line.strip_prefix(&format!("{release} "))).peekable();
            if !is_own && known.peek().is_none() {
                let message = format!("{} names a release, {release}, that this one does not know", folder.display());
                return Err(Failure::new(Status::Internal, message, "check it with that release or a later one"));
            }
            if !(is_own && digest == own.digest() || known.any(|known| known == digest)) {
                let differs = own.sums.keys().find(|name| is_own && own.sums.get(*name) != library.sums.get(*name));
                let path = self.root.join(differs.map_or("", String::as_str));
                return Err(Self::flaw(format!("{} differs from the library of lusproof {release}", path.display())));
            }
            if manifest.library != digest {
                return Err(Self::flaw(format!("{} names another library", folder.join(Manifest::FILE).display())));
            }
        }
        Ok(library)
    }

    /// Fails if compiling some certificate could do more than check it.
    fn screen(&self) -> Result<(), Failure> {
        let folders = self
            .certificates
            .iter()
            .flat_map(|(folder, manifest)| manifest.findings.nodes.iter().map(move |node| folder.join(&node.folder)));
        let paths = folders.flat_map(|folder| names_in(&folder).into_iter().map(move |name| folder.join(name)));
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "v")) {
            if let Some(line) = suspect_line(&fs::read(&path).map_err(Failure::io("read", &path))?) {
                let cause = "has a string or an odd comment, by which it could make Rocq load or write other files";
                return Err(Self::flaw(format!("{}:{line} {cause}", path.display())));
            }
        }
        Ok(())
    }

    /// Runs this release's `audit.sh` on the folder. Gives what it printed, and the version of Rocq.
    pub fn audit(&self, setup: RocqSetup, on_compile: &dyn Fn()) -> Result<(String, String), Stopped> {
        let library = self.library()?.with_own_rules();
        self.screen()?;
        let rocq = Rocq::new(&library, setup, on_compile)?;
        library.sources().try_for_each(|name| self.refuse_if_stale(Path::new(name), &rocq.compiled))?;
        let work = files::temporary_folder()?;
        let output = rocq.with_sound_library(|| rocq.run(rocq.script("audit.sh", &self.root).arg(work.path())))?;
        if !output.success {
            if self.uses_smtcoq() && output.text.contains("error: Rocq rejects") {
                rocq.require_smtcoq()?;
            }
            let cause = output.text.split_once("error: ").map_or(&*output.text, |(_, cause)| cause);
            return Err(Self::flaw(cause.split("\nerror: ").next().unwrap_or(cause).trim_end().into()).into());
        }

        for ((folder, manifest), acceptance) in self.certificates.iter().zip(&self.acceptances) {
            if Acceptance::of(folder) != *acceptance {
                let message = format!("{} was replaced during the audit", folder.display());
                return Err(Failure::new(Status::Internal, message, "run `lusproof check` again").into());
            }
            let name = folder.strip_prefix(&self.root).expect("a certificate lies in its archive");
            for node in &manifest.findings.nodes {
                self.refuse_if_stale(&name.join(node.file("Proof.v")), work.path())?;
                self.refuse_if_stale(&name.join(node.file("Statement.v")), work.path())?;
                // The folder may well be read-only.
                let _ = acceptance.write(node, &rocq.version);
            }
        }
        Ok((output.text, rocq.version))
    }

    /// `make` would take a stale `.vo` for a proof, so that of `source` must be what the rebuild in `rebuilt` gave.
    fn refuse_if_stale(&self, source: &Path, rebuilt: &Path) -> Result<(), Failure> {
        let [path, fresh] = [&self.root, rebuilt].map(|folder| folder.join(source).with_extension("vo"));
        let Ok(found) = fs::read(&path) else { return Ok(()) };
        let fresh = fs::read(&fresh).map_err(Failure::io("read", &fresh))?;
        // A `.vo` opens with four magic bytes and four of version. Rocq loads none of another version.
        if found == fresh || found.get(..4) == fresh.get(..4) && found.get(..8) != fresh.get(..8) {
            return Ok(());
        }
        let message = format!("{} is stale: it was not compiled from the sources beside it", path.display());
        Err(Failure::new(Status::Internal, message, "run `make clean` in that folder, or delete the file"))
    }
}
