//! Bundles `rules/` into the binary, so that start-up parses no TOML.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Folders of `rules/` that are not rule families.
const SUPPORT: [&str; 4] = ["data", "phrases", "schemas", "vocabulary"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut bundle = String::new();

    writeln!(bundle, "pub const RULES: &[(&str, &str)] = &[")?;
    for family in children(Path::new("rules"))?
        .iter()
        .filter(|dir| dir.is_dir() && !SUPPORT.contains(&stem(dir)))
    {
        for file in toml_files(family)? {
            writeln!(
                bundle,
                "(\"{}/{}\", {:?}),",
                stem(family),
                stem(&file),
                as_json(&file)?
            )?;
        }
    }
    writeln!(bundle, "];")?;

    // One entry a list, with every language's part of it, so that a list costs nothing until it is used.
    let mut lists: BTreeMap<String, Vec<toml::Value>> = BTreeMap::new();
    for language in toml_files(Path::new("rules/phrases"))? {
        for (name, part) in table(&language)? {
            lists.entry(name).or_default().push(part);
        }
    }
    writeln!(bundle, "pub const PHRASES: &[(&str, &str)] = &[")?;
    for (name, parts) in lists {
        writeln!(bundle, "({name:?}, {:?}),", serde_json::to_string(&parts)?)?;
    }
    writeln!(bundle, "];")?;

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
    writeln!(bundle, "pub const VOCABULARY: &[(&str, &[&str])] = &[")?;
    for (name, spellings) in vocabulary {
        writeln!(bundle, "({name:?}, &{spellings:?}),")?;
    }
    writeln!(bundle, "];")?;

    for file in toml_files(Path::new("rules/data"))? {
        writeln!(
            bundle,
            "pub const {}: &str = {:?};",
            stem(&file).to_uppercase(),
            as_json(&file)?
        )?;
    }
    Ok(fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("bundle.rs"),
        bundle,
    )?)
}

fn children(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(dir)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn toml_files(dir: &Path) -> Result<Vec<PathBuf>> {
    Ok(children(dir)?
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "toml"))
        .collect())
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
