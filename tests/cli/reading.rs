//! Plans in the places and forms that people give them.

use std::time::Duration;

use crate::support::{BINARY, NOW, PLAN, Project, Run};

const INDEX: &str =
    "- [x] Task 1: Add CSV export\n- [ ] Task 2: Document the flag\n- [ ] Task 3: Final Review\n";

#[test]
fn an_index_that_is_refused_gets_its_cause_once() {
    for (index, cause) in [
        (
            format!("<details>\n<summary>Tasks</summary>\n{INDEX}</details>\n"),
            "inside HTML",
        ),
        (INDEX.replace("- [", "    - ["), "indented"),
        (
            "| Task | Done |\n|---|---|\n| 1 | yes |\n".to_owned(),
            "in a table",
        ),
    ] {
        let project = Project::with("v5-lite");
        project.edit("README.md", INDEX, &index);
        project
            .check(&[])
            .expect(1, cause)
            .expect(1, "1 plan: 1 error)");
    }
}

#[test]
fn progress_that_cannot_be_counted_is_null() {
    let project = Project::empty();
    project.add("pwf-named", ".planning/work");
    project.replace(".planning/work/task_plan.md", "** complete", "** completed");
    assert!(project.report(&[])["plans"][0]["progress"].is_null());
    project.check(&[]).expect(1, "progress unknown");
}

#[test]
fn a_status_that_cannot_be_read_does_not_open_the_gate() {
    let project = Project::empty();
    project.add("pwf-named", ".planning/work");
    project.replace(".planning/work/task_plan.md", "** complete", "** completed");
    project.write(".planning/work/.mode", "gate\n");
    Run::of(project.command(BINARY).args(["hook", NOW]), "{}").expect(0, "\"block\"");
}

#[test]
fn a_folder_that_is_named_outright_is_known_by_its_state() {
    let project = Project::empty();
    project.add("v5-lite", "work");
    project.remove("work/PROMPTS.md");
    project.check(&["work"]).expect(1, "no PROMPTS.md");
}

#[test]
fn a_skills_templates_are_no_plan() {
    let project = Project::with("v5-lite");
    project.write(
        ".claude/skills/planning/templates/task_plan.md",
        "# Task Plan\n",
    );
    project.write("docs/TASK_PLAN.md", "# How we plan\n");
    project.check(&[]).expect(0, "1 plan");
}

#[test]
fn a_copy_elsewhere_does_not_answer_to_a_plans_name() {
    let project = Project::empty();
    project.add("v5-lite", "backup/plans/PLAN_add_export");
    project
        .run(&["conformance", NOW, "--plan", "PLAN_add_export"])
        .expect(1, "no plan is named");
    project
        .check(&["backup", "--git=yes", "--plan", "PLAN_add_export"])
        .expect(0, "CONFORMANT");
}

#[test]
fn a_number_past_the_limit_is_a_fault_of_its_own_file() {
    let project = Project::with("v5-full");
    project.write(
        &format!("{PLAN}/12345678901234567890.task_more.md"),
        "# More\n",
    );
    project
        .check(&["--format=checklist"])
        .expect(2, "890.task_more.md cannot be checked: a task's number");
}

#[test]
fn a_file_that_is_rewritten_in_place_is_not_called_malformed() {
    let project = Project::with("v5-lite");
    let state = format!("{PLAN}/state.json");
    let text = project.read(&state);
    std::thread::scope(|scope| {
        let check = scope.spawn(|| project.check(&[]));
        while !check.is_finished() {
            project.write(&state, &text[..text.len() / 2]);
            std::thread::sleep(Duration::from_millis(1));
            project.write(&state, &text);
        }
        check.join().unwrap().lacks("schema/json-syntax");
    });
}

#[test]
fn half_of_a_readme_is_no_fault_while_it_is_being_written() {
    let project = Project::with("v5-lite");
    let readme = format!("{PLAN}/README.md");
    let text = project.read(&readme);
    let half = &text[..text.find("Task 2").unwrap()];
    project.write(&readme, half);
    project.check(&[]).expect(1, "NOT CONFORMANT");

    let failures = std::thread::scope(|scope| {
        let checks = scope.spawn(|| (0..8).filter(|_| project.check(&[]).code == 1).count());
        while !checks.is_finished() {
            project.write(&readme, half);
            std::thread::sleep(Duration::from_millis(1));
            project.write(&readme, &text);
        }
        checks.join().unwrap()
    });
    // A busy machine can hold the writer up for longer than a check waits.
    assert!(failures <= 3, "{failures} of 8");
}

