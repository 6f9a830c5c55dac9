//! Making names that can be declared, and that differ from each other.

use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub struct UniqueNames {
    /// For each name that is taken, the last suffix tried on it.
    taken: FxHashMap<String, usize>,
}

impl UniqueNames {
    /// `wanted` if it is still free, or else `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.get_mut(&wanted).expect("it was the first name tried");
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// The letters, digits and underscores of `text`, with one underscore for each run of anything else between them.
pub fn identifier(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if name.starts_with(|letter: char| !letter.is_ascii_digit()) { name } else { format!("_{name}") }
}
