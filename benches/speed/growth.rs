//! Plans that are large in one way, each at a given size.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::branch::commit_all;
use super::plans::{self, write};

pub struct Input {
    pub name: &'static str,
    pub size: usize,
    /// Writes the plan into a project, and gives plancheck's arguments there, as words for a shell.
    pub make: fn(&Path, usize) -> &'static str,
}

pub const INPUTS: &[Input] = &[
    Input {
        name: "Revisions of a contract",
        size: 300,
        make: revisions,
    },
    Input {
        name: "Labels in one line of a README",
        size: 5000,
        make: labels,
    },
    Input {
        name: "Starts of a token in one word",
        size: 40_000,
        make: token_starts,
    },
    Input {
        name: "Gates, and as many Validation commands",
        size: 300,
        make: validation,
    },
    Input {
        name: "Failing gates replaced, with `--base`",
        size: 1000,
        make: replaced_gates,
    },
    Input {
        name: "Tasks, and as many invariants",
        size: 200,
        make: invariants,
    },
    Input {
        name: "Waivers that match",
        size: 300,
        make: waivers,
    },
    Input {
        name: "Amendments, each for a failing gate",
        size: 300,
        make: amendments,
    },
    Input {
        name: "Emphasised words in a README",
        size: 300_000,
        make: emphasis,
    },
    Input {
        name: "Numbers in `state.json`",
        size: 700_000,
        make: numbers,
    },
    Input {
        name: "Empty events in a journal",
        size: 300_000,
        make: empty_events,
    },
    Input {
        name: "Screenshots of 2 MB",
        size: 5,
        make: screenshots,
    },
];

const FIRST_TASK: &str = "1.task_speed_up.md";

fn full(root: &Path) -> PathBuf {
    plans::full(root, "PLAN_large_one", 8)
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

fn read_json(folder: &Path, name: &str) -> Value {
    serde_json::from_str(&read(folder, name)).unwrap()
}

fn append(folder: &Path, name: &str, text: &str) {
    write(folder, name, read(folder, name) + text);
}

fn gate(command: &str, passes: bool, minute: usize) -> Value {
    json!({
        "command": command,
        "passes": passes,
        "exit_code": u8::from(!passes),
        "last_run": format!("2026-09-13T10:{minute}:00Z"),
        "evidence": if passes { "1 passed" } else { "1 failed" },
    })
}

fn set_gates(plan: &Path, gates: impl Iterator<Item = Value>) {
    let mut state = read_json(plan, "state.json");
    state["tasks"][0]["gates"] = gates.collect();
    write(plan, "state.json", format!("{state:#}"));
}

fn command(number: usize) -> String {
    format!("pytest tests/test_{number}.py")
}

/// Gives a contract the id that its content has, and returns that.
fn identify(contract: &mut Value) -> String {
    contract["outcome"]["statement"] = json!("Let users save a report as CSV.");
    contract.as_object_mut().unwrap().remove("contract_id");
    contract.sort_all_objects();
    let id = hex::encode(Sha256::digest(contract.to_string()));
    contract["contract_id"] = json!(id);
    id
}

/// The corpus's v8 plan, to be given another contract and journal.
struct Ledger {
    folder: PathBuf,
    contract: Value,
    /// An approval, a start and a gate's run.
    templates: Vec<Value>,
    journal: Vec<String>,
}

impl Ledger {
    fn new(root: &Path) -> Self {
        let folder = plans::journal(root, 3);
        fs::remove_file(folder.join("state.json")).unwrap();
        let journal = read(&folder, "journal.ndjson");
        Self {
            templates: journal
                .lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect(),
            contract: read_json(&folder, "contract.json"),
            journal: Vec::new(),
            folder,
        }
    }

    fn record(&mut self, template: usize, fields: Value) {
        let mut event = self.templates[template].clone();
        event["seq"] = json!(self.journal.len() + 1);
        event["contract_id"] = self.contract["contract_id"].clone();
        let members = event.as_object_mut().unwrap();
        members.extend(fields.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        self.journal.push(format!("{event}\n"));
    }

    fn write_first_contract(&mut self) {
        let mut manifest = read_json(&self.folder, "manifest.json");
        manifest["contract"]["id"] = json!(identify(&mut self.contract));
        write(&self.folder, "manifest.json", manifest.to_string());
        write(&self.folder, "contract.json", self.contract.to_string());
        self.record(0, json!({}));
    }

    fn finish(self) -> &'static str {
        write(&self.folder, "journal.ndjson", self.journal.concat());
        write(&self.folder, "README.md", "# Plan\n");
        ""
    }
}

fn revisions(root: &Path, count: usize) -> &'static str {
    let mut ledger = Ledger::new(root);
    ledger.write_first_contract();
    write(
        &ledger.folder,
        "contracts/contract.r1.json",
        ledger.contract.to_string(),
    );
    for revision in 2..=count {
        let mut next = ledger.contract.clone();
        next["revision"] = json!(revision);
        next["outcome"]["success_definition"] = json!(format!("Both gates pass {revision} times."));
        next["parent_contract_id"] = ledger.contract["contract_id"].clone();
        let note = format!(
            "contract {} | human authority marker: note",
            identify(&mut next)
        );
        let amendment = json!({
            "type": "amendment", "mechanism": null, "plan_digest": null, "note": note,
            "original_criterion": "AC-build", "revised_criterion": "AC-build", "observed_finding": "It changed.",
            "disposition": "revised", "reason": "It changed.", "affected_tasks": [],
            "evidence_invalidated": [], "evidence_preserved": [],
        });
        ledger.record(0, amendment);
        ledger.contract = next;
        ledger.record(0, json!({ "note": note }));
        write(
            &ledger.folder,
            &format!("contracts/contract.r{revision}.json"),
            ledger.contract.to_string(),
        );
    }
    ledger.finish()
}

