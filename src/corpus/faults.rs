//! Known faults, at every place in a compliant plan where each can be made.

use std::path::Path;

use serde_json::{Value, json};

use super::edit::Edit;
use super::files::Files;
use super::mutate::{Effect, Mutation};
use super::parts::Parts;
use crate::facts::Facts;
use crate::formats::dwp::classic::facts::{StateTask, Task};
use crate::formats::dwp::ledger::facts::Ledger;
use crate::formats::pwf::facts::Pwf;
use crate::source::{Span, paths};

const STATE: &str = "state.json";
const REVIEW: &str = "analysis_results/SECURITY_REVIEW.md";

struct Faults<'a> {
    facts: &'a Facts,
    files: &'a Files,
    plan: &'a Path,
    found: Vec<Mutation>,
}

pub fn all(facts: &Facts, files: &Files, plan: &Path) -> Vec<Mutation> {
    let mut faults = Faults {
        facts,
        files,
        plan,
        found: Vec::new(),
    };
    faults.of_files();
    Parts::of(facts)
        .tasks
        .iter()
        .for_each(|task| faults.of_task(task));
    Parts::of(facts)
        .state
        .into_iter()
        .flat_map(|state| state.tasks.items())
        .enumerate()
        .for_each(|(index, task)| faults.of_state(index, task));
    Parts::of(facts)
        .ledger
        .into_iter()
        .for_each(|ledger| faults.of_ledger(ledger));
    Parts::of(facts)
        .pwf
        .into_iter()
        .for_each(|pwf| faults.of_phases(pwf));
    faults.found
}

