//! How a run in a transcript relates to a step of a claim, and how it ended.

pub const SAME: &str = "same";
pub const WIDER: &str = "wider";
pub const SIMILAR: &str = "similar";

pub struct Likeness {
    pub relation: &'static str,
    /// Only the part of the run that is like the gate.
    pub command: String,
    pub outcome: &'static str,
    pub summary: Option<String>,
    pub tests: Option<i64>,
    /// It is the same program, in the same folder.
    pub is_in_place: bool,
    /// Empty unless it ran in another checkout than the one that is being checked.
    pub checkout: String,
}

impl Likeness {
    pub fn new(relation: &'static str, command: &str, outcome: &'static str) -> Self {
        Self {
            relation,
            command: command.to_owned(),
            outcome,
            summary: None,
            tests: None,
            is_in_place: false,
            checkout: String::new(),
        }
    }
}
