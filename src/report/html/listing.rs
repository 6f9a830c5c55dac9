//! The source text, with the properties and what their proofs need in the margin.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use crate::core::Program;
use crate::report::findings::{Lines, Place, Verdict};
use crate::source::{Sources, Span};

/// In the margin of one line.
const MOST_NAMED: usize = 4;
/// Of the lines of one file that a property needs.
const MOST_LINKED: usize = 50;

/// A link to a property or a proof, which needs some lines.
#[derive(Clone, Serialize)]
pub struct Dependent {
    pub id: String,
    pub text: String,
}

/// The first few that need a line, and how many more do.
#[derive(Clone, Default, Serialize)]
pub struct Dependents {
    named: Vec<Dependent>,
    more: usize,
}

impl Dependents {
    pub fn add(&mut self, dependent: &Dependent) {
        if self.named.len() < MOST_NAMED { self.named.push(dependent.clone()) } else { self.more += 1 }
    }
}

#[derive(Default, Serialize)]
struct Line<'a> {
    number: usize,
    text: &'a str,
    /// The index of the first line of the equation that this one is part of.
    #[serde(skip)]
    equation: Option<usize>,
    needed_by: Dependents,
    /// The first of each verdict, and how many more there are.
    properties: BTreeMap<Verdict, (Dependent, usize)>,
    /// `needed`, `unused`, or empty outside equations.
    state: &'static str,
    is_first: bool,
}

pub struct Listing<'a> {
    id: &'a str,
    files: Vec<(String, Vec<Line<'a>>)>,
    has_proof: bool,
}

impl<'a> Listing<'a> {
    pub fn new(id: &'a str, sources: &'a Sources, program: &Program) -> Self {
        let files = sources.files.iter().map(|file| {
            let lines =
                file.text.lines().enumerate().map(|(index, text)| Line { number: index + 1, text, ..Line::default() });
            (file.path.display().to_string(), lines.collect())
        });
        let mut listing = Self { id, files: files.collect(), has_proof: false };
        let spans = program.nodes.iter().flat_map(|node| {
            let equations = node.equations.iter().filter(|equation| !equation.contract).map(|equation| equation.span);
            equations.chain(node.calls.iter().filter(|call| !call.contract).map(|call| call.span))
        });
        for span in spans.collect::<BTreeSet<Span>>() {
            let first = sources.position(span).0 - 1;
            let lines = listing.files[span.file.0 as usize].1.iter_mut().skip(first);
            for line in lines.take(sources.text(span).lines().count()) {
                line.equation.get_or_insert(first);
            }
        }
        listing
    }

    fn file(&self, name: &str) -> Option<usize> {
        self.files.iter().position(|(file, _)| file == name)
    }

    fn line(&mut self, file: &str, number: usize) -> Option<&mut Line<'a>> {
        let file = self.file(file)?;
        self.files[file].1.get_mut(number.checked_sub(1)?)
    }

    pub fn link(&self, place: &Place) -> Value {
        let id = format!("{}-f{}-{}", self.id, self.file(&place.file).unwrap_or(0), place.line);
        json!({"id": id, "text": place.to_string()})
    }

    pub fn mark_property(&mut self, place: &Place, link: &Dependent, verdict: Verdict) {
        if let Some(line) = self.line(&place.file, place.line) {
            line.properties.entry(verdict).and_modify(|(_, more)| *more += 1).or_insert_with(|| (link.clone(), 0));
        }
    }

    /// The first lines of the equations among `needs`.
    fn equations(&mut self, needs: &Lines) -> BTreeSet<Place> {
        let lines = needs.iter().flat_map(|(file, numbers)| numbers.iter().map(move |&number| (file, number)));
        let place = |file: &String, first: usize| Place { file: file.clone(), line: first + 1, column: 1 };
        lines.filter_map(|(file, number)| Some(place(file, self.line(file, number)?.equation?))).collect()
    }

    /// Gives links to the equations that it marks, file by file.
    pub fn mark_needs(&mut self, needs: &Lines, dependent: &Dependent) -> Vec<Value> {
        self.has_proof = true;
        let places = Vec::from_iter(self.equations(needs));
        for place in &places {
            self.line(&place.file, place.line).expect("an equation has a first line").needed_by.add(dependent);
        }
        let link = |place: &Place| json!({"id": self.link(place)["id"], "text": place.line});
        let files = places.chunk_by(|a, b| a.file == b.file);
        let files = files.map(|places| {
            let lines = Vec::from_iter(places.iter().take(MOST_LINKED).map(link));
            json!({"file": places[0].file, "more": places.len() - lines.len(), "lines": lines})
        });
        files.collect()
    }

    /// The files, and how many of their equations no proof needs.
    pub fn view(mut self) -> (Vec<Value>, usize) {
        let mut unused = 0;
        let files = self.files.iter_mut().enumerate().map(|(file, (name, lines))| {
            for index in (0..lines.len()).filter(|_| self.has_proof) {
                let Some(first) = lines[index].equation else { continue };
                let is_needed = !lines[first].needed_by.named.is_empty();
                lines[index].state = if is_needed { "needed" } else { "unused" };
                lines[index].is_first = first == index;
                unused += usize::from(first == index && !is_needed);
            }
            json!({"id": format!("{}-f{file}", self.id), "name": name, "lines": lines})
        });
        (files.collect(), unused)
    }
}
