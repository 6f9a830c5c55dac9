//! Reads the free choices of a run from CSV, as `prove` saves it and as spreadsheets do.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::csv::STEP_COLUMN;
use super::names::signature;
use super::notation::{Misread, NIL, nil, parse_number, parse_value};
use super::{Names, Probe, Reading, Role};
use crate::core::{Choice, Definition, FunctionId, Instances, Oracle, OracleTable, StepChoices, Type, Value};
use crate::number::Rational;
use crate::source::{Diagnostic, FileId, Span};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title and notes may stand above the header.
const ROWS_SEARCHED_FOR_HEADER: usize = 100;

/// The choices of the step being read, and the oracle's answers so far.
#[derive(Debug, Default)]
pub struct Row {
    pub step: StepChoices,
    pub oracle: OracleTable,
    /// The answers that this step is the first to give.
    new_answers: Vec<(Oracle, Vec<Rational>, Value)>,
}

impl Row {
    /// Starts a step. The oracle keeps its answers.
    pub fn clear(&mut self) {
        self.step.clear();
        self.new_answers.clear();
    }

    pub(super) fn answers_of(&self, oracle: Oracle) -> Reading {
        let own = self.new_answers.iter().filter(|(asked, ..)| *asked == oracle);
        let answers: Vec<_> = own.map(|(_, arguments, result)| (arguments.clone(), result.clone())).collect();
        if answers.is_empty() { Reading::Blank } else { Reading::Answers(answers) }
    }

    /// Reads `text` as the value of a choice or the answers of an oracle. `nil` leaves it open.
    pub fn set(&mut self, instances: &Instances, probe: Probe, text: &str, decimal_comma: bool) -> Result<(), Misread> {
        let choice = match probe {
            _ if text.is_empty() => return Ok(()),
            Probe::Oracle(_) if text == NIL => return Ok(()),
            Probe::Oracle(oracle) => return self.add_answers(instances, oracle, text, decimal_comma),
            Probe::Property(..) => return Ok(()),
            Probe::Var(slot, _) => Choice::Var(slot),
            Probe::Choice(choice) => choice,
        };
        let ty = choice.ty(instances);
        if text != nil(ty) {
            self.step.insert(choice, parse_value(text, ty, decimal_comma)?);
        }
        Ok(())
    }

    fn add_answers(&mut self, instances: &Instances, oracle: Oracle, text: &str, comma: bool) -> Result<(), Misread> {
        let (sorts, result) = signature(instances.program(), oracle);
        let result = |text: &str| parse_value(text.trim(), &Type::from(result), comma);
        if sorts.is_empty() {
            return self.add_answer(oracle, Vec::new(), &result(text)?);
        }
        let malformed = || Misread {
            problem: "is not a list of arguments and results".to_owned(),
            help: format!("write each as `({})=0`, with spaces between", vec!["0"; sorts.len()].join(" ")),
        };
        for answer in text.strip_prefix('(').ok_or_else(malformed)?.split('(') {
            let (arguments, value) = answer.split_once(")=").ok_or_else(malformed)?;
            let arguments: Option<Vec<_>> = arguments.split_whitespace().map(parse_number).collect();
            let arguments = arguments.filter(|arguments| arguments.len() == sorts.len()).ok_or_else(malformed)?;
            self.add_answer(oracle, arguments, &result(value)?)?;
        }
        Ok(())
    }

    fn add_answer(&mut self, oracle: Oracle, arguments: Vec<Rational>, result: &Value) -> Result<(), Misread> {
        let earlier = self.oracle.entry((oracle, arguments)).or_insert_with_key(|(_, arguments)| {
            self.new_answers.push((oracle, arguments.clone(), result.clone()));
            result.number().clone()
        });
        if earlier == result.number() {
            return Ok(());
        }
        let help = "a function gives the same result for the same arguments at every step".to_owned();
        Err(Misread { problem: format!("contradicts the earlier result {earlier}"), help })
    }
}

