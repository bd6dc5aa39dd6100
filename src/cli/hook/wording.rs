//! What the hook says of findings. It enters the model's context, so it holds no body text of a plan.

use indexmap::IndexMap;

use crate::finding::{Finding, PlanReport, Report};
use crate::syntax::shell::quoted;
use crate::text::{clip, counted, listed};

const RULES_NAMED: usize = 6;
/// With the closing sentences and the gate's own reason, this stays under 2,000 characters.
const PLANS_CHARACTERS: usize = 1100;
const COMMAND_CHARACTERS: usize = 300;

pub type Group<'r> = (&'r PlanReport, Vec<&'r Finding>);

/// Each plan's verdict with its rules and places, and the command that shows the rest. `flags` are that command's.
pub fn summary(report: &Report, groups: &[Group<'_>], flags: &[String]) -> String {
    let mut text = String::new();
    let mut named = 0;
    for sentence in groups.iter().map(sentence) {
        if named > 0 && text.len() + sentence.len() > PLANS_CHARACTERS {
            break;
        }
        text += &clip(&sentence, PLANS_CHARACTERS);
        named += 1;
    }
    if named < groups.len() {
        text += &format!(
            "There are findings in {} too. ",
            counted(groups.len() - named, "other plan")
        );
    }
    format!(
        "{text}Run `{}` for all of it, and for what to do.",
        command(report, groups, flags)
    )
}

fn sentence((plan, findings): &Group<'_>) -> String {
    let mut by_rule: IndexMap<&str, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        by_rule.entry(&finding.rule.id).or_default().push(finding);
    }
    let places = by_rule.iter().map(|(rule, all)| {
        let place = as_name(&all[0].place.under(&plan.folder));
        match all.len() - 1 {
            0 => format!("{} at {place}", as_name(rule)),
            more => format!("{} at {place} and {more} more", as_name(rule)),
        }
    });
    format!(
        "{} is {}: {}. ",
        as_name(&plan.name),
        plan.verdict().name(),
        listed(places, RULES_NAMED)
    )
}

fn command(report: &Report, groups: &[Group<'_>], flags: &[String]) -> String {
    let mut paths: Vec<String> = groups
        .iter()
        .map(|(plan, _)| report.shown(&plan.folder))
        .collect();
    let is_plain = |path: &String| as_name(path) == *path && !path.starts_with('-');
    if !paths.iter().all(is_plain) || paths.concat().len() > COMMAND_CHARACTERS / 2 {
        paths = vec![as_name(&report.shown(&report.top))];
    }
    paths.retain(|path| !path.is_empty() && path != ".");
    let flags = flags.iter().map(|flag| quoted(flag));
    let words: Vec<String> = ["plancheck".to_owned()]
        .into_iter()
        .chain(paths)
        .chain(flags)
        .collect();
    clip(&words.join(" "), COMMAND_CHARACTERS).into_owned()
}

/// A file's name must not read as a sentence.
fn as_name(name: &str) -> String {
    clip(name, 100).replace(
        |character: char| !character.is_alphanumeric() && !"._-/:".contains(character),
        "_",
    )
}