fn invariants(root: &Path, count: usize) -> &'static str {
    let mut ledger = Ledger::new(root);
    let mut task = ledger.contract["tasks"][0].clone();
    let tasks = (0..count).map(|number| {
        task["id"] = json!(format!("T-{number}"));
        task.clone()
    });
    ledger.contract["tasks"] = tasks.collect();
    let invariant = |number| json!({ "id": format!("INV-{number}"), "statement": "It holds." });
    ledger.contract["invariants"] = (0..count).map(invariant).collect();
    ledger.write_first_contract();
    for number in 0..count {
        for template in [1, 2] {
            ledger.record(template, json!({ "task": format!("T-{number}") }));
        }
    }
    ledger.finish()
}

fn labels(root: &Path, count: usize) -> &'static str {
    append(
        &full(root),
        "README.md",
        &format!("\n{}\n", "Status: x, ".repeat(count)),
    );
    ""
}

fn token_starts(root: &Path, count: usize) -> &'static str {
    write(
        &full(root),
        "analysis_results/notes.txt",
        "glpat-".repeat(count),
    );
    ""
}

fn validation(root: &Path, count: usize) -> &'static str {
    let plan = full(root);
    let commands: String = (0..count)
        .map(|number| format!("\n- `{}`", command(number)))
        .collect();
    append(&plan, FIRST_TASK, &format!("\n## Validation\n{commands}\n"));
    set_gates(
        &plan,
        (0..count).map(|number| gate(&command(number), true, 20)),
    );
    ""
}

fn replaced_gates(root: &Path, count: usize) -> &'static str {
    let plan = full(root);
    set_gates(
        &plan,
        (0..count).map(|number| gate(&command(number), false, 20)),
    );
    commit_all(root);
    set_gates(
        &plan,
        (count..2 * count).map(|number| gate(&command(number), true, 25)),
    );
    "--base=HEAD"
}

fn waivers(root: &Path, count: usize) -> &'static str {
    let plan = plans::full(root, "PLAN_large_one", count + 2);
    write(
        &plan,
        "state.json",
        read(&plan, "state.json").replace("\"passes\": true", "\"passes\": false"),
    );
    let waiver = |task| {
        format!(
            "[[waiver]]\nrule = 'gate/failing'\nplan = 'PLAN_large_one'\ntask = {task}\nreason = 'Known.'\nauthority = 'lead'\n"
        )
    };
    write(
        root,
        "plancheck.toml",
        (1..=count).map(waiver).collect::<String>(),
    );
    ""
}

fn amendments(root: &Path, count: usize) -> &'static str {
    let plan = full(root);
    let amendment = |number| {
        format!(
            "\n### Amendment {number} — 2026-09-13\n\n- Original criterion: `{}` passes.\n- Disposition: failed gate\n\
             - Reason: The test is obsolete.\n- Authority: user\n",
            command(number)
        )
    };
    append(
        &plan,
        FIRST_TASK,
        &(0..count).map(amendment).collect::<String>(),
    );
    let failing = (0..count).map(|number| gate(&command(number), false, 20));
    set_gates(
        &plan,
        failing.chain([gate("pytest tests/loaders -q", true, 25)]),
    );
    ""
}

fn emphasis(root: &Path, count: usize) -> &'static str {
    append(
        &full(root),
        "README.md",
        &format!("\n{}\n", "*a* ".repeat(count)),
    );
    ""
}

fn numbers(root: &Path, count: usize) -> &'static str {
    write(
        &full(root),
        "state.json",
        format!("{{\"tasks\":[{}1]}}", "1,".repeat(count)),
    );
    ""
}

fn empty_events(root: &Path, count: usize) -> &'static str {
    append(
        &plans::journal(root, 3),
        "journal.ndjson",
        &"{}\n".repeat(count),
    );
    ""
}

fn screenshots(root: &Path, count: usize) -> &'static str {
    let plan = full(root);
    let mut image = vec![0; 2_000_000];
    fastrand::Rng::with_seed(1).fill(&mut image);
    image.splice(..12, *b"\x89PNG\r\n\x1a\n\0\0\0\r");
    for number in 0..count {
        write(&plan, &format!("analysis_results/{number}.png"), &image);
    }
    ""
}