#[test]
fn status_dates_each_plan_by_its_own_last_commit() {
    let project = Project::empty();
    let dates = [
        "2026-01-02T03:04:05Z",
        "2026-02-02T03:04:05Z",
        "2026-03-02T03:04:05Z",
    ];
    for (folder, date) in [".", ".planning/one", ".planning/two"]
        .into_iter()
        .zip(dates)
    {
        project.add("pwf-named", folder);
        project.commit();
        project.git(&["commit", "--quiet", "--amend", "--no-edit", "--date", date]);
    }
    let report = project.run(&["status", "--format=json"]).json();
    let mut found = crate::support::each(&report["plans"], "last_activity");
    found.sort();
    assert_eq!(found, dates);
}

#[test]
fn status_takes_a_fresh_clones_times_from_git() {
    let project = Project::empty();
    project.add("pwf-named", ".planning/work");
    project.commit();
    project.git(&[
        "commit",
        "--quiet",
        "--amend",
        "--no-edit",
        "--date=2026-01-02T03:04:05Z",
    ]);
    let last_activity =
        || project.run(&["status", "--format=json"]).json()["plans"][0]["last_activity"].clone();
    assert_eq!(last_activity(), "2026-01-02T03:04:05Z");
    project.append(".planning/work/progress.md", "More work.\n");
    assert_ne!(last_activity(), "2026-01-02T03:04:05Z");
}

#[test]
fn a_skipped_task_keeps_a_plan_from_being_completed() {
    let project = Project::with("v5-lite");
    project.update(&format!("{PLAN}/state.json"), |state| {
        state["tasks"][1]["status"] = "skipped".into();
        state["tasks"][2]["status"] = "completed".into();
    });
    assert_eq!(
        project.run(&["status", "--format=json"]).json()["plans"][0]["status"],
        "in_progress"
    );
}

#[test]
fn only_a_task_in_a_cycle_is_said_to_be() {
    let project = Project::with("v8-running");
    project.update(&format!("{PLAN}/contract.json"), |contract| {
        let edges = [
            ("a", vec!["b"]),
            ("b", vec!["a", "between"]),
            ("between", vec!["c"]),
            ("c", vec!["c"]),
        ];
        let mut task = contract["tasks"][0].clone();
        let tasks = edges.map(|(id, awaited)| {
            task["id"] = format!("T-{id}").into();
            task["prerequisites"] = awaited.iter().map(|id| format!("T-{id}")).collect();
            task.clone()
        });
        contract["tasks"] = tasks.into();
    });
    let expression = "ledger.contract.tasks.filter(task, task.in_cycle).map(task, task.id)";
    project
        .run(&["facts", PLAN, "--eval", expression])
        .expect(0, "T-c")
        .lacks("T-between");
}

#[test]
fn a_dead_link_in_a_quote_is_dead() {
    let project = Project::empty();
    project.write(
        "AGENTS.md",
        "# Agents\n\n> Read [the guide](docs/GONE.md).\n",
    );
    project
        .run(&["conformance", "--repo-only"])
        .expect(1, "docs/GONE.md");
}

#[test]
fn plans_kept_in_another_repository_need_not_be_ignored() {
    let [project, elsewhere] = [Project::empty(), Project::with("v5-lite")];
    project.commit();
    elsewhere.commit();
    let mut command = project.command(BINARY);
    command
        .env("DWP_DIR", elsewhere.path(".dwp"))
        .args(["conformance", "--repo-only"]);
    Run::of(&mut command, "")
        .expect(1, "repo/agents-md")
        .lacks("repo/plans-ignored");
}

#[test]
fn a_finished_plans_checklist_asks_for_a_persons_review() {
    let finished = Project::with("v5-published");
    finished
        .check(&["--format=checklist"])
        .expect(0, "A person still has to review");
    Project::with("v5-lite")
        .check(&["--format=checklist"])
        .lacks("A person");
}
