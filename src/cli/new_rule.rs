//! `new-rule`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{DEFAULT_CORPUS, flags, print_lines};
use crate::corpus::scaffold::{Choice, Scaffold, scaffold};
use crate::session::Request;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule's family and name, such as team/has-rollback
    id: String,
    /// The folder of rules to put it in [default: the first rules folder in the configuration, or `checks`]
    #[arg(long, value_name = "DIR")]
    rules: Option<PathBuf>,
    /// The corpus to put its cases in
    #[arg(long, value_name = "DIR", default_value = DEFAULT_CORPUS)]
    corpus: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let request = flags::request_with_rules(Vec::from_iter(arguments.rules))?;
    let scaffold = scaffold(&request, &arguments.corpus, &arguments.id)?;

    let mut text = String::new();
    for (what, path) in [
        ("the rule", &scaffold.rule),
        ("a case that trips it", &scaffold.violating),
        ("a near miss", &scaffold.near_miss),
    ] {
        writeln!(text, "Wrote {what}: {}", request.shown(path))?;
    }
    write_next_steps(&mut text, &request, &scaffold, &arguments.corpus)?;
    print_lines(&text)?;
    Ok(0)
}

fn write_next_steps(
    text: &mut String,
    request: &Request,
    scaffold: &Scaffold,
    corpus: &Path,
) -> Result<()> {
    let folder = request.shown(&scaffold.rules_folder);
    if scaffold.choice == Choice::Default {
        writeln!(
            text,
            "Neither --rules nor the configuration names a folder of rules, so it went in {folder}/."
        )?;
    }
    let mut run = match scaffold.choice {
        Choice::BuiltIn => "cargo run -- corpus run".to_owned(),
        _ => "plancheck corpus run".to_owned(),
    };
    if corpus != Path::new(DEFAULT_CORPUS) {
        write!(run, " --corpus {}", quoted(&corpus.to_string_lossy()))?;
    }
    let run_all = match scaffold.choice {
        Choice::BuiltIn => run.clone(),
        _ => format!("{run} --rules {}", quoted(&folder)),
    };
    let filter = &scaffold.filter;
    writeln!(text, "\nNext:")?;
    writeln!(text, "1. See both cases pass: {run} {filter}")?;
    writeln!(
        text,
        "2. Put your fault in the first case, and see it fail."
    )?;
    writeln!(text, "3. Write the rule and the near miss until both pass.")?;
    writeln!(text, "4. Look for false alarms in every case: {run_all}")?;
    if matches!(scaffold.choice, Choice::Default | Choice::Given) {
        let folder = toml::Value::from(folder);
        writeln!(
            text,
            "5. Use it in every check: put `rules = [{folder}]` in plancheck.toml."
        )?;
    }
    Ok(())
}

/// A word as it must be typed in a shell.
fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "._-/".contains(character);
    if word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
