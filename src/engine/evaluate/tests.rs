use std::path::Path;
use std::rc::Rc;

use super::*;
use crate::engine::rules::{RuleSet, TeamFile};
use crate::facts::{Fact, NO_FORMAT, Problem};
use crate::finding::{Finding, Results};
use crate::source::Disk;

/// A plan with two folders, and one problem that leaves `plan.settled` unknown.
fn facts() -> Facts {
    let problem = Rc::new(Problem::new("writer", "a writer is at work"));
    let mut facts = Facts::default();
    facts.plan.name = "PLAN_sample".to_owned();
    facts.plan.format = NO_FORMAT;
    facts.plan.folders = vec!["one".to_owned(), "two".to_owned()];
    facts.plan.settled = Fact::unknown(&problem);
    facts.problems.push(problem);
    facts
}

/// Runs these rules alone. Each is given its id and the lines that follow the keys which all share.
fn judge(rules: &[(&str, &str)]) -> Judgement {
    let file = |(id, lines): &(&str, &str)| {
        let text = format!("version = 2\nsummary = 's'\napplies = 'none'\nhelp = 'h'\n{lines}");
        TeamFile::of_text(id, text)
    };
    let files: Vec<TeamFile> = rules.iter().map(file).collect();
    let set = RuleSet::load(crate::evidence::catalog(), &files).unwrap();
    let own = set.rules.into_iter().filter(|rule| !rule.built_in);
    let severity = None;
    let active: Vec<Active> = own.map(|rule| Active { rule, severity }).collect();
    let surroundings = Surroundings {
        tree: &Disk,
        folder: Path::new("/plan"),
        root: Path::new("/plan"),
    };
    evaluate(&active, &facts(), surroundings)
}

fn lines(results: &Results) -> Vec<String> {
    let line = |finding: &Finding| {
        let (level, rule) = (finding.level(), &finding.rule.id);
        format!("{level} {rule}: {}", finding.message)
    };
    results.findings.iter().map(line).collect()
}

fn reported(rules: &[(&str, &str)]) -> Vec<String> {
    lines(&settle(judge(rules), |_| None))
}

/// Two faults of the plan, under this kind of table.
fn two_faults(table: &str) -> Vec<String> {
    let rule = format!(
        "level = 'error'\nwhen = 'true'\n[[{table}]]\nmessage = 'first'\n[[{table}]]\nmessage = 'second'"
    );
    reported(&[("a", &rule)])
}

const FAULT: &str = "level = 'error'\nwhen = 'true'\nmessage = 'fault'\n";
const UNDECIDED: &str = "level = 'error'\nrequire = 'plan.settled'\nmessage = 'm'";
const REPORTS_THE_PROBLEM: &str = "level = 'error'\neach = 'problem'\nmessage = 'problem'\n";

#[test]
fn checks_are_independent_and_alternatives_are_not() {
    assert_eq!(two_faults("check"), ["error a: first", "error a: second"]);
    assert_eq!(two_faults("first-of"), ["error a: first"]);
}

#[test]
fn a_check_fires_for_each_subject_that_breaks_it() {
    let rule = "level = 'warning'\nmessage = '{name} has {letters}'
        each = ['name in plan.folders', 'letters = size(name)']\nforbid = \"name == 'two'\"";
    assert_eq!(reported(&[("a", rule)]), ["warning a: two has 3"]);
}

#[test]
fn a_warning_does_not_stand_in_for_an_error_that_cannot_be_ruled_out() {
    let rule = "message = 'm'
        [[first-of]]\nlevel = 'error'\nwhen = 'plan.settled'
        [[first-of]]\nlevel = 'warning'\nwhen = 'true'";
    assert_eq!(
        reported(&[("a", rule)]),
        ["undecided a: a writer is at work (1 check left undecided)"]
    );
}

#[test]
fn a_rule_whose_needs_are_not_met_has_not_passed() {
    let judgement = judge(&[("a", &format!("{FAULT}needs = 'run.compared'"))]);
    assert!(judgement.hits.is_empty() && judgement.passed.is_empty() && !judgement.decided);
}

#[test]
fn an_identity_leaves_out_what_changes_by_itself() {
    let identity = |message: &str| {
        let rule = format!("level = 'error'\nwhen = 'true'\nmessage = \"{message}\"");
        judge(&[("a", &rule)]).hits.remove(0).finding.identity
    };
    assert_eq!(
        identity("line 3 is {duration('1h')} old"),
        identity("line 40 is {duration('9h')} old")
    );
    assert_ne!(
        identity("completed_count is 3"),
        identity("task_count is 3")
    );
}

#[test]
fn one_cause_gives_one_finding() {
    let undecided = [("a", UNDECIDED), ("b", UNDECIDED)];
    assert_eq!(
        reported(&undecided),
        ["undecided a: a writer is at work (2 checks left undecided)"]
    );
    let answered = [
        ("a", UNDECIDED),
        ("b", UNDECIDED),
        ("c", REPORTS_THE_PROBLEM),
    ];
    assert_eq!(
        reported(&answered),
        ["error c: problem (2 checks left undecided)"]
    );
}

#[test]
fn a_suppressed_finding_stands_in_for_nothing() {
    let yielding = format!("{FAULT}yields-to = ['c']");
    let judgement = judge(&[
        ("a", UNDECIDED),
        ("b", &yielding),
        ("c", REPORTS_THE_PROBLEM),
    ]);
    let results = settle(judgement, |finding| {
        (finding.rule.id == "c").then_some(Suppression::AtBase)
    });
    assert_eq!(results.old, 1);
    assert_eq!(
        lines(&results),
        [
            "error b: fault",
            "undecided a: a writer is at work (1 check left undecided)"
        ]
    );
}

#[test]
fn a_rule_yields_only_to_a_finding_that_is_as_grave() {
    let yielding = format!("{FAULT}yields-to = ['b']");
    assert_eq!(
        reported(&[("a", &yielding), ("b", FAULT)]),
        ["error b: fault"]
    );
    let milder = FAULT.replace("error", "warning");
    assert_eq!(
        reported(&[("a", &yielding), ("b", &milder)]),
        ["error a: fault", "warning b: fault"]
    );
}

#[test]
fn a_rule_that_stands_alone_silences_the_rest() {
    let alone = format!("{FAULT}alone = true");
    assert_eq!(
        reported(&[("a", FAULT), ("b", &alone), ("c", UNDECIDED)]),
        ["error b: fault"]
    );
}

#[test]
fn merged_findings_read_as_one() {
    let rule = format!("{FAULT}each = 'name in plan.folders'\ntask = 'name'\nmerge = true");
    assert_eq!(
        reported(&[("a", &rule)]),
        ["error a: fault (and 1 more like it: two)"]
    );
}

#[test]
fn a_problem_that_leaves_nothing_undecided_can_go_unreported() {
    let rule = format!("{REPORTS_THE_PROBLEM}only-if-undecided = true");
    assert!(reported(&[("a", &rule)]).is_empty());
    assert_eq!(reported(&[("a", &rule), ("b", UNDECIDED)]).len(), 1);
}
