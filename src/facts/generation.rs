//! The formats that plancheck reads, and their generations.

use super::view::{Lend, Type, Value, View};

/// A family of records with a reader of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Deep Work Plan up to v5, where the README is the source of truth.
    Dwp,
    /// Deep Work Plan from v6, where the journal is.
    Ledger,
    Pwf,
    Repo,
    #[default]
    None,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Dwp, Self::Ledger, Self::Pwf, Self::Repo, Self::None];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dwp => "dwp",
            Self::Ledger => "ledger",
            Self::Pwf => "pwf",
            Self::Repo => "repo",
            Self::None => "none",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    Md,
    V1,
    V2,
    V5,
    V6,
    V7,
    V8,
    Pwf,
    #[default]
    Unknown,
}

impl Generation {
    pub const KNOWN: [Self; 8] = [
        Self::Md,
        Self::V1,
        Self::V2,
        Self::V5,
        Self::V6,
        Self::V7,
        Self::V8,
        Self::Pwf,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Md => "md",
            Self::V1 => "v1",
            Self::V2 => "v2",
            Self::V5 => "v5",
            Self::V6 => "v6",
            Self::V7 => "v7",
            Self::V8 => "v8",
            Self::Pwf => "pwf",
            Self::Unknown => "unknown",
        }
    }

    /// The generation that a schema URL's version stands for.
    pub fn of_schema(version: i64) -> Self {
        let name = format!("v{version}");
        Self::KNOWN
            .into_iter()
            .find(|generation| generation.name() == name)
            .unwrap_or_default()
    }

    pub fn format(self) -> Format {
        match self {
            Self::Md | Self::V1 | Self::V2 | Self::V5 => Format::Dwp,
            Self::V6 | Self::V7 | Self::V8 => Format::Ledger,
            Self::Pwf => Format::Pwf,
            Self::Unknown => Format::None,
        }
    }
}

impl Lend for Format {
    fn ty() -> Type {
        Type::Text
    }

    fn lend(&self) -> View<'_> {
        Value::Text(self.name()).into()
    }
}

impl Lend for Generation {
    fn ty() -> Type {
        Type::Text
    }

    fn lend(&self) -> View<'_> {
        Value::Text(self.name()).into()
    }
}
