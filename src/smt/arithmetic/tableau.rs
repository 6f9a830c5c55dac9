//! A sparse tableau that has rows only for the caller's basic variables.
//!
//! The row of a basic slack follows from its definition, and is computed when the slack is violated.
//! So a pivot never pays for the many forms that are unbounded or satisfied.

use std::mem;

use super::forms::{Forms, Terms};
use crate::number::Rational;
use crate::smt::Num;

#[derive(Clone)]
pub struct Entry {
    pub num: Num,
    /// Its place in the column of `num`.
    cell: u32,
    pub coefficient: Rational,
}

#[derive(Clone, Copy)]
struct Cell {
    row: Num,
    entry: u32,
}

const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Default)]
pub struct Tableau {
    /// A basic variable is the sum of its row.
    rows: Vec<Vec<Entry>>,
    columns: Vec<Vec<Cell>>,
    basic: Vec<bool>,
    /// Scratch space: each variable's place in the row at hand, and which of its terms were met.
    places: Vec<u32>,
    met: Vec<bool>,
    pub ticks: u64,
}

impl Tableau {
    pub fn grow(&mut self, forms: &Forms) {
        for index in self.rows.len()..forms.len() {
            self.rows.push(Vec::new());
            self.columns.push(Vec::new());
            self.basic.push(forms.is_slack(Num(index as u32)));
            self.places.push(NOWHERE);
        }
    }

    pub fn is_basic(&self, num: Num) -> bool {
        self.basic[num.index()]
    }

    /// Empty unless `num` is basic and the caller's.
    pub fn row(&self, num: Num) -> &[Entry] {
        &self.rows[num.index()]
    }

    pub fn column(&self, num: Num) -> impl ExactSizeIterator<Item = (Num, &Rational)> {
        let cells = self.columns[num.index()].iter();
        cells.map(|cell| (cell.row, &self.rows[cell.row.index()][cell.entry as usize].coefficient))
    }

    /// Writes the basic variable `num` as a sum of nonbasic ones, in no particular order.
    pub fn express(&mut self, num: Num, forms: &Forms, sum: &mut Terms) {
        sum.clear();
        sum.extend(self.rows[num.index()].iter().map(|entry| (entry.num, entry.coefficient.clone())));
        let mut add = |num: Num, factor: &Rational, coefficient: &Rational| match &mut self.places[num.index()] {
            place @ &mut NOWHERE => {
                *place = sum.len() as u32;
                sum.push((num, factor * coefficient));
            }
            place => sum[*place as usize].1.add_product(factor, coefficient),
        };
        for (part, factor) in forms.definition(num) {
            if !self.basic[part.index()] {
                add(*part, factor, &Rational::ONE);
            }
            for entry in &self.rows[part.index()] {
                add(entry.num, factor, &entry.coefficient);
            }
        }
        self.ticks += 2 * sum.len() as u64;
        sum.retain(|(num, coefficient)| {
            self.places[num.index()] = NOWHERE;
            !coefficient.is_zero()
        });
    }

    /// Exchanges `leaving`, which equals `sum`, with the variable of `sum[at]`.
    pub fn pivot(&mut self, leaving: Num, sum: &mut Terms, at: usize, forms: &Forms) {
        let (entering, pivot) = mem::replace(&mut sum[at], (leaving, Rational::from(-1)));
        let divisor = -pivot;
        for (place, (num, coefficient)) in sum.iter_mut().enumerate() {
            *coefficient = &*coefficient / &divisor;
            self.places[num.index()] = place as u32;
        }
        while let Some(last) = self.rows[leaving.index()].len().checked_sub(1) {
            self.remove(leaving, last);
        }
        self.met.resize(sum.len(), false);
        while let Some(&Cell { row, entry }) = self.columns[entering.index()].last() {
            let factor = self.remove(row, entry as usize);
            self.add_to_row(row, &factor, sum);
        }
        for (num, coefficient) in sum.drain(..) {
            self.places[num.index()] = NOWHERE;
            if !forms.is_slack(entering) {
                self.append(entering, num, coefficient);
            }
        }
        self.basic[leaving.index()] = false;
        self.basic[entering.index()] = true;
    }

    /// Expects `places` to locate the terms of `sum`.
    fn add_to_row(&mut self, row: Num, factor: &Rational, sum: &[(Num, Rational)]) {
        let length = self.rows[row.index()].len();
        self.ticks += (2 + length / 4 + sum.len() * (1 + factor.bits() / 16)) as u64;
        for at in (0..length).rev() {
            let entry = &mut self.rows[row.index()][at];
            let place = self.places[entry.num.index()] as usize;
            if let Some((_, coefficient)) = sum.get(place) {
                self.met[place] = true;
                entry.coefficient.add_product(factor, coefficient);
                if entry.coefficient.is_zero() {
                    self.remove(row, at);
                }
            }
        }
        for (place, (num, coefficient)) in sum.iter().enumerate() {
            if !mem::take(&mut self.met[place]) {
                self.append(row, *num, factor * coefficient);
            }
        }
    }

    #[inline]
    fn append(&mut self, row: Num, num: Num, coefficient: Rational) {
        let (entries, cells) = (&mut self.rows[row.index()], &mut self.columns[num.index()]);
        entries.push(Entry { num, cell: cells.len() as u32, coefficient });
        cells.push(Cell { row, entry: entries.len() as u32 - 1 });
    }

    #[inline]
    fn remove(&mut self, row: Num, at: usize) -> Rational {
        let entries = &mut self.rows[row.index()];
        let removed = entries.swap_remove(at);
        if let Some(moved) = entries.get(at) {
            self.columns[moved.num.index()][moved.cell as usize].entry = at as u32;
        }
        let cells = &mut self.columns[removed.num.index()];
        cells.swap_remove(removed.cell as usize);
        if let Some(moved) = cells.get(removed.cell as usize) {
            self.rows[moved.row.index()][moved.entry as usize].cell = removed.cell;
        }
        removed.coefficient
    }
}
