//! `rules` and `explain`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{flags, print, reference};
use crate::engine::rules::{Rule, covers};
use crate::output::safe;
use crate::session::{Options, Session};
use crate::text::squeeze;

#[derive(clap::Args)]
pub struct ListArguments {
    /// Only this rule or family
    #[arg(value_name = "ID")]
    selector: Option<String>,
    /// `markdown` is the rule reference
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
    /// Add the rules in this folder. Repeatable
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ListFormat {
    #[default]
    Human,
    Json,
    Markdown,
}

#[derive(clap::Args)]
pub struct ExplainArguments {
    /// A rule, such as gate/missing, or a family
    id: String,
    /// Add the rules in this folder. Repeatable
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
}

fn with_rules(
    selector: Option<&str>,
    folders: Vec<PathBuf>,
    write: impl FnOnce(&[&Rule], &mut dyn Write) -> io::Result<()>,
) -> Result<u8> {
    let set = Session::default().rules(&flags::request(Options {
        rules: folders,
        ..Options::default()
    })?)?;
    selector
        .map(|selector| set.check_selector(selector))
        .transpose()?;
    let rules: Vec<&Rule> = set
        .rules
        .iter()
        .map(AsRef::as_ref)
        .filter(|rule: &&Rule| selector.is_none_or(|it| covers(it, &rule.id)))
        .collect();
    print(|out| write(&rules, out)).map(|()| 0)
}

pub fn list(
    ListArguments {
        selector,
        format,
        rules,
    }: ListArguments,
) -> Result<u8> {
    with_rules(selector.as_deref(), rules, |rules, out| match format {
        ListFormat::Human => {
            let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
            rules.iter().try_for_each(|rule| {
                writeln!(
                    out,
                    "{}",
                    safe::plain(&format!(
                        "{:width$}  {:9}  {}",
                        rule.id,
                        rule.level().name(),
                        rule.file.summary
                    ))
                )
            })
        }
        ListFormat::Json => {
            let entry = |rule: &&Rule| {
                json!({
                    "id": rule.id,
                    "level": rule.level().name(),
                    "summary": rule.file.summary,
                    "explanation": squeeze(&rule.file.explanation),
                    "applies": *rule.file.applies,
                    "spec": *rule.file.spec,
                    "built_in": rule.built_in,
                })
            };
            safe::json(
                &json!({ "version": 1, "rules": rules.iter().map(entry).collect::<Vec<_>>() }),
                out,
            )
        }
        ListFormat::Markdown => reference::rules(rules, out),
    })
}

pub fn explain(ExplainArguments { id, rules }: ExplainArguments) -> Result<u8> {
    with_rules(Some(&id), rules, |rules, out| {
        let pages: Vec<String> = rules.iter().map(|rule| page(rule)).collect();
        pages
            .join("\n")
            .lines()
            .try_for_each(|line| writeln!(out, "{}", safe::plain(line)))
    })
}

fn page(rule: &Rule) -> String {
    let file = &rule.file;
    let mut page = format!(
        "{}: {}\n\nLevel:    {}\nApplies:  {}\n",
        rule.id,
        file.summary,
        rule.levels().join(", "),
        file.applies.join(", ")
    );
    page.extend((!file.spec.is_empty()).then(|| format!("Standard: {}\n", file.spec.join("; "))));
    page.extend((!file.explanation.is_empty()).then(|| format!("\n{}\n", file.explanation.trim())));
    let mut remedies: Vec<String> = Vec::new();
    for help in file.helps().into_iter().map(without_expressions) {
        remedies.extend((!remedies.contains(&help)).then_some(help));
    }
    page += "\nWhat to do:\n";
    page.extend(remedies.iter().map(|remedy| format!("- {remedy}\n")));
    page
}

/// A remedy with `…` where a finding would have the plan's own values.
fn without_expressions(template: &str) -> String {
    let template = template.replace("{{", "\u{1}").replace("}}", "\u{2}");
    let words = template.split('{').map(|part| {
        part.split_once('}')
            .map_or_else(|| part.to_owned(), |(_, after)| format!("…{after}"))
    });
    squeeze(
        &words
            .collect::<String>()
            .replace('\u{1}', "{")
            .replace('\u{2}', "}"),
    )
}
