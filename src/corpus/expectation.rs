//! A finding as a case expects it: `error desync/state-ahead@2 at state.json:41`.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub struct Expectation {
    pub level: String,
    pub rule: String,
    /// Left out, any task will do.
    pub task: Option<String>,
    /// Left out, any place will do.
    pub place: Option<String>,
}

const NOTATION: &str = "write a finding as `LEVEL RULE[@TASK] [at FILE:LINE]`, \
    where LEVEL is error, undecided or warning";

impl TryFrom<String> for Expectation {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (head, place) = split_off(&text, " at ");
        let words: Vec<&str> = head.split_whitespace().collect();
        let [level @ ("error" | "undecided" | "warning"), name] = words[..] else {
            return Err(NOTATION);
        };
        let (rule, task) = split_off(name, "@");
        Ok(Self {
            level: level.to_owned(),
            rule: rule.to_owned(),
            task,
            place,
        })
    }
}

/// What comes before a separator, and what comes after it if it is there.
fn split_off<'a>(text: &'a str, separator: &str) -> (&'a str, Option<String>) {
    match text.split_once(separator) {
        Some((head, tail)) => (head, Some(tail.to_owned())),
        None => (text, None),
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.level, self.rule)?;
        if let Some(task) = &self.task {
            write!(out, "@{task}")?;
        }
        if let Some(place) = &self.place {
            write!(out, " at {place}")?;
        }
        Ok(())
    }
}

impl Expectation {
    fn admits(&self, found: &Self) -> bool {
        self.level == found.level
            && self.rule == found.rule
            && (self.task.is_none() || self.task == found.task)
            && (self.place.is_none() || self.place == found.place)
    }

    pub fn is_warning(&self) -> bool {
        self.level == "warning"
    }

    pub fn without_place(&self) -> Self {
        Self {
            place: None,
            ..self.clone()
        }
    }
}

pub struct Mismatch<'a> {
    /// Expected and not found.
    pub missing: Vec<&'a Expectation>,
    /// Found and not expected.
    pub unexpected: Vec<&'a Expectation>,
}

pub fn mismatch<'a>(expected: &'a [Expectation], found: &'a [Expectation]) -> Mismatch<'a> {
    // The most exact go first, so that a loose one does not take their finding.
    let mut expected: Vec<&Expectation> = expected.iter().collect();
    expected.sort_by_key(|wanted| (wanted.place.is_none(), wanted.task.is_none()));

    let mut missing = Vec::new();
    let mut unexpected: Vec<&Expectation> = found.iter().collect();
    for wanted in expected {
        match unexpected.iter().position(|found| wanted.admits(found)) {
            Some(index) => {
                unexpected.remove(index);
            }
            None => missing.push(wanted),
        }
    }
    Mismatch {
        missing,
        unexpected,
    }
}

/// The findings as a TOML array, one to a line.
pub fn to_toml(findings: &[Expectation]) -> toml_edit::Array {
    let mut array: toml_edit::Array = findings.iter().map(ToString::to_string).collect();
    if findings.len() > 1 {
        for item in array.iter_mut() {
            item.decor_mut().set_prefix("\n  ");
        }
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    array
}
