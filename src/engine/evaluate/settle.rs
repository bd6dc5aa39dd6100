//! From all that fired to what is reported: one cause gives one finding.

use std::collections::{HashMap, HashSet};

use super::{Address, Doubt, Hit, Judgement, RELATED_PLACES};
use crate::engine::rules::covers;
use crate::finding::{Finding, Related, Results, Severity, Waived};
use crate::text::{counted, listed};

/// Why a finding does not count.
pub enum Excuse {
    Waived {
        reason: String,
        authority: String,
    },
    /// The base had it too.
    Old,
}

/// Excuses come first. Only a finding that still counts may stand in for another, or for undecided
/// checks, so that excusing one fault never hides a second.
pub fn settle(judgement: Judgement, mut excuse: impl FnMut(&Finding) -> Option<Excuse>) -> Results {
    let mut settled = Results {
        passed: judgement.passed,
        held: judgement.held,
        ..Results::default()
    };
    let mut counts = |finding: &Finding| match excuse(finding) {
        None => true,
        Some(Excuse::Old) => {
            settled.old += 1;
            false
        }
        Some(Excuse::Waived { reason, authority }) => {
            settled.waived.push(Waived {
                finding: finding.clone(),
                reason,
                authority,
            });
            false
        }
    };
    let mut hits = judgement.hits;
    let mut doubts = judgement.doubts;
    hits.retain(|hit| counts(&hit.finding));
    doubts.retain(|doubt| counts(&doubt.finding));

    let stands_alone = |hit: &Hit| hit.rule.file.alone && hit.finding.severity == Severity::Error;
    if hits.iter().any(stands_alone) {
        hits.retain(stands_alone);
        doubts.clear();
        settled.passed.clear();
        settled.held.clear();
    }
    drop_yielding(&mut hits);
    let unanswered = fold_doubts(&mut hits, doubts);
    settled.findings = merge(hits);
    settled.findings.extend(unanswered);
    settled
        .findings
        .sort_by(|one, other| one.order().cmp(&other.order()));
    settled
}

fn drop_yielding(hits: &mut Vec<Hit>) {
    if hits.iter().all(|hit| hit.rule.file.yields_to.is_empty()) {
        return;
    }
    // For each rule and verdict that its findings lead to, their tasks.
    let mut fired = HashMap::<_, HashSet<Option<String>>>::new();
    for Hit { finding, .. } in hits.iter() {
        fired
            .entry((finding.rule.id.clone(), finding.verdict()))
            .or_default()
            .insert(finding.task.clone());
    }
    hits.retain(|Hit { finding, rule, .. }| {
        !fired.iter().any(|((other, verdict), tasks)| {
            let same_task =
                finding.task.is_none() || tasks.contains(&None) || tasks.contains(&finding.task);
            *verdict >= finding.verdict()
                && *other != rule.id
                && rule.file.yields_to.iter().any(|it| covers(it, other))
                && same_task
        })
    });
}

/// Counts undecided checks on the finding that reports their cause. Gives one finding for each other cause.
fn fold_doubts(hits: &mut [Hit], doubts: Vec<Doubt>) -> Vec<Finding> {
    let owners: HashMap<Address, usize> = hits
        .iter()
        .enumerate()
        .filter_map(|(index, hit)| Some((hit.subject?, index)))
        .collect();
    let (mut unanswered, mut by_cause) = (Vec::<Finding>::new(), HashMap::new());
    for Doubt { cause, finding } in doubts {
        let owner = owners
            .get(&cause)
            .map(|index| &mut hits[*index].finding)
            .filter(|owner| owner.severity >= finding.severity);
        if let Some(owner) = owner {
            owner.undecided += 1;
            continue;
        }
        let index = *by_cause.entry(cause).or_insert(unanswered.len());
        match unanswered.get_mut(index) {
            Some(first) if first.severity >= finding.severity => first.undecided += 1,
            Some(first) => {
                *first = Finding {
                    undecided: first.undecided + 1,
                    ..finding
                }
            }
            None => unanswered.push(Finding {
                undecided: 1,
                ..finding
            }),
        }
    }
    for finding in hits
        .iter_mut()
        .map(|hit| &mut hit.finding)
        .chain(&mut unanswered)
        .filter(|finding| finding.undecided > 0)
    {
        finding.message += &format!(" ({} left undecided)", counted(finding.undecided, "check"));
    }
    unanswered
}

/// Joins the findings of a `merge` check that have the same remedy.
fn merge(hits: Vec<Hit>) -> Vec<Finding> {
    let (mut groups, mut by_key) = (Vec::<(Finding, Vec<Finding>)>::new(), HashMap::new());
    for Hit {
        finding, merge_key, ..
    } in hits
    {
        let key = merge_key.map(|key| (key, finding.help.clone()));
        let index = key.map_or(groups.len(), |key| {
            *by_key.entry(key).or_insert(groups.len())
        });
        match groups.get_mut(index) {
            Some((_, others)) => others.push(finding),
            None => groups.push((finding, Vec::new())),
        }
    }
    let join = |(mut first, others): (Finding, Vec<Finding>)| {
        let mut seen = HashSet::from([first.task.as_deref()]);
        let tasks: Vec<&str> = others
            .iter()
            .filter_map(|it| it.task.as_deref())
            .filter(|task| seen.insert(Some(task)))
            .collect();
        first.message += &match (others.len(), tasks.len()) {
            (0, _) => String::new(),
            (more, 0) => format!(" (and {more} more like it)"),
            (more, _) => format!(" (and {more} more like it: {})", listed(tasks, 12)),
        };
        first.related.extend(
            others
                .into_iter()
                .take(RELATED_PLACES)
                .map(|other| Related {
                    place: other.place,
                    message: other.label.unwrap_or_default(),
                }),
        );
        first
    };
    groups.into_iter().map(join).collect()
}
