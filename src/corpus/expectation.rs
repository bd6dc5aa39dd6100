//! A finding as a case expects it: `error desync/state-ahead@2 at state.json:41`.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Deserialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub struct Expectation {
    pub level: String,
    pub rule: String,
    /// Left out, any task will do.
    pub task: Option<String>,
    /// Left out, any place will do.
    pub place: Option<String>,
}

impl TryFrom<String> for Expectation {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (head, place) = text
            .split_once(" at ")
            .map_or((&*text, None), |(head, place)| {
                (head, Some(place.to_owned()))
            });
        let [level @ ("error" | "undecided" | "warning"), name] =
            head.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(
                "write a finding as `LEVEL RULE[@TASK] [at FILE:LINE]`, where LEVEL is error, undecided or warning",
            );
        };
        let (rule, task) = name
            .split_once('@')
            .map_or((name, None), |(rule, task)| (rule, Some(task.to_owned())));
        Ok(Self {
            level: level.to_owned(),
            rule: rule.to_owned(),
            task,
            place,
        })
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.level, self.rule)?;
        self.task
            .iter()
            .try_for_each(|task| write!(out, "@{task}"))?;
        self.place
            .iter()
            .try_for_each(|place| write!(out, " at {place}"))
    }
}

impl Expectation {
    fn admits(&self, found: &Self) -> bool {
        let fits =
            |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        self.level == found.level
            && self.rule == found.rule
            && fits(&self.task, &found.task)
            && fits(&self.place, &found.place)
    }

    pub fn without_place(&self) -> Self {
        Self {
            place: None,
            ..self.clone()
        }
    }
}

/// What was expected and not found, and what was found and not expected.
pub fn mismatch<'a>(
    expected: &'a [Expectation],
    found: &'a [Expectation],
) -> (Vec<&'a Expectation>, Vec<&'a Expectation>) {
    let (mut missing, mut unexpected): (Vec<_>, Vec<_>) =
        (expected.iter().collect(), found.iter().collect());
    // The most exact go first, so that a loose one does not take their finding.
    missing.sort_by_key(|it| (it.place.is_none(), it.task.is_none()));
    missing.retain(|wanted| {
        unexpected
            .iter()
            .position(|found| wanted.admits(found))
            .map(|index| unexpected.remove(index))
            .is_none()
    });
    (missing, unexpected)
}

/// The findings as a TOML array, one to a line.
pub fn to_toml(findings: &[Expectation]) -> toml_edit::Array {
    let mut array: toml_edit::Array = findings.iter().map(ToString::to_string).collect();
    if findings.len() > 1 {
        array
            .iter_mut()
            .for_each(|item| item.decor_mut().set_prefix("\n  "));
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    array
}
