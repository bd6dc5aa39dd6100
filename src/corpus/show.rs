//! `corpus list` and `corpus show`: the cases, for a reader.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Result, bail};

use super::case::Case;
use super::expectation::Expectation;
use super::files::{Entry, Files};
use super::store::{self, Store};
use super::{Answer, Corpus, requirements};
use crate::engine::requirements::Requirement;
use crate::finding::Verdict;
use crate::output::diff;
use crate::output::safe::plain;
use crate::source::{decode, paths};
use crate::text::{clip, did_you_mean, listed};

const CONTEXT_LINES: u32 = 2;
const LINE_CHARACTERS: usize = 600;
const DIGEST_DIGITS: usize = 64;
const DIGITS_SHOWN: usize = 8;
const NAMES_OFFERED: usize = 6;

pub fn list(corpus: &Corpus, filter: Option<&str>) -> Result<Answer> {
    let cases = corpus.each(filter, |case| Ok(case.purpose))?;
    let width = cases.keys().map(|name| name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for (name, purpose) in &cases {
        let purpose = purpose
            .as_deref()
            .unwrap_or("(it cannot be read; `corpus show` says why)");
        writeln!(text, "{name:width$}  {}", plain(purpose))?;
    }
    Ok(Answer { text, passed: true })
}

pub fn show(corpus: &Corpus, name: &str, file: Option<&str>) -> Result<Answer> {
    let case = find(corpus, name)?;
    let mut text = String::new();
    match file {
        Some(file) => write_file(&mut text, &case.input.files, file)?,
        None => {
            write_expected(&mut text, corpus, &case)?;
            write_setting(&mut text, &case)?;
            write_differences(&mut text, &case)?;
        }
    }
    Ok(Answer { text, passed: true })
}

/// A name will do without its folder. A team's case may extend a shipped one, so those are shown too.
fn find(corpus: &Corpus, name: &str) -> Result<Case> {
    if let Some(store) = corpus.store().holding(name) {
        return Case::load(store, name);
    }
    let shipped = || store::shipped_names().find(|other| paths::last_part(other) == name);
    let matching = match corpus.select(Some(name)) {
        Ok(matching) => matching,
        Err(error) => return Case::load(Store::Shipped, shipped().ok_or(error)?),
    };
    let exact = matching
        .iter()
        .find(|other| paths::last_part(other) == name);
    match (exact, &matching[..]) {
        (Some(name), _) | (None, [name]) => Case::load(corpus.store(), name),
        _ => bail!(
            "several cases match `{name}`: {}",
            listed(matching, NAMES_OFFERED)
        ),
    }
}

fn write_file(text: &mut String, files: &Files, name: &str) -> Result<()> {
    let Some(entry) = files.entries.get(name) else {
        let hint = did_you_mean(name, files.entries.keys().map(String::as_str));
        bail!("the case has no file `{name}`{hint}");
    };
    for line in contents(Some(entry)).lines() {
        writeln!(text, "{}", plain(line))?;
    }
    Ok(())
}

fn write_expected(text: &mut String, corpus: &Corpus, case: &Case) -> Result<()> {
    writeln!(text, "{}: {}\n", case.name, plain(&case.purpose))?;
    writeln!(
        text,
        "Expected: {} (exit {})",
        case.verdict.name(),
        case.verdict.exit_code()
    )?;
    for finding in &case.findings {
        writeln!(text, "  {}", plain(&finding.to_string()))?;
        if let Ok(rule) = corpus.rules.find(&finding.rule) {
            writeln!(text, "    {}.", rule.info().summary)?;
        }
        if let Some(line) = line_of(&case.input.files, finding) {
            writeln!(
                text,
                "    │ {}",
                plain(&clip(&abridged(line.trim()), LINE_CHARACTERS))
            )?;
        }
    }
    let broken = requirements::broken_by(corpus, case);
    for requirement in broken.iter().filter_map(|id| Requirement::find(id)) {
        writeln!(text, "Concerns: {requirement}")?;
    }
    Ok(())
}

fn line_of(files: &Files, finding: &Expectation) -> Option<String> {
    let (file, number) = finding.place.as_deref()?.rsplit_once(':')?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    contents(files.entries.get(file))
        .lines()
        .nth(index)
        .map(str::to_owned)
}

fn write_setting(text: &mut String, case: &Case) -> Result<()> {
    let input = &case.input;
    let names: Vec<&str> = input.files.entries.keys().map(String::as_str).collect();
    writeln!(text, "\nPlan:     {}", plain(&input.files.plan_path))?;
    if !input.options.is_empty() {
        writeln!(text, "Options:  {}", plain(&input.options.join(" ")))?;
    }
    writeln!(text, "Files:    {}", plain(&names.join(", ")))?;
    writeln!(
        text,
        "To read one, run `plancheck corpus show {} FILE`.",
        case.name
    )?;
    Ok(())
}

fn write_differences(text: &mut String, case: &Case) -> Result<()> {
    let input = &case.input;
    let compliant = case
        .ancestors()
        .find(|other| other.verdict == Verdict::Conformant);
    if let Some(other) = compliant.or(case.parent.as_deref()) {
        let title = match input.before {
            Some(_) => format!("At its base commit, it differs from {} in this", other.name),
            None => format!("It differs from {} in this", other.name),
        };
        let first = input.before.as_ref().unwrap_or(&input.files);
        write_diff(text, &title, &other.input.files, first)?;
    }
    let mut committed = &Files::new("");
    for (number, commit) in (1..).zip(&input.commits) {
        let aside = if commit.detached {
            ", outside the history of HEAD,"
        } else {
            ""
        };
        write_diff(
            text,
            &format!("Commit {number}{aside} makes this change"),
            committed,
            &commit.files,
        )?;
        committed = &commit.files;
    }
    if let Some(before) = &input.before {
        write_diff(
            text,
            "Since its base commit, it has changed in this",
            before,
            &input.files,
        )?;
    }
    Ok(())
}

fn write_diff(text: &mut String, title: &str, old: &Files, new: &Files) -> Result<()> {
    if old.entries == new.entries {
        return Ok(());
    }
    writeln!(text, "\n{title}:")?;
    let names: BTreeSet<&String> = old.entries.keys().chain(new.entries.keys()).collect();
    for name in names {
        let (before, after) = (old.entries.get(name), new.entries.get(name));
        let (old_text, new_text) = (contents(before), contents(after));
        let is_same_text = old_text.lines().eq(new_text.lines());
        let remark = match (before, after) {
            _ if before == after => continue,
            (None, _) => " (new)",
            (_, None) => " (removed)",
            _ if is_same_text => " (only its encoding or line ends)",
            _ => "",
        };
        writeln!(text, "\n--- {}{remark}", plain(name))?;
        if after.is_some() && !is_same_text {
            for line in diff::hunks(&old_text, &new_text, CONTEXT_LINES) {
                let line = line.trim_end_matches('\r');
                writeln!(text, "{}", plain(&clip(&abridged(line), LINE_CHARACTERS)))?;
            }
        }
    }
    Ok(())
}

/// Digests and the addresses of schemas would fill the line of an event.
fn abridged(line: &str) -> String {
    let shorten = |part: &str| match part.len() == DIGEST_DIGITS && hex::decode(part).is_ok() {
        true => format!("{}…", &part[..DIGITS_SHOWN]),
        false => part.replace("https://deepworkplan.com/schema/", "…/"),
    };
    line.split('"').map(shorten).collect::<Vec<_>>().join("\"")
}

fn contents(entry: Option<&Entry>) -> String {
    match entry {
        Some(Entry::File(bytes)) => decode(bytes).text.into_owned(),
        Some(Entry::Link(target)) => format!("(a link to {target})\n"),
        Some(Entry::Folder) => "(an empty folder)\n".to_owned(),
        None => String::new(),
    }
}
