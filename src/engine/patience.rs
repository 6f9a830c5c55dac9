//! Claims are asked together because that is cheaper, but then one hard claim holds up the others.

/// Says when to ask the claims of a slow query one by one: each time an engine's work has tripled.
pub struct Patience {
    limit: u64,
}

impl Default for Patience {
    fn default() -> Self {
        Self { limit: 10_000_000 }
    }
}

impl Patience {
    /// The ticks for each of `claims`, if it is time. `spent` is all the engine's work so far.
    pub fn share(&mut self, spent: u64, claims: usize) -> Option<u64> {
        (claims > 1 && spent > self.limit).then(|| {
            self.limit = 3 * spent;
            spent / (2 * claims as u64)
        })
    }
}
