//! What the formats tell the rule engine about themselves, so that it need know none of them.

use super::view::{Field, Shape, Values};
use super::{NO_FORMAT, UNKNOWN_GENERATION};

/// A family of records that a rule's `applies` can name, and that `plan.format` gives.
pub struct Dialect {
    pub name: &'static str,
    pub generations: &'static [&'static str],
    /// The parts that its reader adds to [`super::Facts`].
    pub parts: &'static [&'static Shape],
    /// Short names for its commonest loops, each with the `NAME in LIST` lines that it stands for.
    pub loops: &'static [(&'static str, &'static [&'static str])],
}

/// In a rule's `applies`: the plans of every format.
const ANY_PLAN: &str = "plan";

/// For a run as a whole, and for a folder that could not be read as a plan.
static NO_DIALECT: Dialect = Dialect {
    name: NO_FORMAT,
    generations: &[],
    parts: &[],
    loops: &[
        ("problem", &["problem in problems"]),
        (
            "claim",
            &["task in plan.tasks + [plan.whole]", "claim in task.claims"],
        ),
    ],
};

pub struct Catalog {
    pub dialects: Vec<&'static Dialect>,
    /// The parts of all dialects, then those that a plan of any dialect can have.
    pub parts: Vec<&'static Shape>,
}

impl Catalog {
    pub fn new(mut dialects: Vec<&'static Dialect>, shared_parts: &[&'static Shape]) -> Self {
        dialects.push(&NO_DIALECT);
        let mut parts: Vec<&'static Shape> = Vec::new();
        for part in dialects
            .iter()
            .flat_map(|dialect| dialect.parts)
            .chain(shared_parts)
        {
            if !parts.contains(part) {
                parts.push(part);
            }
        }
        Self { dialects, parts }
    }

    /// Every field of every part, with the part and its position there.
    pub fn part_fields(&self) -> impl Iterator<Item = (&'static Shape, usize, &'static Field)> {
        self.parts.iter().flat_map(|part| {
            part.fields
                .iter()
                .enumerate()
                .map(|(index, field)| (*part, index, field))
        })
    }

    /// Those of a rule's `applies` that are known, with `plan` spelt out as the dialects that it stands for.
    pub fn spelt_out(&self, names: &[impl AsRef<str>]) -> Vec<&'static str> {
        let mut all = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            if name == ANY_PLAN {
                let is_of_plans = |dialect: &&&Dialect| !dialect.generations.is_empty();
                all.extend(
                    self.dialects
                        .iter()
                        .filter(is_of_plans)
                        .map(|dialect| dialect.name),
                );
            } else {
                all.extend(self.names().find(|known| *known == name));
            }
        }
        all
    }

    /// The dialect that has this name, or a generation of this name.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        let mut dialects = self.dialects.iter().copied();
        dialects.find(|dialect| dialect.name == name || dialect.generations.contains(&name))
    }

    /// The names of the dialects and of their generations.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.dialects
            .iter()
            .flat_map(|dialect| dialect.generations.iter().chain([&dialect.name]))
            .copied()
            .chain([ANY_PLAN])
    }

    pub fn loops(&self) -> impl Iterator<Item = &'static (&'static str, &'static [&'static str])> {
        self.dialects.iter().flat_map(|dialect| dialect.loops)
    }

    /// The members of a closed set; `None` for a field that can hold any text.
    pub fn members(&self, values: Values) -> Option<Vec<&'static str>> {
        let dialects = self.dialects.iter();
        match values {
            Values::Any => None,
            Values::OneOf(members) => Some(members.to_vec()),
            Values::Dialects => Some(dialects.map(|dialect| dialect.name).collect()),
            Values::Generations => {
                let known = dialects.flat_map(|dialect| dialect.generations).copied();
                Some(known.chain([UNKNOWN_GENERATION]).collect())
            }
        }
    }
}
