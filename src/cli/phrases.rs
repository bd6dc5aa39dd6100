//! `explain phrases`: the phrase lists, which an installed binary has no files of.

use std::fmt::Write;

use anyhow::{Result, bail};

use crate::bundle;
use crate::engine::rules::{Rule, RuleSet};
use crate::syntax::phrases::PhraseList;
use crate::text::{did_you_mean, squeeze};

/// No rule can be of this family, since a folder of that name holds phrase lists.
pub const FAMILY: &str = "phrases";

/// The lists that say what went wrong with a run. The other `run-` lists are only their grammar.
const PROSE_LISTS: [&str; 6] = [
    "run-failed",
    "run-broken",
    "run-nothing",
    "run-not-run",
    "run-forecast",
    "run-excuse",
];

const NOTATION: &str = "\
`a|b` is either word, `a?` is optional and `a*` has any ending.
`#` is a number above zero, and `_` is any word.";

/// The page of `phrases/NAME`, or the index of the lists for `phrases` alone.
pub fn page(set: &RuleSet, id: &str) -> Result<String> {
    let lists = &set.library.phrases;
    let name = id.split_once('/').map_or("", |(_, name)| name);
    if name.is_empty() {
        return index(set);
    }
    let Some(list) = lists.get(name) else {
        let hint = did_you_mean(name, lists.keys().map(String::as_str));
        bail!("there is no phrase list `{name}`{hint}");
    };
    let mut page = format!("{id}: {}\n\n{NOTATION}\n", description(list));
    // The part that describes the list is the English one, and goes first.
    let mut parts = list.parts();
    parts.sort_by_key(|part| part.doc.is_empty());
    let phrases = parts.iter().flat_map(|part| &part.phrases);
    let unless_after = parts.iter().flat_map(|part| &part.unless_after);
    let unless_before = parts.iter().flat_map(|part| &part.unless_before);
    write_phrases(&mut page, "Phrases", phrases.collect())?;
    write_phrases(&mut page, "Unless after", unless_after.collect())?;
    write_phrases(&mut page, "Unless before", unless_before.collect())?;
    Ok(page)
}

fn index(set: &RuleSet) -> Result<String> {
    let lists = &set.library.phrases;
    let width = lists.keys().map(String::len).max().unwrap_or(0);
    let mut page = String::new();
    for (name, list) in lists.iter() {
        writeln!(page, "{FAMILY}/{name:width$}  {}", description(list))?;
    }
    Ok(page)
}

fn description(list: &PhraseList) -> String {
    let docs: Vec<String> = list.parts().into_iter().map(|part| part.doc).collect();
    squeeze(&docs.join(" "))
}

fn write_phrases(page: &mut String, title: &str, phrases: Vec<&String>) -> Result<()> {
    if !phrases.is_empty() {
        writeln!(page, "\n{title}:")?;
    }
    for phrase in phrases {
        writeln!(page, "  {phrase}")?;
    }
    Ok(())
}

/// The lists that a built-in rule's file names. A team can read its own files.
pub fn used_by<'a>(rule: &Rule, set: &'a RuleSet) -> Vec<&'a str> {
    let Some(bundle::Rule { whole: source, .. }) =
        bundle::RULES.iter().find(|bundled| bundled.id == rule.id)
    else {
        return Vec::new();
    };
    let names = set.library.phrases.keys().map(String::as_str);
    let reads_prose = [
        ".reading",
        "'failed'",
        "'never_ran'",
        "'nothing_ran'",
        "'hedged'",
        "'log'",
        "'result'",
    ]
    .iter()
    .any(|name| source.contains(name));
    names
        .filter(|name| {
            source.contains(&format!("('{name}')")) || (reads_prose && PROSE_LISTS.contains(name))
        })
        .collect()
}
