//! `rules`, and what it shares with `explain`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::{DEFAULT_CORPUS, flags, print, reference};
use crate::corpus::examples;
use crate::engine::rules::{Rule, RuleSet, covers};
use crate::output::safe;
use crate::session::Session;
use crate::text::squeeze;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this rule or family
    #[arg(value_name = "ID")]
    selector: Option<String>,
    /// How to print the list. `markdown` prints the full rule reference
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
    #[command(flatten)]
    folders: Folders,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ListFormat {
    #[default]
    Human,
    Json,
    Markdown,
}

// Where a team keeps its rules and their cases. clap would show a doc comment as a command's description.
#[derive(clap::Args)]
pub struct Folders {
    /// Add the rules in this folder. Repeatable
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
    /// Take the examples of added rules from this corpus
    #[arg(long, value_name = "DIR", default_value = DEFAULT_CORPUS)]
    pub corpus: PathBuf,
}

impl Folders {
    pub fn rule_set(&self) -> Result<Arc<RuleSet>> {
        Session::default().rules(&flags::request_with_rules(self.rules.clone())?)
    }
}

/// The rules that an id or a family names, or all of them.
pub fn selected<'a>(set: &'a RuleSet, selector: Option<&str>) -> Result<Vec<&'a Rule>> {
    let mut rules: Vec<&Rule> = set.rules.iter().map(AsRef::as_ref).collect();
    if let Some(selector) = selector {
        set.check_selector(selector)?;
        rules.retain(|rule| covers(selector, &rule.id));
    }
    Ok(rules)
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let set = arguments.folders.rule_set()?;
    let rules = selected(&set, arguments.selector.as_deref())?;
    match arguments.format {
        ListFormat::Human => print(|out| write_table(&rules, out))?,
        ListFormat::Json => print(|out| write_json(&rules, out))?,
        ListFormat::Markdown => {
            let examples = examples::of_rules(&rules, &arguments.folders.corpus)?;
            print(|out| reference::write(&rules, &examples, out))?;
        }
    }
    Ok(0)
}

fn write_table(rules: &[&Rule], out: &mut dyn Write) -> io::Result<()> {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in rules {
        let level = rule.level().name();
        let row = format!("{:width$}  {level:9}  {}", rule.id, rule.info().summary);
        writeln!(out, "{}", safe::plain(&row))?;
    }
    Ok(())
}

fn write_json(rules: &[&Rule], out: &mut dyn Write) -> io::Result<()> {
    let mut entries = Vec::new();
    for rule in rules {
        entries.push(json!({
            "id": rule.id,
            "level": rule.level().name(),
            "summary": rule.info().summary,
            "explanation": squeeze(&rule.info().explanation),
            "applies": rule.applies,
            "spec": rule.info().spec,
            "decides": rule.file().decides,
            "built_in": rule.built_in,
        }));
    }
    safe::json(&json!({ "version": 1, "rules": entries }), out)
}