impl Names<'_> {
    /// Everything that can be chosen, by name.
    pub fn choosable(&mut self) -> FxHashMap<String, Probe> {
        let instances = self.instances;
        let functions = (0..instances.program().functions.len() as u32).map(|id| Oracle::Function(FunctionId(id)));
        let oracles = functions.chain([Oracle::DivByZero, Oracle::ModByZero, Oracle::RealDivByZero]);
        let free = instances.slots().filter(|&slot| matches!(instances.definition(slot), Definition::Free));
        let choices = instances.cells().map(Choice::Pre).chain(free.map(Choice::Var));
        let probes = oracles.map(Probe::Oracle).chain(choices.map(Probe::Choice)).chain(Probe::inputs(instances));
        probes.map(|probe| (probe.signal(self).name, probe)).collect()
    }
}

/// Finds the header, then gives a row at a time.
pub struct CsvInputs<'i> {
    instances: &'i Instances<'i>,
    table: Records<'i>,
    /// For each column, its name and what it chooses.
    columns: Vec<(String, Option<Probe>)>,
    /// About columns that name nothing in the program.
    pub warnings: Vec<Diagnostic>,
}

impl<'i> CsvInputs<'i> {
    pub fn new(instances: &'i Instances<'i>, text: &'i str, file: FileId) -> Result<Self, Diagnostic> {
        let choosable = Names::new(instances).choosable();
        let main = instances.main();
        let inputs: Vec<&str> = main.inputs.iter().map(|input| main.vars[input.0 as usize].name.as_str()).collect();
        let table = find_header(text, file, &inputs, &choosable)?;
        let header: FxHashSet<&str> = table.cells().collect();
        let unmatched: BTreeMap<String, &str> = inputs
            .iter()
            .filter(|input| !header.contains(*input))
            .map(|input| (input.to_lowercase(), *input))
            .collect();

        let (mut columns, mut warnings, mut taken) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut shown = None;
        for cell in table.cells() {
            let name =
                unmatched.get(&cell.to_lowercase()).filter(|_| !choosable.contains_key(cell)).map_or(cell, |name| name);
            let probe = choosable.get(name).or_else(|| choosable.get(&format!("{name}()"))).copied();
            if probe.is_some() && !taken.insert(name) {
                return Err(table
                    .error(format!("two columns are named `{name}`"))
                    .help("remove or rename one of them"));
            }
            if probe.is_none() && !is_shown_only(name, shown.get_or_insert_with(|| variable_names(instances))) {
                warnings
                    .push(table.error(format!("the column `{name}` names nothing in `{}` and is ignored", main.name)));
            }
            columns.push((name.to_owned(), probe));
        }
        match inputs.iter().find(|input| !taken.contains(*input)) {
            Some(input) => {
                Err(table.error(format!("no column for the input `{input}`")).help(expected_header(&inputs)))
            }
            None => Ok(Self { instances, table, columns, warnings }),
        }
    }

    /// The columns that choose something other than an input or one of `shown`.
    pub fn other_choices(&self, shown: &[Probe]) -> Vec<Probe> {
        let slots = shown.iter().filter_map(|probe| if let Probe::Var(slot, _) = probe { Some(*slot) } else { None });
        let shown: FxHashSet<Choice> = slots.map(Choice::Var).collect();
        let chosen = self.columns.iter().filter_map(|(_, probe)| *probe);
        let is_other = |probe: &Probe| match probe {
            Probe::Choice(choice) => !shown.contains(choice),
            _ => matches!(probe, Probe::Oracle(_)),
        };
        chosen.filter(is_other).collect()
    }

