//! Holds the source to the map in `ARCHITECTURE.md`.

use std::collections::HashMap;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each module may use only those after it.
const LAYERS: [&str; 14] = [
    "cli", "corpus", "session", "output", "engine", "evidence", "formats", "syntax", "finding",
    "facts", "source", "text", "limits", "bundle",
];

/// Pairs that the order would allow, and the design does not.
const KEPT_APART: [(&str, &str); 5] = [
    ("engine", "formats"),
    ("engine", "evidence"),
    ("output", "engine"),
    ("output", "evidence"),
    ("output", "formats"),
];

/// The modules that take part in a check, and so may reach files only through a `Tree`.
const WITHOUT_DISK: [&str; 8] = [
    "session", "output", "engine", "evidence", "formats", "syntax", "finding", "facts",
];

struct SourceFile {
    name: String,
    /// Without comments and unit tests.
    code: String,
}

fn files_of(layer: &str) -> Vec<SourceFile> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in WalkDir::new(&source) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&source).unwrap();
        let is_code = path.extension().is_some_and(|extension| extension == "rs");
        let is_test = relative
            .with_extension("")
            .iter()
            .any(|part| part == "tests");
        if !is_code || is_test || !relative.with_extension("").starts_with(layer) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<&str> = before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        files.push(SourceFile {
            name: relative.display().to_string(),
            code: lines.join("\n"),
        });
    }
    files
}

/// The top-level modules that code names, in `crate::one` and in `crate::{one, other}`.
fn modules_used(code: &str) -> Vec<&str> {
    let path = Regex::new(r"crate::(\w+|\{[^;]*\};)").unwrap();
    let mut used = Vec::new();
    for found in path.captures_iter(code) {
        let names = found.get(1).unwrap().as_str();
        let words = names.split(|character: char| !character.is_alphanumeric());
        used.extend(words.filter(|word| LAYERS.contains(word)));
    }
    used
}

/// Where a pattern occurs in these layers.
fn occurrences(layers: &[&str], pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut places = Vec::new();
    for file in layers.iter().flat_map(|layer| files_of(layer)) {
        for found in pattern.find_iter(&file.code) {
            places.push(format!("{}: {}", file.name, found.as_str()));
        }
    }
    places
}

#[test]
fn a_module_uses_only_those_below_it() {
    let mut faults = Vec::new();
    for (position, layer) in LAYERS.into_iter().enumerate() {
        for file in files_of(layer) {
            for used in modules_used(&file.code) {
                if LAYERS[..position].contains(&used) || KEPT_APART.contains(&(layer, used)) {
                    faults.push(format!("{} uses {used}", file.name));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The files beside it that a file imports from.
fn siblings_used(file: &SourceFile) -> Vec<String> {
    let import = Regex::new(r"use super::(\w+|\{[^;]*\};)").unwrap();
    let mut used = Vec::new();
    for found in import.captures_iter(&file.code) {
        for name in
            found[1].split(|character: char| !character.is_alphanumeric() && character != '_')
        {
            let sibling = Path::new(&file.name).with_file_name(format!("{name}.rs"));
            used.push(sibling.display().to_string());
        }
    }
    used
}

#[test]
fn the_files_of_a_folder_do_not_import_in_a_circle() {
    let files = LAYERS.into_iter().flat_map(files_of);
    let mut imports: HashMap<String, Vec<String>> = files
        .filter(|file| !file.name.ends_with("mod.rs"))
        .map(|file| (file.name.clone(), siblings_used(&file)))
        .collect();
    // A file that imports none of those that are left lies on no circle.
    while let Some((leaf, _)) = imports
        .iter()
        .find(|(_, used)| !used.iter().any(|name| imports.contains_key(name)))
    {
        imports.remove(&leaf.clone());
    }
    assert!(imports.is_empty(), "{:#?}", imports.keys());
}

#[test]
fn every_module_has_its_place() {
    let modules = Regex::new(r"(?m)^mod (\w+)").unwrap();
    for found in modules.captures_iter(include_str!("../src/lib.rs")) {
        assert!(LAYERS.contains(&&found[1]), "{} is no layer", &found[1]);
    }
}

#[test]
fn both_forms_of_import_are_seen() {
    let code = "use crate::cli::run;\nuse crate::{limits, text::clip};";
    assert_eq!(modules_used(code), ["cli", "limits", "text"]);
}

#[test]
fn a_check_reaches_files_only_through_a_tree() {
    let disk = r"\bfs::|WalkDir|std::env::|\.(exists|is_dir|is_file|is_symlink|metadata|symlink_metadata|canonicalize|read_dir|read_link)\(\)";
    let places = occurrences(&WITHOUT_DISK, disk);
    assert!(places.is_empty(), "{places:#?}");
}

#[test]
fn only_the_command_line_knows_clap() {
    let places = occurrences(&LAYERS[1..], r"\bclap\b");
    assert!(places.is_empty(), "{places:#?}");
}

#[test]
fn no_module_above_the_formats_names_one_apart_from_the_corpus_tools() {
    let above = ["cli", "session", "output", "engine", "evidence"];
    let places = occurrences(&above, r"\b(dwp|pwf)::");
    assert!(places.is_empty(), "{places:#?}");
}

#[test]
fn bytes_become_text_in_one_place() {
    let places = occurrences(&LAYERS[..10], r"from_utf8_lossy\(|encoding_rs");
    assert!(places.is_empty(), "{places:#?}");
}
