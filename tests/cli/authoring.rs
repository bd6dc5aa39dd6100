//! The tools of someone who writes rules: `new-rule` and `explain`.

use crate::support::Project;

#[test]
fn a_new_rule_passes_at_once_in_an_empty_project() {
    let project = Project::empty();
    project
        .run(&["new-rule", "team/first"])
        .expect(0, "Wrote the rule: checks/team/first.toml")
        .expect(0, "so it went in checks/")
        .expect(0, "plancheck corpus run team-first");
    project.run(&["new-rule", "team/second"]).expect(0, "");
    project.run(&["corpus", "run"]).expect(0, "4 passed");
    project
        .run(&["corpus", "coverage", "--rules=checks"])
        .expect(0, "2 rules, 4 cases, 0 faults");
    project
        .run(&["explain", "team/first", "--rules=checks"])
        .expect(0, "Bad: The README has an open reminder.")
        .expect(0, "CSV. TODO(team/first)")
        .expect(0, "Good:");
}

#[test]
fn a_new_rule_goes_where_the_flag_or_the_configuration_says() {
    let project = Project::empty();
    project.write("plancheck.toml", "rules = ['policy/plans']");
    project
        .run(&["new-rule", "team/first"])
        .expect(0, "policy/plans/team/first.toml");
    project
        .run(&[
            "new-rule",
            "second",
            "--rules=my rules",
            "--corpus=qa/cases",
        ])
        .expect(0, "corpus run --corpus qa/cases --rules 'my rules'");
    project.run(&["corpus", "run"]).expect(0, "2 passed");
    project
        .run(&["corpus", "run", "--corpus=qa/cases"])
        .expect(0, "2 passed");
}

#[test]
fn a_refused_rule_writes_nothing() {
    let project = Project::empty();
    project.write("checks/team/taken.toml", "mine");
    project.write("corpus/compliant/team-half-near-miss/case.toml", "mine");
    let before = project.contents();
    for (id, reason) in [
        ("team/taken", "already exists"),
        ("team/half", "already exists"),
        ("gate/missing", "there is already a rule"),
        ("phrases/it", "holds no rules"),
        ("../out", "a rule's id is"),
        ("team/it's", "a rule's id is"),
        ("", "a rule's id is"),
    ] {
        project.run(&["new-rule", id]).expect(2, reason);
    }
    assert!(project.contents() == before);
}

#[test]
fn explain_needs_no_checkout_for_examples_or_phrases() {
    let project = Project::empty();
    project
        .run(&["explain", "evidence/never-ran"])
        .expect(0, "\nBad: ")
        .expect(0, "\nGood:\n  state.json\n")
        .expect(0, "plancheck explain phrases/run-not-run");
    project
        .run(&["explain", "phrases/run-forbidden"])
        .expect(0, "structurally impossible");
    project
        .run(&["explain", "phrases"])
        .expect(0, "phrases/run-nothing");
    project
        .run(&["explain", "phrases/run-not-ran"])
        .expect(2, "did you mean `run-not-run`");
}

#[test]
fn a_mistyped_command_is_answered_with_the_nearest() {
    let project = Project::empty();
    project.run(&["stauts"]).expect(2, "did you mean `status`?");
    project
        .run(&["explian", "gate/missing"])
        .expect(2, "did you mean `explain`?");
    project.write("stauts/notes.md", "");
    assert!(!project.run(&["stauts"]).err.contains("did you mean"));
}
