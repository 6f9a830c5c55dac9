//! A source that has been read, and what can be said of it before any search.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::goal::{self, Origin};
use crate::certificate;
use crate::core::{AssumptionKind, Check, InstanceId, Instances, PropertyKind, restricts_state};
use crate::elaborate::{self, Elaborated};
use crate::evidence::{Goal, Reading, files, local_path};
use crate::report::Failure;
use crate::report::findings::{Assumption, Clause, Findings, Node, Place, Property, Unchecked};
use crate::source::{Diagnostic, Sources, Span};

/// Generated clauses can span whole nodes, and every instance repeats them.
const LONGEST_TEXT: usize = 2000;

pub struct Model {
    pub sources: Sources,
    pub elaborated: Elaborated,
}

impl Model {
    pub fn load(path: &Path, reading: &Reading) -> Result<Self, Failure> {
        Self::load_with(path, &reading.goal, &reading.elaboration())
    }

    pub fn load_with(path: &Path, goal: &Goal, options: &elaborate::Options) -> Result<Self, Failure> {
        Self::new(|sources| goal::read(Origin::Disk(path), goal, options, sources))
    }

    /// Reads the copies that a certificate keeps.
    pub fn load_stored(files: &[(PathBuf, Vec<u8>)], reading: &Reading) -> Result<Self, Failure> {
        Self::new(|sources| goal::read(Origin::Stored(files), &reading.goal, &reading.elaboration(), sources))
    }

    pub fn new(load: impl FnOnce(&mut Sources) -> Result<Elaborated, Vec<Diagnostic>>) -> Result<Self, Failure> {
        let mut sources = Sources::default();
        let elaborated = load(&mut sources).map_err(|errors| Failure::refused(&sources, &errors))?;
        Ok(Self { sources, elaborated })
    }

    /// Each main node, with its calls unfolded.
    pub fn mains(&self) -> Result<Vec<Instances<'_>>, Failure> {
        let program = &self.elaborated.program;
        let mains: Result<_, _> = program.mains.iter().map(|&main| Instances::new(program, main)).collect();
        mains.map_err(|error| Failure::refused(&self.sources, &[error]))
    }

    pub(super) fn place(&self, span: Span) -> Place {
        let (line, column) = self.sources.position(span);
        Place { file: local_path(&self.sources, &self.sources.file(span.file).path), line, column }
    }

    fn clause(&self, instances: &Instances, instance: InstanceId, name: &str, span: Span) -> Clause {
        let text: String = self.sources.text(span).chars().take(LONGEST_TEXT).collect();
        Clause {
            name: name.into(),
            instance: instances.qualify(instance, "").trim_end_matches('.').into(),
            place: self.place(span),
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    fn describe_node(&self, instances: &Instances, folder: String) -> Node {
        let mut node = Node { name: instances.main().name.clone(), folder, ..Node::default() };
        let restricting: FxHashSet<_> = restricts_state(instances).into_iter().collect();
        for check in Check::all(instances) {
            match check {
                Check::Property(instance, index) => {
                    let property = &instances.node(instance).properties[index];
                    node.properties.push(Property {
                        clause: self.clause(instances, instance, &property.name, property.span),
                        reachability: property.kind == PropertyKind::Reachable,
                        ..Property::default()
                    });
                }
                Check::Assumption(instance, index) => {
                    let assumption = &instances.node(instance).assumptions[index];
                    let kind = match assumption.kind {
                        AssumptionKind::Assert => "assert",
                        AssumptionKind::Contract => "contract assumption",
                        AssumptionKind::Imported => "guarantee of an imported node",
                    };
                    node.assumptions.push(Assumption {
                        clause: self.clause(instances, instance, &assumption.name, assumption.span),
                        kind: kind.into(),
                        restricts_state: restricting.contains(&(instance, index)),
                    });
                }
            }
        }
        let main = instances.main();
        for input in main.inputs.iter().map(|input| &main.vars[input.0 as usize]) {
            if input.ty.labels.is_none() && (input.ty.low.is_some() || input.ty.high.is_some()) {
                let [low, high] =
                    [&input.ty.low, &input.ty.high].map(|end| end.as_ref().map_or("*".into(), |n| n.to_string()));
                let name = format!("{} in [{low}, {high}]", input.name);
                let clause = self.clause(instances, InstanceId::MAIN, &name, input.span);
                node.assumptions.push(Assumption {
                    clause,
                    kind: Assumption::INPUT_TYPE.into(),
                    restricts_state: false,
                });
            }
        }
        node
    }

    /// The findings before the search: every property is unknown.
    pub fn describe(&self, mains: &[Instances]) -> Findings {
        let mut names = files::Names::default();
        let mut folder =
            |name: &str| if mains.len() > 1 { format!("node_{}", names.fresh(name)) } else { String::new() };
        let unchecked = self.elaborated.unchecked.iter().map(|property| Unchecked {
            name: property.name.clone(),
            node: property.node.clone(),
            place: self.place(property.span),
            reason: property.reason.clone(),
        });
        Findings {
            notes: self.elaborated.notes.clone(),
            unchecked: unchecked.collect(),
            nodes: mains.iter().map(|main| self.describe_node(main, folder(&main.main().name))).collect(),
        }
    }

    /// Tests that `findings` are about this source. Gives each node's Statement.v, or the part that differs.
    pub(super) fn confirm(&self, mains: &[Instances], findings: &Findings) -> Result<Vec<String>, &'static str> {
        let wanted = self.describe(mains);
        let same = |holds: bool, part| if holds { Ok(()) } else { Err(part) };
        let left_out = |property: &Unchecked| (property.name.clone(), property.place.clone());
        same(
            wanted.unchecked.iter().map(left_out).eq(findings.unchecked.iter().map(left_out)),
            "unchecked properties",
        )?;
        same(wanted.nodes.len() == findings.nodes.len(), "main nodes")?;
        let nodes = mains.iter().zip(&wanted.nodes).zip(&findings.nodes).map(|((instances, wanted), found)| {
            same((&wanted.name, &wanted.folder) == (&found.name, &found.folder), "main nodes")?;
            same(wanted.assumptions == found.assumptions, "assumptions")?;
            let statement = certificate::statement(instances);
            let stated =
                wanted.properties.iter().zip(&statement.claims).map(|(p, claim)| (&p.clause, p.reachability, claim));
            same(stated.eq(found.properties.iter().map(|p| (&p.clause, p.reachability, &p.claim))), "properties")?;
            Ok(statement.text)
        });
        nodes.collect()
    }
}
