//! Inputs for each command and format, most of which grow in two ways at once.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::branch::{commit_all, import_commits, start_branch};
use super::growth::Input;
use super::plans::{self, write};

pub const INPUTS: &[Input] = &[
    Input {
        name: "Plans, and 5 runs for each in a transcript",
        size: 20,
        make: plans_and_runs,
    },
    Input {
        name: "Tasks, and 5 runs for each in a transcript",
        size: 30,
        make: tasks_and_runs,
    },
    Input {
        name: "Projects, and a transcript for each in one folder",
        size: 20,
        make: projects_and_transcripts,
    },
    Input {
        name: "Plans and runs, in `hook --host-transcript`",
        size: 20,
        make: hook,
    },
    Input {
        name: "Tasks, and 3 commits to the plan for each, with `--base`",
        size: 30,
        make: tasks_and_commits,
    },
    Input {
        name: "Plans, and a commit to each, with `--base`",
        size: 30,
        make: plans_and_commits,
    },
    Input {
        name: "Renamed plans, with `--base`",
        size: 30,
        make: renamed_plans,
    },
    Input {
        name: "Plans, and as many logs in `--run-log`",
        size: 20,
        make: run_logs,
    },
    Input {
        name: "Plans with no times, and a commit to each, in `status`",
        size: 50,
        make: undated_plans,
    },
    Input {
        name: "Plans that one commit finishes, with `--base`",
        size: 200,
        make: finished_together,
    },
    Input {
        name: "Findings in a `state.json` of one line, in `lsp`",
        size: 300,
        make: editor,
    },
    Input {
        name: "Plans with a wrong count, in `fix`",
        size: 100,
        make: wrong_counts,
    },
    Input {
        name: "Misspelt phases, in `fix`",
        size: 300,
        make: misspelt_phases,
    },
    Input {
        name: "Phases, and as many test results",
        size: 300,
        make: test_results,
    },
    Input {
        name: "Plans with findings, in the HTML page",
        size: 100,
        make: page,
    },
    Input {
        name: "Tasks, in `facts`",
        size: 100,
        make: facts,
    },
    Input {
        name: "Tasks, in `corpus add --minimize`",
        size: 30,
        make: minimized,
    },
];

/// The size of one test run in a generated transcript, with the other calls that come with it.
const RUN_BYTES: usize = 80_000;
const PLAN: &str = "PLAN_large_one";

fn copies(root: &Path, count: usize) {
    for number in 0..count {
        plans::full(root, &format!("PLAN_copy_{number}"), 8);
    }
}

fn replace(folder: &Path, name: &str, old: &str, new: &str) {
    let text = fs::read_to_string(folder.join(name)).unwrap();
    write(folder, name, text.replace(old, new));
}

fn plans_and_runs(root: &Path, count: usize) -> &'static str {
    copies(root, count);
    plans::transcript(&root.join("runs.jsonl"), 5 * count * RUN_BYTES);
    "--transcript=runs.jsonl"
}

fn tasks_and_runs(root: &Path, count: usize) -> &'static str {
    plans::full(root, PLAN, count);
    plans::transcript(&root.join("runs.jsonl"), 5 * count * RUN_BYTES);
    "--transcript=runs.jsonl"
}

fn projects_and_transcripts(root: &Path, count: usize) -> &'static str {
    let talks = root.join("talks");
    fs::create_dir_all(&talks).unwrap();
    for number in 0..count {
        let project = root.join(format!("project_{number}"));
        plans::full(&project, PLAN, 8);
        let name = format!("{number}.jsonl");
        plans::transcript(&talks.join(&name), 5 * RUN_BYTES);
        replace(&talks, &name, "\"/app\"", &json!(project).to_string());
    }
    "--transcript=talks"
}

fn hook(root: &Path, count: usize) -> &'static str {
    plans_and_runs(root, count);
    let event = json!({ "transcript_path": root.join("runs.jsonl") });
    write(root, "event.json", event.to_string());
    "hook --host-transcript --stale-after=9999d <event.json"
}

fn tasks_and_commits(root: &Path, count: usize) -> &'static str {
    plans::full(root, PLAN, count);
    commit_all(root);
    let file = format!(".dwp/plans/{PLAN}/PROGRESS.md");
    import_commits(root, (0..3 * count).map(|_| file.clone()));
    "--base=main"
}

fn plans_and_commits(root: &Path, count: usize) -> &'static str {
    copies(root, count);
    commit_all(root);
    let file = |number| format!(".dwp/plans/PLAN_copy_{number}/PROGRESS.md");
    import_commits(root, (0..count).map(file));
    "--base=main"
}

