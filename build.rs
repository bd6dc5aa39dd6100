//! Bundles `rules/` into the binary, so that start-up parses no TOML, and `corpus/` beside it.

#[path = "src/syntax/key.rs"]
mod key;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Folders of `rules/` that are not rule families.
const SUPPORT: [&str; 5] = ["data", "phrases", "runners", "schemas", "vocabulary"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=rules");
    if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        // The limits on nesting assume a stack of 8 MiB, and Windows would give 1 MiB.
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if env::var("TARGET")?.ends_with("linux-gnu") && !is_static {
        // At a fixed address, the program need not patch some 45,000 pointers each time that it starts.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut bundle = String::new();
    write_rules(&mut bundle)?;
    write_phrases(&mut bundle)?;
    write_runners(&mut bundle)?;
    write_vocabulary(&mut bundle)?;
    write_data(&mut bundle)?;
    write_digests(&mut bundle)?;
    write_corpus(&mut bundle, &out)?;
    fs::write(out.join("bundle.rs"), bundle)?;
    Ok(())
}

/// The keys that a run needs only once the rule has found something.
const WORDING: [&str; 8] = [
    "explanation",
    "decides",
    "example",
    "message",
    "help",
    "label",
    "see-label",
    "fix",
];

/// What a rule applies to stands apart, so that a run reads no rule of another format.
fn write_rules(bundle: &mut String) -> Result<()> {
    writeln!(bundle, "pub const RULES: &[Rule] = &[")?;
    for family in children(Path::new("rules"))? {
        if !family.is_dir() || SUPPORT.contains(&stem(&family)) {
            continue;
        }
        for file in toml_files(&family)? {
            let id = format!("{}/{}", stem(&family), stem(&file));
            let rule = table(&file)?;
            let applies = match rule.get("applies") {
                Some(toml::Value::Array(names)) => names.iter().collect(),
                name => Vec::from_iter(name),
            };
            let applies: Vec<&str> = applies.iter().filter_map(|name| name.as_str()).collect();
            let explanation = rule.get("explanation").and_then(toml::Value::as_str);
            let explanation = explanation.unwrap_or_default();
            let whole = serde_json::to_string(&rule)?;
            let conditions = serde_json::to_string(&without_wording(rule.clone()))?;
            writeln!(
                bundle,
                "Rule {{ id: {id:?}, applies: &{applies:?}, explanation: {explanation:?},"
            )?;
            writeln!(bundle, "conditions: {conditions:?}, whole: {whole:?} }},")?;
        }
    }
    writeln!(bundle, "];")?;
    Ok(())
}

fn without_wording(mut table: toml::Table) -> toml::Table {
    table.retain(|key, _| !WORDING.contains(&key));
    for key in ["check", "first-of"] {
        let inner = table.get_mut(key).and_then(toml::Value::as_array_mut);
        for inner in inner
            .into_iter()
            .flatten()
            .filter_map(toml::Value::as_table_mut)
        {
            *inner = without_wording(std::mem::take(inner));
        }
    }
    table
}

/// One entry a list, with every language's part of it, so that a list costs nothing until it is used.
fn write_phrases(bundle: &mut String) -> Result<()> {
    let mut lists: BTreeMap<String, Vec<toml::Value>> = BTreeMap::new();
    for file in toml_files(Path::new("rules/phrases"))? {
        for (name, part) in table(&file)? {
            lists.entry(name).or_default().push(part);
        }
    }
    writeln!(bundle, "pub const PHRASES: &[(&str, &str, &str)] = &[")?;
    for (name, parts) in lists {
        let whole = serde_json::to_string(&parts)?;
        let for_ascii = serde_json::to_string(&[for_ascii(&parts)])?;
        writeln!(bundle, "({name:?}, {whole:?}, {for_ascii:?}),")?;
    }
    writeln!(bundle, "];")?;
    Ok(())
}

/// One part with all that can match a text whose letters are all ASCII, under the same keys.
fn for_ascii(parts: &[toml::Value]) -> BTreeMap<&str, Vec<&str>> {
    let mut merged: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (key, value) in parts.iter().filter_map(toml::Value::as_table).flatten() {
        for phrase in value.as_array().into_iter().flatten() {
            if let Some(phrase) = phrase.as_str()
                && can_match_ascii(phrase)
            {
                merged.entry(key).or_default().push(phrase);
            }
        }
    }
    merged
}

fn can_match_ascii(phrase: &str) -> bool {
    phrase
        .split_whitespace()
        .all(|word| word.ends_with('?') || word.split('|').any(key::has_only_ascii_letters))
}

/// Without their samples, which only the tests read.
fn write_runners(bundle: &mut String) -> Result<()> {
    writeln!(bundle, "pub const RUNNERS: &[(&str, &str)] = &[")?;
    for file in toml_files(Path::new("rules/runners"))? {
        let mut runner = table(&file)?;
        runner.remove("sample");
        writeln!(
            bundle,
            "({:?}, {:?}),",
            stem(&file),
            serde_json::to_string(&runner)?
        )?;
    }
    writeln!(bundle, "];")?;
    Ok(())
}

/// For each entry, its spellings in lower case and their keys, one to a line.
fn write_vocabulary(bundle: &mut String) -> Result<()> {
    let mut vocabulary: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for language in toml_files(Path::new("rules/vocabulary"))? {
        let tables: BTreeMap<String, BTreeMap<String, Vec<String>>> =
            table(&language)?.try_into()?;
        for (table, entries) in tables {
            for (key, spellings) in entries {
                vocabulary
                    .entry(format!("{table}.{key}"))
                    .or_default()
                    .extend(spellings);
            }
        }
    }
    writeln!(bundle, "pub const VOCABULARY: &[(&str, &str, &str)] = &[")?;
    for (name, spellings) in vocabulary {
        let lowercase = distinct_lines(&spellings, |spelling| spelling.trim().to_lowercase());
        let keys = distinct_lines(&spellings, key::key);
        writeln!(bundle, "({name:?}, {lowercase:?}, {keys:?}),")?;
    }
    writeln!(bundle, "];")?;
    Ok(())
}

fn distinct_lines(spellings: &[String], form: fn(&str) -> String) -> String {
    let mut lines = Vec::new();
    for spelling in spellings {
        let line = form(spelling);
        if !line.is_empty() && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.join("\n")
}

fn write_data(bundle: &mut String) -> Result<()> {
    for file in toml_files(Path::new("rules/data"))? {
        let name = stem(&file).to_uppercase();
        writeln!(bundle, "pub const {name}: &str = {:?};", as_json(&file)?)?;
    }
    Ok(())
}

/// With them, a run that is given `rules/` itself knows which files have been edited since.
fn write_digests(bundle: &mut String) -> Result<()> {
    let mut digests = Vec::new();
    for (name, path) in files_under(Path::new("rules"))? {
        if let Some(id) = name.strip_suffix(".toml") {
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            digests.push(hasher.hash_one((id, fs::read_to_string(path)?)));
        }
    }
    writeln!(bundle, "pub static FILE_DIGESTS: &[u64] = &{digests:?};")?;
    Ok(())
}

/// The files lie end to end, and an index gives each one's length and path. A table of slices
/// would have to be relocated every time that the program starts.
fn write_corpus(bundle: &mut String, out: &Path) -> Result<()> {
    let mut index = String::new();
    let mut bytes = Vec::new();
    // A debug build reads the folder when it runs, so that editing a case compiles nothing.
    let folder = (env::var("PROFILE")? == "debug")
        .then(|| env::current_dir().map(|root| root.join("corpus")))
        .transpose()?;
    if folder.is_none() {
        println!("cargo::rerun-if-changed=corpus");
        for (name, path) in files_under(Path::new("corpus"))? {
            let contents = fs::read(path)?;
            writeln!(index, "{} {name}", contents.len())?;
            bytes.extend(contents);
        }
    }
    writeln!(
        bundle,
        "pub const CORPUS_FOLDER: Option<&str> = {folder:?};"
    )?;
    fs::write(out.join("corpus.bin"), bytes)?;
    let include = r#"include_bytes!(concat!(env!("OUT_DIR"), "/corpus.bin"))"#;
    writeln!(bundle, "pub static CORPUS_INDEX: &str = {index:?};")?;
    writeln!(bundle, "pub static CORPUS_BYTES: &[u8] = {include};")?;
    Ok(())
}

/// Every file under a folder, with its path from there.
fn files_under(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for path in children(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            for (inner_name, inner_path) in files_under(&path)? {
                files.push((format!("{name}/{inner_name}"), inner_path));
            }
        } else {
            files.push((name.into_owned(), path));
        }
    }
    Ok(files)
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}

fn toml_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = children(folder)?;
    paths.retain(|path| path.extension() == Some("toml".as_ref()));
    Ok(paths)
}

fn stem(path: &Path) -> &str {
    path.file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or_default()
}

fn table(path: &Path) -> Result<toml::Table> {
    toml::from_str(&fs::read_to_string(path)?)
        .map_err(|error| format!("{}: {error}", path.display()).into())
}

fn as_json(path: &Path) -> Result<String> {
    Ok(serde_json::to_string(&table(path)?)?)
}
