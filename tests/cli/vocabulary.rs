use crate::support::{Project, code_blocks};

const TEAM_FILE: &str = "checks/vocabulary/team.toml";

#[test]
fn a_team_adds_its_own_spellings() {
    let project = Project::with("v5-lite");
    project.edit("README.md", "### Validation", "### How we test");
    project.check(&[]).expect(1, "task/missing-section");

    project.write(TEAM_FILE, &code_blocks("docs/vocabulary.md", "toml")[0]);
    project.check(&["--rules=checks"]).expect(0, "");

    project.edit("README.md", "Status: completed", "Outcome: pending");
    project
        .check(&["--rules=checks"])
        .expect(1, "log/status-pending");
}

#[test]
fn a_team_cannot_make_a_phase_count() {
    let project = Project::empty();
    project.write(
        "task_plan.md",
        "### Stage 1: Build\n\n**Status:** complete\n",
    );
    project.write(TEAM_FILE, "[near-misses]\nphase = [\"Stage\"]\n");
    project
        .check(&["--rules=checks"])
        .expect(1, "no phase counts");
}

#[test]
fn an_unknown_entry_is_refused() {
    let project = Project::with("v5-lite");
    project.write(TEAM_FILE, "[sections]\nvalidaton = [\"Proof\"]\n");
    let run = project.check(&["--rules=checks"]);
    run.expect(2, "did you mean `sections.validation`");
}