    /// Reads the next step into `row`, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, Diagnostic> {
        if !self.table.advance() {
            return Ok(false);
        }
        row.clear();
        let mut cells = self.table.cells();
        for (name, probe) in &self.columns {
            let (cell, Some(probe)) = (cells.next().unwrap_or_default(), *probe) else { continue };
            let is_always_present =
                |slot| self.instances.main().presence_of(self.instances.slot_owner(slot).1).is_none();
            if cell.is_empty() && matches!(probe, Probe::Var(slot, Role::Input) if is_always_present(slot)) {
                let error = self.table.error(format!("no value for the input `{name}`"));
                return Err(error.help("give it one, or write `nil` to leave it open"));
            }
            row.set(self.instances, probe, cell, self.table.delimiter == b';').map_err(|misread| {
                self.table.error(format!("`{cell}` in the column `{name}` {}", misread.problem)).help(misread.help)
            })?;
        }
        if cells.any(|cell| !cell.is_empty()) {
            let error =
                self.table.error(format!("this row has more cells than the {} of the header", self.columns.len()));
            return Err(error.help("write decimals with a point, and nothing between thousands"));
        }
        Ok(true)
    }
}

fn variable_names(instances: &Instances) -> FxHashSet<String> {
    instances.slots().filter(|&slot| !instances.var(slot).generated).map(|slot| instances.slot_name(slot)).collect()
}

/// Whether lusproof writes such a column for the reader's sake, and computes it again on replay.
fn is_shown_only(name: &str, variables: &FxHashSet<String>) -> bool {
    name.is_empty()
        || name.eq_ignore_ascii_case(STEP_COLUMN)
        || name.starts_with("check ")
        || name.starts_with("reach ")
        || variables.contains(name)
}

fn expected_header(inputs: &[&str]) -> String {
    let names = if inputs.is_empty() { STEP_COLUMN.to_owned() } else { inputs.join(",") };
    format!("save it as CSV in UTF-8, with the header `{names}` and then a row a step")
}

/// The header is the first row, under any delimiter, that names the most columns.
fn find_header<'t>(
    text: &'t str,
    file: FileId,
    inputs: &[&str],
    choosable: &FxHashMap<String, Probe>,
) -> Result<Records<'t>, Diagnostic> {
    let known: FxHashSet<String> = inputs.iter().chain([&STEP_COLUMN]).map(|name| name.to_lowercase()).collect();
    let mut best = None;
    for delimiter in DELIMITERS {
        let mut table = Records::new(text, file, delimiter);
        for row in 0..ROWS_SEARCHED_FOR_HEADER {
            if !table.advance() {
                break;
            }
            let named =
                table.cells().filter(|cell| choosable.contains_key(*cell) || known.contains(&cell.to_lowercase()));
            let score = named.count();
            if score > best.map_or(0, |(score, _, _)| score) {
                best = Some((score, delimiter, row));
            }
        }
    }
    let start = Span { file, start: 0, end: 0 };
    let problem =
        || if text.contains('\0') { "this is UTF-16 or a workbook, not CSV" } else { "no row names the inputs" };
    let (_, delimiter, row) = best.ok_or_else(|| Diagnostic::new(start, problem()).help(expected_header(inputs)))?;
    let mut table = Records::new(text, file, delimiter);
    for _ in 0..=row {
        table.advance();
    }
    Ok(table)
}

/// The rows of a CSV text that are not empty.
struct Records<'t> {
    text: &'t str,
    file: FileId,
    delimiter: u8,
    reader: csv::Reader<&'t [u8]>,
    record: csv::StringRecord,
}

impl<'t> Records<'t> {
    fn new(text: &'t str, file: FileId, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text.as_bytes());
        Self { text, file, delimiter, reader, record: csv::StringRecord::new() }
    }

    fn advance(&mut self) -> bool {
        while self.reader.read_record(&mut self.record).expect("text in memory with rows of any length always reads") {
            if self.cells().any(|cell| !cell.is_empty()) {
                return true;
            }
        }
        false
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    /// Points at the current row.
    fn error(&self, message: String) -> Diagnostic {
        let (start, end) = (self.record.position().map_or(0, csv::Position::byte), self.reader.position().byte());
        let row = self.text[start as usize..end as usize].trim_start_matches(['\r', '\n']);
        let (start, length) = (end as u32 - row.len() as u32, row.find(['\r', '\n']).unwrap_or(row.len()) as u32);
        Diagnostic::new(Span { file: self.file, start, end: start + length }, message)
    }
}
