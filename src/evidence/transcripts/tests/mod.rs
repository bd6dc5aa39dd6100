mod claude_code;
mod codex;
mod other_hosts;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::source::Disk;
use crate::syntax::runs::RunReader;
use claude_code::{call, result};
use codex::{item, output};

const TIME: &str = "2026-09-13T10:00:00Z";
const RED: &str = "1 failed, 6 passed in 0.3s";
const GREEN: &str = "7 passed in 0.3s";

/// Writes the files, and names the first few. A line that is a string is written as it is.
fn load_files(files: &[(&str, Vec<Value>)], named: usize) -> Transcripts {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for (name, lines) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let text: String = lines
            .iter()
            .map(|line| {
                format!(
                    "{}\n",
                    line.as_str().map_or(line.to_string(), str::to_owned)
                )
            })
            .collect();
        fs::write(&path, text).unwrap();
        paths.push(path);
    }
    let reader = RunReader::new(Default::default(), Vec::new());
    load(
        &Disk,
        &reader,
        &paths[..named],
        &Repository::at(&Disk, Path::new("/project")),
        &mut Default::default(),
    )
}

/// Each run's outcome, by its first step.
fn outcomes_of(transcripts: &Transcripts) -> Vec<&'static str> {
    let runs = transcripts.runs.iter();
    runs.map(|run| {
        run.result
            .steps
            .first()
            .map_or("unknown", |step| step.outcome)
    })
    .collect()
}

fn outcomes(lines: Vec<Value>) -> Vec<&'static str> {
    outcomes_of(&load_files(&[("one.jsonl", lines)], 1))
}

#[test]
fn only_edits_that_were_made_count() {
    let patch = |id: &str, path: &str| {
        let input = format!("*** Begin Patch\n*** Update File: {path}\n*** End Patch");
        item(
            TIME,
            json!({ "type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": input }),
        )
    };
    let codex = vec![
        patch("a", "/app/a.go"),
        output("a", "Success. Updated the files"),
        patch("b", "/app/b.go"),
        output("b", "failed"),
    ];
    let edit = |id: &str, path: &str| call(id, "Edit", json!({ "file_path": path }));
    let claude = vec![
        edit("c", "/app/c.go"),
        result("c", false, "", json!(null)),
        edit("d", "/app/d.go"),
        result("d", true, "", json!(null)),
    ];
    let all = load_files(&[("one.jsonl", codex), ("two.jsonl", claude)], 2);
    let paths: Vec<&str> = all.edits.iter().map(|edit| edit.path.as_str()).collect();
    assert_eq!(paths, ["/app/a.go", "/app/c.go"]);
}

#[test]
fn a_drive_is_the_same_however_it_is_written() {
    for path in ["C:/work/src", "c:/work/src", "/c/work/src"] {
        assert_eq!(super::under("C:/work", path), Some("src"));
    }
    assert_eq!(super::under("C:/work", "D:/work/src"), None);
}
