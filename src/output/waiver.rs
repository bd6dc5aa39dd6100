//! The waiver that would answer findings which only a person can settle.

use indexmap::IndexSet;
use toml::Value;

use crate::finding::{Finding, Report, Subject};

/// The findings are of one rule. The blank keys are refused until they are filled in.
pub fn to_paste(subject: Subject<'_>, findings: &[&Finding]) -> Option<String> {
    let first = findings.first().filter(|first| first.awaits_a_person())?;
    let plan = match subject {
        Subject::Plan(plan) => &plan.name_in_waiver,
        Subject::Repository(_) => ".",
        Subject::Run(_) => return None,
    };
    let mut text = format!(
        "[[waiver]]\nrule = {}\nplan = {}\n",
        Value::from(&*first.rule.id),
        Value::from(plan)
    );
    let tasks: Option<IndexSet<&str>> = findings
        .iter()
        .map(|finding| finding.task.as_deref())
        .collect();
    let tasks: Vec<Value> = tasks.into_iter().flatten().map(task).collect();
    match &tasks[..] {
        [] => {}
        [only] => text += &format!("task = {only}\n"),
        _ => text += &format!("task = {}\n", Value::Array(tasks)),
    }
    Some(text + "reason = \"\"\nauthority = \"\"\n")
}

/// The branch adds a waiver for these findings, which is not yet in force.
pub fn is_added(report: &Report, subject: Subject<'_>, findings: &[&Finding]) -> bool {
    let Subject::Plan(plan) = subject else {
        return false;
    };
    let is_answered = |finding: &&Finding| {
        report.added_waivers.iter().any(|waiver| {
            let is_for_the_task = waiver.tasks.is_empty()
                || finding.task.iter().any(|task| waiver.tasks.contains(task));
            waiver.rule.contains(&finding.rule.id)
                && waiver.plan.contains(&plan.name)
                && is_for_the_task
        })
    };
    findings.iter().all(is_answered)
}

fn task(id: &str) -> Value {
    match id.parse::<i64>() {
        Ok(number) if number.to_string() == id => number.into(),
        _ => id.into(),
    }
}
