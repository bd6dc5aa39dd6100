//! `new-rule`: a rule that works, with a case that trips it and a near miss.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{CASE_FILE, is_plain_name};
use crate::session::config::{self, Config};
use crate::session::{ConfigChoice, Options, Request, Session};
use crate::source::stored::StoredFile;
use crate::source::{Disk, paths};

const DEFAULT_RULES_FOLDER: &str = "checks";

/// Folders among the rules that hold something else.
const RESERVED_FAMILIES: [&str; 2] = ["phrases", "vocabulary"];

/// Only plancheck's own `rules/` has this file.
const BUILT_IN_MARKER: &str = "data/undecidable.toml";

/// How the folder for the rule was chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Given,
    Configured,
    Default,
    /// It was given, and is the one that a build of plancheck embeds.
    BuiltIn,
}

/// What was written.
pub struct Scaffold {
    pub rules_folder: PathBuf,
    pub choice: Choice,
    pub rule: PathBuf,
    pub violating: PathBuf,
    pub near_miss: PathBuf,
    /// What the names of both cases hold.
    pub filter: String,
}

/// The request's first folder of rules, if it has one, is where the rule goes.
pub fn scaffold(request: &Request, corpus: &Path, id: &str) -> Result<Scaffold> {
    check_id(request, id)?;
    let (rules_folder, choice) = rules_folder(request)?;
    if choice == Choice::BuiltIn && id.matches('/').count() != 1 {
        bail!("a built-in rule's id is a family and a name, such as gate/missing");
    }
    let corpus = request.absolute(corpus);
    let filter = id.replace('/', "-");
    let violating = format!("violating/{filter}");
    let near_miss = format!("compliant/{filter}-near-miss");
    let scaffold = Scaffold {
        rule: rules_folder.join(format!("{id}.toml")),
        violating: corpus.join(&violating).join(CASE_FILE),
        near_miss: corpus.join(&near_miss).join(CASE_FILE),
        rules_folder,
        choice,
        filter,
    };

    // All are looked at before any is written, so that a refusal leaves nothing behind.
    let case_folders = [corpus.join(&violating), corpus.join(&near_miss)];
    for path in case_folders.iter().chain([&scaffold.rule]) {
        if path.symlink_metadata().is_ok() {
            bail!("{} already exists; choose another id", request.shown(path));
        }
    }

    let rules_key = rules_key(&scaffold, &corpus);
    for (path, template) in [
        (&scaffold.rule, include_str!("rule.toml")),
        (&scaffold.violating, include_str!("violating.toml")),
        (&scaffold.near_miss, include_str!("near_miss.toml")),
    ] {
        let text = template
            .replace("$ID", id)
            .replace("$VIOLATING", &violating)
            .replace("$RULES", &rules_key);
        create(path, &text).with_context(|| format!("cannot write {}", request.shown(path)))?;
    }
    Ok(scaffold)
}

fn check_id(request: &Request, id: &str) -> Result<()> {
    if !id.split('/').all(is_plain_name) || id.ends_with(".toml") {
        bail!(
            "a rule's id is a family and a name, such as team/has-rollback, \
             made of letters, digits, hyphens and underscores"
        );
    }
    let family = id.split('/').next().unwrap_or_default();
    if RESERVED_FAMILIES.contains(&family) {
        bail!("the folder `{family}` holds no rules; choose another family");
    }
    // The team's rules are not loaded, since their folder may be yet to come.
    let options = Options {
        config: ConfigChoice::Nothing,
        ..Options::default()
    };
    let built_in = Session::default().rules(&Request::new(request.directory.clone(), options))?;
    if built_in.find(id).is_ok() {
        bail!("there is already a rule `{id}`; choose another id");
    }
    Ok(())
}

fn rules_folder(request: &Request) -> Result<(PathBuf, Choice)> {
    if let Some(folder) = request.options.rules.first() {
        let folder = request.absolute(folder);
        if folder.join(BUILT_IN_MARKER).exists() {
            return Ok((folder, Choice::BuiltIn));
        }
        return Ok((folder, Choice::Given));
    }
    if let Some(file) = config::find(&Disk, &request.directory) {
        let config: Config = StoredFile::read(&Disk, &file, &request.directory)?.parse()?;
        if let (Some(project), Some(folder)) = (file.parent(), config.rules.first()) {
            return Ok((paths::tidy(&project.join(folder)), Choice::Configured));
        }
    }
    let folder = request.directory.join(DEFAULT_RULES_FOLDER);
    Ok((folder, Choice::Default))
}

/// The lines by which a case names its rule's folder, so that it passes with no flag.
fn rules_key(scaffold: &Scaffold, corpus: &Path) -> String {
    if scaffold.choice == Choice::BuiltIn {
        return String::new();
    }
    let folder = toml::Value::from(route(corpus, &scaffold.rules_folder));
    format!("\n# The folder of the rule, from the top of the corpus.\nrules = [{folder}]\n")
}

/// A relative path from one absolute folder to another.
fn route(from: &Path, to: &Path) -> String {
    for (steps_up, ancestor) in from.ancestors().enumerate() {
        if to.starts_with(ancestor) {
            return "../".repeat(steps_up) + &paths::relative(to, ancestor);
        }
    }
    to.to_string_lossy().into_owned()
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)?.write_all(text.as_bytes())
}
