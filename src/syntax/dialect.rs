//! The tools whose Lustre we read.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Kind2,
    JKind,
    Velus,
    V6,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::JKind, Self::Kind2, Self::Velus, Self::V6];

    /// The tool's own name.
    pub fn title(self) -> &'static str {
        match self {
            Self::Kind2 => "Kind 2",
            Self::JKind => "JKind",
            Self::Velus => "Vélus",
            Self::V6 => "Lustre V6",
        }
    }

    /// Whether programs become C, and so divide as C does.
    pub fn compiles_to_c(self) -> bool {
        matches!(self, Self::Velus | Self::V6)
    }
}

/// The value of `--dialect`.
impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kind2 => "kind2",
            Self::JKind => "jkind",
            Self::Velus => "velus",
            Self::V6 => "v6",
        })
    }
}

impl FromStr for Dialect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL.into_iter().find(|dialect| dialect.to_string() == text);
        named.ok_or("the dialects are kind2, jkind, velus and v6")
    }
}