fn renamed_plans(root: &Path, count: usize) -> &'static str {
    copies(root, count);
    commit_all(root);
    start_branch(root);
    fs::remove_dir_all(root.join(".dwp")).unwrap();
    for number in 0..count {
        plans::full(root, &format!("PLAN_moved_{number}"), 8);
    }
    commit_all(root);
    "--base=main"
}

fn run_logs(root: &Path, count: usize) -> &'static str {
    copies(root, count);
    commit_all(root);
    for number in 0..count {
        let (log, words) = (format!("--log=logs/{number}.log"), format!("run {number}"));
        let mut run =
            super::timing::command(super::BINARY, &["run", &log, "--", "echo"], words.as_ref());
        assert!(run.current_dir(root).output().unwrap().status.success());
    }
    "--run-log=logs"
}

fn phases(count: usize, phase: fn(usize) -> String) -> String {
    let phases: String = (1..=count).map(phase).collect();
    format!("# Task Plan\n\n## Goal\n\nShip it.\n\n## Phases\n\n{phases}")
}

fn done_phase(number: usize) -> String {
    format!("### Phase {number}: Page {number}\n- [x] Batch it\n- **Status:** complete\n\n")
}

fn undated_plans(root: &Path, count: usize) -> &'static str {
    let file = |number, name| format!(".planning/plan-{number}/{name}");
    for number in 0..count {
        write(root, &file(number, "task_plan.md"), phases(3, done_phase));
        write(root, &file(number, "findings.md"), "# Findings\n");
    }
    commit_all(root);
    import_commits(root, (0..count).map(|number| file(number, "findings.md")));
    "status"
}

fn finished_together(root: &Path, count: usize) -> &'static str {
    let commit_plans = |text: String| {
        for number in 0..count {
            write(
                root,
                &format!(".planning/plan-{number}/task_plan.md"),
                &text,
            );
        }
        commit_all(root);
    };
    let done = phases(1, done_phase);
    commit_plans(done.replace("[x]", "[ ]").replace("complete", "pending"));
    start_branch(root);
    commit_plans(done);
    "--base=main"
}

fn misspelt_phases(root: &Path, count: usize) -> &'static str {
    let phase = |number| format!("## Phase {number}: Page {number}\nStatus: complete\n\n");
    write(root, "task_plan.md", phases(count, phase));
    "fix"
}

fn test_results(root: &Path, count: usize) -> &'static str {
    write(root, "task_plan.md", phases(count, done_phase));
    let row = |number| format!("| `pytest tests/test_{number}.py` | passes | 1 failed | ✓ |\n");
    let rows: String = (0..count).map(row).collect();
    let head = "## Test Results\n\n| Test | Expected | Actual | Status |\n|---|---|---|---|\n";
    write(root, "progress.md", format!("{head}{rows}"));
    ""
}

fn with_failing_gates(root: &Path, name: &str, tasks: usize) -> std::path::PathBuf {
    let plan = plans::full(root, name, tasks);
    replace(&plan, "state.json", "\"passes\": true", "\"passes\": false");
    plan
}

fn editor(root: &Path, count: usize) -> &'static str {
    let plan = with_failing_gates(root, PLAN, count);
    let state = fs::read_to_string(plan.join("state.json")).unwrap();
    let text = state.parse::<Value>().unwrap().to_string();
    let uri = lsp_types::Url::from_file_path(plan.join("state.json")).unwrap();
    let document = json!({ "uri": uri, "languageId": "json", "version": 0, "text": text });
    let hover =
        json!({ "textDocument": { "uri": uri }, "position": { "line": 0, "character": 0 } });
    let messages = [
        json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "initialized", "params": {} }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        json!({ "id": 2, "method": "textDocument/hover", "params": hover }),
        json!({ "id": 3, "method": "shutdown" }),
        json!({ "method": "exit" }),
    ];
    let framed = messages.map(|message| {
        let body = message.to_string();
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    });
    write(root, "messages", framed.concat());
    "lsp <messages"
}

pub fn wrong_counts(root: &Path, count: usize) -> &'static str {
    for number in 0..count {
        let plan = plans::full(root, &format!("PLAN_copy_{number}"), 8);
        replace(&plan, "README.md", "6/8", "5/8");
    }
    "fix"
}

fn page(root: &Path, count: usize) -> &'static str {
    for number in 0..count {
        with_failing_gates(root, &format!("PLAN_copy_{number}"), 8);
    }
    "--format=html"
}

fn facts(root: &Path, count: usize) -> &'static str {
    plans::full(root, PLAN, count);
    "facts"
}

fn minimized(root: &Path, count: usize) -> &'static str {
    fs::create_dir_all(root.join("corpus")).unwrap();
    replace(
        &plans::full(root, PLAN, count),
        "README.md",
        "Plan Status: ",
        "Plan Status: 1",
    );
    "corpus add PLAN_large_one case-$$ --verdict=not_conformant --rule=desync/readme-count --minimize"
}
