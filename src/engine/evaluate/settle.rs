//! From all that fired to what is reported: one cause gives one finding.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::RELATED_PLACES;
use super::judgement::{Address, Hit, Judgement, Undecided};
use crate::engine::rules::covers;
use crate::finding::{Finding, Related, Results, Severity, Verdict, Waived};
use crate::text::{counted, listed};

const TASKS_NAMED: usize = 12;

/// Why a finding does not count.
pub enum Suppression {
    Waived {
        reason: String,
        authority: String,
    },
    /// The base had it too.
    AtBase,
}

/// Suppressions come first. Only a finding that still counts may stand in for another, or for
/// undecided checks, so that suppressing one fault never hides a second.
pub fn settle(
    judgement: Judgement,
    suppression: impl Fn(&Finding) -> Option<Suppression>,
) -> Results {
    let Judgement {
        mut hits,
        mut undecided,
        passed,
        held,
        ..
    } = judgement;
    let mut results = Results {
        passed,
        held,
        ..Results::default()
    };
    let mut old = Vec::new();
    for hit in std::mem::take(&mut hits) {
        match suppression(&hit.finding) {
            None => hits.push(hit),
            Some(Suppression::AtBase) => old.push(hit),
            Some(Suppression::Waived { reason, authority }) => results.waived.push(Waived {
                finding: hit.finding,
                reason,
                authority,
            }),
        }
    }
    let mut old_checks = Vec::new();
    for check in std::mem::take(&mut undecided) {
        match suppression(&check.finding) {
            Some(Suppression::Waived { reason, authority }) => results.waived.push(Waived {
                finding: check.finding,
                reason,
                authority,
            }),
            Some(Suppression::AtBase) => old_checks.push(check),
            None => undecided.push(check),
        }
    }
    // They are counted as a plain run would report them.
    drop_yielding(&mut old);
    results.old = fold_undecided(&mut old, old_checks).len() + merge(old).len();

    if hits.iter().any(stands_alone) {
        hits.retain(stands_alone);
        undecided.clear();
        results.passed.clear();
        results.held.clear();
    }
    drop_yielding(&mut hits);
    let unanswered = fold_undecided(&mut hits, undecided);
    results.findings = merge(hits);
    results.findings.extend(unanswered);
    results
        .findings
        .sort_by(|one, other| one.order().cmp(&other.order()));
    results
}

fn stands_alone(hit: &Hit) -> bool {
    hit.rule.conditions().alone && hit.finding.severity == Severity::Error
}

/// For each rule, and each verdict that its findings lead to, their tasks.
type Fired = HashMap<(String, Verdict), HashSet<Option<String>>>;

fn drop_yielding(hits: &mut Vec<Hit>) {
    if hits
        .iter()
        .all(|hit| hit.rule.conditions().yields_to.is_empty())
    {
        return;
    }
    let mut fired = Fired::new();
    for Hit { finding, .. } in hits.iter() {
        let kind = (finding.rule.id.clone(), finding.verdict());
        fired.entry(kind).or_default().insert(finding.task.clone());
    }
    hits.retain(|hit| !yields(hit, &fired));
}

/// A rule that it yields to has a finding at least as grave, on the same task or on the plan.
fn yields(hit: &Hit, fired: &Fired) -> bool {
    let finding = &hit.finding;
    let selectors = &hit.rule.conditions().yields_to;
    fired.iter().any(|((other_rule, verdict), tasks)| {
        let is_named = selectors
            .iter()
            .any(|selector| covers(selector, other_rule));
        let is_same_task =
            finding.task.is_none() || tasks.contains(&None) || tasks.contains(&finding.task);
        is_named && is_same_task && *other_rule != hit.rule.id && *verdict >= finding.verdict()
    })
}

/// Counts undecided checks on the hit that reports their cause. Gives one finding for each other cause.
fn fold_undecided(hits: &mut [Hit], undecided: Vec<Undecided>) -> Vec<Finding> {
    let mut hit_of_subject: HashMap<Address, usize> = HashMap::new();
    for (index, hit) in hits.iter().enumerate() {
        if let Some(subject) = hit.subject {
            hit_of_subject.insert(subject, index);
        }
    }
    let mut unanswered = Vec::new();
    for check in undecided {
        let hit = hit_of_subject.get(&check.cause);
        match hit.map(|index| &mut hits[*index].finding) {
            Some(answer) if answer.severity >= check.finding.severity => answer.undecided += 1,
            _ => unanswered.push((Some(check.cause), check.finding)),
        }
    }
    let mut findings: Vec<Finding> = grouped(unanswered).into_iter().map(gravest_of).collect();
    let answers = hits.iter_mut().map(|hit| &mut hit.finding);
    for finding in answers.chain(&mut findings) {
        if finding.undecided > 0 {
            finding.message +=
                &format!(" ({} left undecided)", counted(finding.undecided, "check"));
        }
    }
    findings
}

struct Group {
    first: Finding,
    others: Vec<Finding>,
}

/// Gathers the findings that have the same key, in the order of the first of each. One with no key stays alone.
fn grouped<K: Eq + std::hash::Hash>(findings: Vec<(Option<K>, Finding)>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut positions: HashMap<K, usize> = HashMap::new();
    for (key, finding) in findings {
        match key.map(|key| positions.entry(key)) {
            Some(Entry::Occupied(position)) => {
                groups[*position.get()].others.push(finding);
                continue;
            }
            Some(Entry::Vacant(position)) => {
                position.insert(groups.len());
            }
            None => {}
        }
        groups.push(Group {
            first: finding,
            others: Vec::new(),
        });
    }
    groups
}

fn gravest_of(group: Group) -> Finding {
    let count = group.others.len() + 1;
    let mut gravest = group.first;
    for other in group.others {
        if other.severity > gravest.severity {
            gravest = other;
        }
    }
    gravest.undecided = count;
    gravest
}

/// Joins the findings of a `merge` check that have the same remedy.
fn merge(hits: Vec<Hit>) -> Vec<Finding> {
    let mut keyed = Vec::new();
    for hit in hits {
        let help = &hit.finding.help;
        let key = hit.merge_key.map(|branch| (branch, help.clone()));
        keyed.push((key, hit.finding));
    }
    grouped(keyed).into_iter().map(joined).collect()
}

fn joined(Group { mut first, others }: Group) -> Finding {
    if others.is_empty() {
        return first;
    }
    let mut seen = HashSet::from([first.task.as_deref()]);
    let mut other_tasks = Vec::new();
    for task in others.iter().filter_map(|other| other.task.as_deref()) {
        if seen.insert(Some(task)) {
            other_tasks.push(task);
        }
    }
    let mut remark = format!("and {} more like it", others.len());
    if !other_tasks.is_empty() {
        remark += &format!(": {}", listed(other_tasks, TASKS_NAMED));
    }
    first.message += &format!(" ({remark})");
    for fix in others.iter().filter_map(|other| other.fix.as_ref()) {
        match &mut first.fix {
            Some(joined) => joined.edits.extend(fix.edits.iter().cloned()),
            None => first.fix = Some(fix.clone()),
        }
    }
    if let Some(joined) = &mut first.fix {
        joined.drop_overlaps();
    }
    for other in others.into_iter().take(RELATED_PLACES) {
        first.related.push(Related {
            place: other.place,
            message: other.label.unwrap_or_default(),
        });
    }
    first
}