impl Faults<'_> {
    fn add(&mut self, name: &'static str, effect: Effect, edit: Edit) {
        // A file in another encoding cannot be edited as text.
        if edit.apply(&mut self.files.clone()).is_ok() {
            self.found.push(Mutation {
                name,
                effect,
                edits: vec![edit],
            });
        }
    }

    fn fails(&mut self, name: &'static str, edit: Edit) {
        self.add(name, Effect::Fails, edit);
    }

    fn set(&mut self, name: &'static str, pointer: String, value: &Value) {
        self.fails(name, Edit::setting(STATE, &pointer, value));
    }

    /// Rewrites the whole line that a span starts on.
    fn rewrite(
        &mut self,
        name: &'static str,
        effect: Effect,
        span: Option<&Span>,
        change: impl Fn(&str) -> String,
    ) {
        let Some(Span { source, .. }) = span else {
            return;
        };
        let number = span.map_or(1, |span| source.line_number(span.range().start));
        let line = &source.text()[source.line_range(number)];
        self.add(
            name,
            effect,
            Edit::on_line(
                &paths::relative(&source.path, self.plan),
                number,
                line,
                &change(line),
            ),
        );
    }

    fn appended(file: &str, text: &str) -> Edit {
        Edit {
            append: Some(text.to_owned()),
            ..Edit::of(file)
        }
    }

    fn of_files(&mut self) {
        let (facts, removed) = (self.facts, |file| Edit {
            remove: true,
            ..Edit::of(file)
        });
        let records = self
            .files
            .texts(&[".json", ".ndjson", ".jsonl"])
            .filter(|(name, text)| !name.contains('/') && text.trim().len() > 2);
        for (name, text) in records.filter(|(name, _)| {
            [STATE, "manifest.json", "contract.json", "journal.ndjson"].contains(name)
                || name.starts_with("ledger-")
        }) {
            self.fails(
                "Cut a record short",
                Edit {
                    cut: Some(text.trim_end().len() - 2),
                    ..Edit::of(name)
                },
            );
        }
        let main = if !Parts::of(facts).is_pwf {
            "README.md"
        } else {
            "task_plan.md"
        };
        self.fails(
            "Paste a token",
            Self::appended(
                main,
                &format!("\ntoken: ghp_{}\n", "Zq3Lk9Vb2Nw8".repeat(3)),
            ),
        );
        if Parts::of(facts).readme.is_some() {
            ["README.md", "PROGRESS.md", "PROMPTS.md"]
                .into_iter()
                .for_each(|file| self.fails("Delete a required file", removed(file)));
            self.fails(
                "Empty the README",
                Edit {
                    cut: Some(0),
                    ..Edit::of("README.md")
                },
            );
        }
        if !Parts::of(facts).is_pwf {
            self.fails(
                "Leave the closing marker",
                Edit {
                    write: Some("{}\n".to_owned()),
                    ..Edit::of(".finalizing.json")
                },
            );
        }
        if Parts::of(facts).state.is_some() || Parts::of(facts).ledger.is_some() {
            self.fails("Delete the manifest", removed("manifest.json"));
            self.set(
                "Name another plan",
                "/plan".to_owned(),
                &json!("PLAN_some_other"),
            );
        }
        if let Some(count) = Parts::of(facts)
            .state
            .and_then(|state| state.completed_count.get())
        {
            self.set(
                "Raise the state's count",
                "/completed_count".to_owned(),
                &json!(count + 1),
            );
        }
        let has_review = Parts::of(facts).ledger.is_some()
            || Parts::of(facts)
                .tasks
                .iter()
                .any(|task| matches!(task.role, "final_review" | "security_review"));
        if facts.plan.status.get() == Some(&"completed") && has_review {
            self.fails("Delete the security review", removed(REVIEW));
            self.fails(
                "Leave a critical finding open",
                Self::appended(
                    REVIEW,
                    "\n## Later findings\n\n- Critical: tokens are logged. Status: open\n",
                ),
            );
        }
        // Once the other files have changed, the receipt has nothing more to say.
        let matches = |claimed: Option<&String>| {
            Parts::of(facts).digests.is_some_and(|it| {
                it.artifacts
                    .items()
                    .iter()
                    .any(|digest| Some(digest) == claimed)
            })
        };
        if Parts::of(facts)
            .receipt
            .is_some_and(|receipt| matches(receipt.artifacts_sha256.get()))
        {
            self.fails(
                "Edit the state after its receipt",
                Self::appended(STATE, "\n"),
            );
            self.add(
                "Edit a file after the receipt",
                Effect::Warns,
                Self::appended("PROGRESS.md", "\nOne more thing.\n"),
            );
        }
    }

    fn of_task(&mut self, task: &Task) {
        let Some(entry) = task.index.get() else {
            return;
        };
        let is_recorded = task.state.get().is_some()
            || Parts::of(self.facts)
                .readme
                .is_some_and(|readme| !readme.counts.is_empty());
        if is_recorded {
            let (name, marks) = if entry.is_ticked() {
                ("Untick a box", [["[x]", "[X]"], ["[ ]"; 2]])
            } else {
                ("Tick a box", [["[ ]"; 2], ["[x]"; 2]])
            };
            self.rewrite(name, Effect::Fails, entry.span.as_ref(), |line| {
                line.replacen(marks[0][0], marks[1][0], 1)
                    .replacen(marks[0][1], marks[1][1], 1)
            });
        }
        let last_status = task.record.get().and_then(|record| {
            record
                .log
                .as_ref()?
                .statuses
                .iter()
                .rfind(|status| status.labelled)
        });
        if let Some(status) = last_status.filter(|_| entry.is_ticked()) {
            self.rewrite(
                "Reopen a log",
                Effect::Fails,
                status.span.as_ref(),
                |line| line.replacen(&status.text, "pending", 1),
            );
        }
        if let Some(record) = task.record.get().filter(|record| record.kind == "file") {
            self.fails(
                "Delete a task file",
                Edit {
                    remove: true,
                    ..Edit::of(&record.path)
                },
            );
        }
    }

    fn of_state(&mut self, index: usize, task: &StateTask) {
        let pointer = format!("/tasks/{index}");
        self.fails(
            "Drop a task from the state",
            Edit {
                unset: vec![pointer.clone()],
                ..Edit::of(STATE)
            },
        );
        if !task.status.is("completed") {
            return self.set(
                "Complete a task in the state alone",
                format!("{pointer}/status"),
                &json!("completed"),
            );
        }
        let Some(last) = task.gates.items().last() else {
            return;
        };
        let effect = if self.facts.plan.generation == "v1" {
            Effect::Warns
        } else {
            Effect::Fails
        };
        self.add(
            "Drop a task's gates",
            effect,
            Edit::setting(STATE, &format!("{pointer}/gates"), &json!([])),
        );
        self.fails(
            "Drop completed_at",
            Edit {
                unset: vec![format!("{pointer}/completed_at")],
                ..Edit::of(STATE)
            },
        );
        let gate = format!("{pointer}/gates/{}", last.position);
        self.set("Flip a result", format!("{gate}/passes"), &json!(false));
        self.set(
            "Give a pass a failing exit code",
            format!("{gate}/exit_code"),
            &json!(1),
        );
        for (name, evidence) in [
            (
                "Admit that a check never ran",
                "the suite could not be run here",
            ),
            ("Select no test", "collected 0 items"),
            ("Report failures beside a pass", "2 failed, 40 passed"),
            (
                "Invalidate the evidence",
                "invalidated by refine 2026-09-13: 42 passed",
            ),
            (
                "Point at a log that is not there",
                "ran=4/4; log=analysis_results/none.txt",
            ),
        ] {
            self.set(name, format!("{gate}/evidence"), &json!(evidence));
        }
    }

    fn of_ledger(&mut self, ledger: &Ledger) {
        if let Some(contract) = ledger.contract.get() {
            self.fails(
                "Weaken the contract",
                Edit::setting(
                    &contract.path,
                    "/acceptance/criteria/0/statement",
                    &json!("Anything will do."),
                ),
            );
        }
        for task in ledger.tasks.items() {
            let is_open =
                task.status.get() != Some(&"completed") && !task.intents.items().is_empty();
            let is_migrated = self
                .facts
                .plan
                .folders
                .iter()
                .any(|folder| folder == "migration_v5");
            if is_open && !is_migrated && task.ticked.get() == Some(&false) {
                self.rewrite(
                    "Tick a box",
                    Effect::Fails,
                    task.ticked.span.as_ref(),
                    |line| line.replacen("[ ]", "[x]", 1),
                );
            }
        }
        for event in &ledger.journal.events {
            let Some(run) = event
                .run
                .as_ref()
                .filter(|run| run.exit_code != 0 && run.log.get().is_some())
            else {
                continue;
            };
            self.rewrite(
                "Edit a failure into a pass",
                Effect::Fails,
                event.span.as_ref(),
                |line| {
                    line.replace(
                        &format!("\"exit_code\":{}", run.exit_code),
                        "\"exit_code\":0",
                    )
                },
            );
        }
        if let Some(approval) = ledger.journal.approvals.last() {
            self.rewrite(
                "Erase the approval",
                Effect::Fails,
                approval.span.as_ref(),
                |_| String::new(),
            );
        }
        for event in &ledger.journal.events {
            self.rewrite(
                "Repeat an event",
                Effect::Fails,
                event.span.as_ref(),
                |line| format!("{line}\n{line}"),
            );
        }
        let claims = ledger
            .snapshot
            .get()
            .into_iter()
            .flat_map(|snapshot| snapshot.tasks.items())
            .enumerate();
        for (index, task) in claims {
            if !task.status.is("completed") && task.current_status.get() != Some(&"completed") {
                self.set(
                    "Complete a task in the snapshot alone",
                    format!("/tasks/{index}/status"),
                    &json!("completed"),
                );
            }
            for run in task
                .criteria
                .items()
                .iter()
                .filter_map(|criterion| criterion.cited.get())
            {
                self.rewrite(
                    "Erase a passing run",
                    Effect::Fails,
                    run.span.as_ref(),
                    |_| String::new(),
                );
                self.rewrite(
                    "Flip a run's exit code",
                    Effect::Fails,
                    run.span.as_ref(),
                    |line| line.replace("\"exit_code\":0", "\"exit_code\":1"),
                );
                if let Some(evidence) = run
                    .evidence
                    .as_ref()
                    .filter(|_| run.trust.as_deref() != Some("asserted"))
                {
                    self.fails(
                        "Delete a run's log",
                        Edit {
                            remove: true,
                            ..Edit::of(&evidence.path)
                        },
                    );
                }
            }
        }
    }

    fn of_phases(&mut self, pwf: &Pwf) {
        let Some(outline) = pwf.outline.get() else {
            return;
        };
        self.fails("Open a fence", Self::appended("task_plan.md", "\n```\n"));
        if pwf.attestation.get().is_some() {
            self.fails(
                "Edit the plan after its attestation",
                Self::appended("task_plan.md", "\nOne more thing.\n"),
            );
        } else {
            self.fails(
                "Gate a plan with no attestation",
                Edit {
                    write: Some("autonomous gate\n".to_owned()),
                    ..Edit::of(".mode")
                },
            );
        }
        for (phase, marker) in outline
            .phases
            .iter()
            .filter_map(|phase| Some((phase, phase.markers.first()?)))
        {
            let (span, written) = (
                marker.span.as_ref(),
                marker.span.as_ref().map_or("", Span::text),
            );
            self.rewrite("Drop a status", Effect::Fails, span, |line| {
                line.replace(written, "")
            });
            self.rewrite("Misspell a status", Effect::Fails, span, |line| {
                line.replace(marker.value, "Done")
            });
            self.rewrite("Give a phase two statuses", Effect::Fails, span, |line| {
                format!("{line}\n**Status:** pending")
            });
            self.rewrite(
                "Move a phase to level 2",
                Effect::Fails,
                phase.span.as_ref(),
                |line| line.replacen("###", "##", 1),
            );
        }
    }
}
