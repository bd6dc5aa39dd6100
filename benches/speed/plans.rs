//! Generates the plans that the benchmark checks. All of them are conformant.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const SCHEMAS: &str = "https://deepworkplan.com/schema";
const PROSE: &str = "The loader in `api/loaders.py` issues **one query a row**, which [the profile](../notes.md) shows \
                     to be most of the page's time;\n\
                     batch it by customer, and keep the order in which rows are returned.";

pub fn write(folder: &Path, name: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), text).unwrap();
}

fn task_file(id: usize, title: &str, done: bool) -> String {
    let steps: String = (1..=6)
        .map(|step| format!("{step}. {}\n", PROSE.replace('\n', "\n   ")))
        .collect();
    let boxes: String = (1..=5)
        .map(|item| format!("- [ ] Check {item} holds for shops of any size\n"))
        .collect();
    let log = if done {
        "completed\n- **Summary:** Batched the loader.\n\
         - **Skills disposition:** none\n- **Documentation decision:** no public change"
    } else {
        "pending"
    };
    include_str!("task.md")
        .replace("{id}", &id.to_string())
        .replace("{title}", title)
        .replace("{prose}", PROSE)
        .replace("{steps}", &steps)
        .replace("{boxes}", &boxes)
        .replace("{log}", log)
}

/// What `pytest -v` prints for 42 tests.
fn test_log() -> String {
    let mut log = "=== test session starts ===\ncollected 42 items\n\n".to_owned();
    for number in 1..=42 {
        let percent = number * 100 / 42;
        log += &format!("tests/loaders/test_rows.py::test_{number} PASSED [{percent:3}%]\n");
    }
    log + "\n=== 42 passed in 1.20s ===\n"
}

/// A Full v5 plan with all but two of its tasks done, each with a log that its gate cites.
pub fn full(root: &Path, name: &str, tasks: usize) -> PathBuf {
    let folder = root.join(".dwp/plans").join(name);
    let done = tasks - 2;
    let mut index = String::new();
    let mut progress = "# Progress\n".to_owned();
    let mut entries = Vec::new();
    for id in 1..=tasks {
        let (title, slug) = if id == tasks {
            ("Final Review".to_owned(), "final_review")
        } else {
            (format!("Speed up page {id}"), "speed_up")
        };
        let file = format!("{id}.task_{slug}.md");
        write(&folder, &file, task_file(id, &title, id <= done));
        index += &format!(
            "- [{}] Task {id}: {title}\n      See: [{file}](./{file})\n",
            if id <= done { 'x' } else { ' ' }
        );
        let mut entry = json!({
            "id": id,
            "locator": { "kind": "file", "value": file },
            "title": title,
            "status": "pending",
            "gates": [],
        });
        if id <= done {
            progress += &format!("\n## Task {id}\n\n- {}\n", PROSE.replace('\n', " "));
            let log = format!("analysis_results/gates/task{id}.log");
            write(&folder, &log, test_log());
            entry["status"] = json!("completed");
            entry["gates"] = json!([{
                "command": "pytest tests/loaders -q",
                "passes": true,
                "exit_code": 0,
                "last_run": "2026-09-13T10:20:00Z",
                "evidence": format!("scope=loaders; 42 passed, 0 failed; log={log}"),
            }]);
            entry["started_at"] = json!("2026-09-13T10:00:00Z");
            entry["completed_at"] = json!("2026-09-13T10:30:00Z");
            entry["outcome"] = json!({ "worked": "batching by customer" });
        }
        entries.push(entry);
    }
    let readme = format!(
        "# Plan\n\n**Standard:** DWP spec 5.0.0\n\nPlan Status: {done}/{tasks} completed\n\n## Goal\n\n{PROSE}\n\n\
         ## Context\n\n{PROSE}\n\n{PROSE}\n\n## Task List\n\n{index}"
    );
    let manifest = json!({
        "schema": format!("{SCHEMAS}/plan-manifest/v5.json"),
        "spec_version": "5.0.0",
        "name": name,
        "archetype": "individual",
        "rigor": "standard",
        "created_at": "2026-09-13T09:00:00Z",
        "task_count": tasks,
        "plan_format": "full",
    });
    let state = json!({
        "schema": format!("{SCHEMAS}/plan-state/v5.json"),
        "plan": name,
        "updated_at": "2026-09-13T14:00:00Z",
        "status": "in_progress",
        "completed_count": done,
        "task_count": tasks,
        "format": "full",
        "materialization": "ready",
        "tasks": entries,
    });
    write(&folder, "README.md", readme);
    write(&folder, "PROGRESS.md", progress);
    write(&folder, "PROMPTS.md", format!("# Prompts\n\n{PROSE}\n"));
    write(
        &folder,
        "analysis_results/SKILLS_CANDIDATES.md",
        "# Skills candidates\n\nNone.\n",
    );
    write(&folder, "manifest.json", format!("{manifest:#}\n"));
    write(&folder, "state.json", format!("{state:#}\n"));
    folder
}

/// The corpus's v8 plan, with its gate run again and again until the journal has this many events.
pub fn journal(root: &Path, events: usize) -> PathBuf {
    let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/compliant/v8-running/plan");
    let folder = root.join(".dwp/plans/PLAN_add_export");
    for name in [
        "README.md",
        "manifest.json",
        "contract.json",
        "state.json",
        "gates/T-build/run.txt",
    ] {
        write(&folder, name, fs::read(from.join(name)).unwrap());
    }
    let mut text = fs::read_to_string(from.join("journal.ndjson")).unwrap();
    let mut run: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    for seq in 4..=events {
        run["seq"] = json!(seq);
        text += &format!("{run}\n");
    }
    write(&folder, "journal.ndjson", text);
    folder
}

/// A Claude Code transcript of about this size, in which every tenth call runs the tests behind a pipe.
pub fn transcript(path: &Path, bytes: usize) -> PathBuf {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let listing = format!("{PROSE}\n").repeat(20);
    let mut written = 0;
    for number in 0.. {
        let (command, output) = if number % 10 == 0 {
            (
                "pytest tests/loaders -q 2>&1 | tail -50".to_owned(),
                format!("{listing}42 passed in 1.20s"),
            )
        } else {
            (
                format!("grep -rn 'load_{number}' api | head -40"),
                listing.clone(),
            )
        };
        let id = format!("toolu_{number}");
        let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        for (kind, block, details) in [
            ("assistant", call, Value::Null),
            ("user", result, json!({ "stdout": output })),
        ] {
            let line = json!({
                "type": kind,
                "cwd": "/app",
                "timestamp": "2026-09-13T10:19:00Z",
                "message": { "content": [block] },
                "toolUseResult": details,
            });
            let line = format!("{line}\n");
            file.write_all(line.as_bytes()).unwrap();
            written += line.len();
        }
        if written >= bytes {
            break;
        }
    }
    path.to_owned()
}
