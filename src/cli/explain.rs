//! `explain`.

use std::fmt::Write;

use anyhow::Result;

use super::rules::{Folders, selected};
use super::{phrases, print_lines};
use crate::corpus::examples::{self, Example};
use crate::engine::requirements::Requirement;
use crate::engine::rules::{Rule, RuleSet, covers};
use crate::text::squeeze;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, such as gate/missing; a family; a requirement; or a phrase list, such as phrases/run-not-run
    id: String,
    #[command(flatten)]
    folders: Folders,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let set = arguments.folders.rule_set()?;
    if covers(phrases::FAMILY, &arguments.id) {
        print_lines(&phrases::page(&set, &arguments.id)?)?;
        return Ok(0);
    }
    if let Some(requirement) = Requirement::find(&arguments.id)
        && set.check_selector(&arguments.id).is_err()
    {
        print_lines(&requirement_page(requirement, &set)?)?;
        return Ok(0);
    }
    let rules = selected(&set, Some(&arguments.id))?;
    let examples = examples::of_rules(&rules, &arguments.folders.corpus)?;
    let mut pages = Vec::new();
    for rule in rules {
        let mut page = String::new();
        write_description(&mut page, rule)?;
        if let Some(example) = examples.get(&rule.id) {
            write_example(&mut page, example)?;
        }
        write_remedies(&mut page, rule)?;
        write_phrase_lists(&mut page, &phrases::used_by(rule, &set))?;
        pages.push(page);
    }
    print_lines(&pages.join("\n"))?;
    Ok(0)
}

fn requirement_page(requirement: &Requirement, set: &RuleSet) -> Result<String> {
    let mut page = format!("{requirement}\n\n");
    for rule in requirement.rules(set) {
        writeln!(page, "Decided by {}: {}", rule.id, rule.info().summary)?;
    }
    if let Some(reason) = &requirement.needs_a_person {
        writeln!(page, "It needs a person. {reason}")?;
    }
    if requirement.untested {
        writeln!(page, "No built-in rule tests it.")?;
    }
    Ok(page)
}

fn write_description(page: &mut String, rule: &Rule) -> Result<()> {
    let info = rule.info();
    writeln!(page, "{}: {}\n", rule.id, info.summary)?;
    writeln!(page, "Level:    {}", rule.levels().join(", "))?;
    writeln!(page, "Applies:  {}", rule.applies.join(", "))?;
    if !info.spec.is_empty() {
        writeln!(page, "Standard: {}", info.spec.join("; "))?;
    }
    for requirement in Requirement::decided_by(rule) {
        writeln!(page, "Decides:  {requirement}")?;
    }
    if !info.explanation.is_empty() {
        writeln!(page, "\n{}", info.explanation.trim())?;
    }
    Ok(())
}

fn write_example(page: &mut String, example: &Example) -> Result<()> {
    write_list(page, &format!("Bad: {}", example.caption), &example.bad)?;
    if !example.good.is_empty() {
        write_list(page, &format!("{}:", example.good_title), &example.good)?;
    }
    Ok(())
}

fn write_list(page: &mut String, title: &str, lines: &[String]) -> Result<()> {
    writeln!(page, "\n{title}")?;
    for line in lines {
        writeln!(page, "  {line}")?;
    }
    Ok(())
}

fn write_remedies(page: &mut String, rule: &Rule) -> Result<()> {
    writeln!(page, "\nWhat to do:")?;
    let mut written = Vec::new();
    for help in rule.file().helps() {
        let remedy = without_expressions(help);
        if !written.contains(&remedy) {
            writeln!(page, "- {remedy}")?;
            written.push(remedy);
        }
    }
    Ok(())
}

fn write_phrase_lists(page: &mut String, lists: &[&str]) -> Result<()> {
    if !lists.is_empty() {
        writeln!(page, "\nTo see the phrases that it looks for:")?;
    }
    for list in lists {
        writeln!(page, "  plancheck explain {}/{list}", phrases::FAMILY)?;
    }
    Ok(())
}

/// A remedy with `…` where a finding would have the plan's own values.
fn without_expressions(template: &str) -> String {
    let mut text = String::new();
    let mut characters = template.chars().peekable();
    while let Some(character) = characters.next() {
        let is_brace = matches!(character, '{' | '}');
        if is_brace && characters.next_if_eq(&character).is_some() {
            text.push(character);
        } else if character == '{' {
            text.push('…');
            characters.find(|next| *next == '}');
        } else {
            text.push(character);
        }
    }
    squeeze(&text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remedy_keeps_its_braces_and_loses_its_expressions() {
        assert_eq!(without_expressions("Add {{#task-{id}}}."), "Add {#task-…}.");
    }
}
