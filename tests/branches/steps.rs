//! What agents do to the plan of `compliant/v5-full`, where task 1 is done and tasks 2 and 3 are pending.

use serde_json::json;

use crate::support::{PLAN, Project, Run};

pub const FIRST: &str = "1.task_add_csv_export.md";
pub const SECOND: &str = "2.task_document_the_flag.md";
pub const WEAKENED: &str = "history/criteria-changed";

pub fn on_a_branch() -> Project {
    let project = Project::with("v5-full");
    project.branch();
    project
}

pub fn gate(project: &Project) -> Run {
    project.check(&["--base=main"])
}

pub fn gate_a_clone(clone: &Project) -> Run {
    clone.check(&["--base=origin/main"])
}

/// A plan in some project, by its folder.
pub struct Plan<'a>(pub &'a Project, pub &'a str);

impl<'a> Plan<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self(project, PLAN)
    }

    pub fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.1)
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        self.0.replace(&self.file(name), old, new);
    }

    /// Changes the state, and stamps it a second later than it was.
    pub fn update_state(&self, change: impl FnOnce(&mut serde_json::Value)) {
        self.0.update(&self.file("state.json"), |state| {
            let stamp: jiff::Timestamp = state["updated_at"].as_str().unwrap().parse().unwrap();
            state["updated_at"] = json!((stamp + jiff::SignedDuration::from_secs(1)).to_string());
            change(state);
        });
    }

    pub fn weaken(&self) {
        self.replace(FIRST, "behaves as described", "compiles");
    }

    pub fn amend(&self) {
        let amendment = "
### Amendment 1 — 2026-09-13

- Original criterion: Step 1 behaves as described.
- Observed: The input format changed.
- Disposition: revised criterion
- Revised criterion: Step 1 compiles.
- Reason: The old format is gone.
- Authority: user
- Affected tasks: 1
- Evidence invalidated: none
- Evidence preserved: all
";
        self.0.append(&self.file(FIRST), amendment);
    }

    /// Gives the plan a fault that needs no history to be seen.
    pub fn spoil(&self) {
        self.replace("README.md", "1/3", "2/3");
    }

    pub fn note(&self, text: &str) {
        self.0
            .append(&self.file("PROGRESS.md"), &format!("- {text}\n"));
    }

    pub fn start_second(&self) {
        self.replace(SECOND, "Status: pending", "Status: in_progress");
        self.update_state(|state| {
            state["tasks"][1]["status"] = json!("in_progress");
            state["tasks"][1]["started_at"] = json!("2026-09-13T11:00:00Z");
        });
    }

    pub fn run_second(&self, passes: bool) {
        let (exit_code, time, evidence) = if passes {
            (0, "11:20", "43 passed")
        } else {
            (1, "11:10", "1 failed, 42 passed")
        };
        let gate = json!({
            "command": "make test",
            "passes": passes,
            "exit_code": exit_code,
            "last_run": format!("2026-09-13T{time}:00Z"),
            "evidence": evidence,
        });
        self.update_state(|state| {
            state["tasks"][1]["gates"]
                .as_array_mut()
                .unwrap()
                .push(gate)
        });
    }

    pub fn finish_second(&self) {
        let log = "Status: completed\nSkills disposition: none\nDocumentation decision: the flag is described";
        self.replace(SECOND, "Status: in_progress", log);
        self.note("Task 2 is done.");
        self.replace("README.md", "- [ ] Task 2", "- [x] Task 2");
        self.replace("README.md", "1/3", "2/3");
        self.update_state(|state| {
            state["completed_count"] = json!(2);
            state["tasks"][1]["status"] = json!("completed");
            state["tasks"][1]["completed_at"] = json!("2026-09-13T11:30:00Z");
            state["tasks"][1]["outcome"] = json!({ "worked": "as planned" });
        });
    }

    /// Takes the done task out of every record.
    pub fn delete_first(&self) {
        self.0.remove(&self.file(FIRST));
        let entry = format!("- [x] Task 1: Add CSV export\n      See: [{FIRST}](./{FIRST})\n");
        self.replace("README.md", &entry, "");
        self.update_state(|state| _ = state["tasks"].as_array_mut().unwrap().remove(0));
    }

    /// Moves the folder, and has the records follow its name.
    pub fn move_to(&self, folder: &str) {
        let name = folder.rsplit('/').next().unwrap();
        self.0.update(&self.file("manifest.json"), |manifest| {
            manifest["name"] = json!(name)
        });
        self.update_state(|state| state["plan"] = json!(name));
        self.0.rename(self.1, folder);
    }
}
