//! Making names that can be declared, and that differ from each other.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub struct UniqueNames {
    /// For each name that is taken, the last suffix tried on it.
    taken: FxHashMap<Box<str>, u32>,
}

impl UniqueNames {
    pub fn with_capacity(names: usize) -> Self {
        Self { taken: FxHashMap::with_capacity_and_hasher(names, Default::default()) }
    }

    /// `wanted` if it is still free, or else `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: String) -> String {
        let mut name: Option<String> = None;
        loop {
            if let Entry::Vacant(entry) = self.taken.entry(name.as_deref().unwrap_or(&wanted).into()) {
                entry.insert(1);
                return name.unwrap_or(wanted);
            }
            let suffix = self.taken.get_mut(wanted.as_str()).expect("it was the first name tried");
            *suffix += 1;
            name = Some(format!("{wanted}_{suffix}"));
        }
    }
}

/// The letters, digits and underscores of `text`, with one underscore for each run of anything else between them.
pub fn identifier(text: &str) -> String {
    let mut name = String::with_capacity(text.len() + 2);
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    for word in words.filter(|word| !word.is_empty()) {
        if !name.is_empty() || word.starts_with(|letter: char| letter.is_ascii_digit()) {
            name.push('_');
        }
        name.push_str(word);
    }
    if name.is_empty() { "_".into() } else { name }
}
