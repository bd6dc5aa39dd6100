//! Checks one plan, or the repository: read, evaluate, settle.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;

use super::Request;
use super::policy::Policy;
use crate::discover::Location;
use crate::discover::changed::{Change, Comparison};
use crate::evaluate::{Excuse, Judgement, evaluate, settle};
use crate::facts::{Facts, Format, Problem};
use crate::git::Repositories;
use crate::read::history::{self, Version};
use crate::read::{self, Context};
use crate::report::{Activity, Finding, Outcome, Progress, Subject};
use crate::tree::Disk;

pub struct Judge<'a> {
    pub request: &'a Request,
    pub comparison: Option<&'a Comparison>,
    pub repositories: &'a Repositories,
    pub candidate: Option<&'a Path>,
    pub now: Timestamp,
}

/// How often the base had each finding.
type Baseline = HashMap<String, usize>;

impl Judge<'_> {
    fn context(&self, policy: &Policy) -> Context<'_> {
        Context {
            tree: &Disk,
            repositories: self.repositories,
            git: self.request.options.git,
            now: self.now,
            profile: policy.profile,
            stale_after: policy.stale_after,
            tracked_plans: policy.tracked_plans,
            compared: self.comparison.is_some(),
            candidate: self.candidate,
        }
    }

    fn base_context<'c>(&'c self, policy: &Policy, comparison: &'c Comparison) -> Context<'c> {
        Context {
            tree: &comparison.base,
            candidate: None,
            compared: false,
            ..self.context(policy)
        }
    }

    pub fn facts(&self, change: &Change, location: &Location, policy: &Policy) -> Facts {
        let context = self.context(policy);
        let mut facts = match &change.now {
            Some(now) => read::plan(&context, now),
            None => context.blank_facts(location.name(), &location.folder, &location.root),
        };
        if let (Some(comparison), Some(before)) = (self.comparison, &change.before) {
            let base = read::plan(&self.base_context(policy, comparison), before);
            let now = change.now.as_ref().map(|location| Version {
                tree: &Disk,
                location,
            });
            history::attach(
                &mut facts,
                now.as_ref(),
                base,
                &Version {
                    tree: &comparison.base,
                    location: before,
                },
            );
        }
        facts
    }

    /// A crash in one plan's checks leaves that plan unverified, and spoils no other.
    pub fn plan(&self, change: &Change, location: &Location, policy: &Policy) -> Subject {
        let check = || {
            let facts = self.facts(change, location, policy);
            let baseline = facts
                .base
                .as_deref()
                .map(|base| self.baseline(base, location, policy))
                .unwrap_or_default();
            self.judge(facts, location, policy, baseline, change.now.is_some())
        };
        catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| {
            let problem = Problem {
                path: location.name(),
                ..Problem::new("unreadable", "plancheck crashed on it, which is a bug")
            };
            self.problems(location.name(), location, vec![problem], policy)
        })
    }

    pub fn repository(&self, root: &Path, policy: &Policy) -> Subject {
        let (location, plans) = (
            Location::of_project(root),
            self.request.environment.plans_folder(root),
        );
        let base = self.comparison.map(|comparison| {
            read::repository(&self.base_context(policy, comparison), root, &plans)
        });
        let baseline = base
            .map(|base| self.baseline(&base, &location, policy))
            .unwrap_or_default();
        self.judge(
            read::repository(&self.context(policy), root, &plans),
            &location,
            policy,
            baseline,
            true,
        )
    }

    /// Reports problems that belong to no plan's files.
    pub fn problems(
        &self,
        name: String,
        location: &Location,
        problems: Vec<Problem>,
        policy: &Policy,
    ) -> Subject {
        let facts = self
            .context(policy)
            .problem_facts(name, &location.folder, problems);
        let mut judgement = evaluate(&policy.active, &facts, &location.folder);
        judgement.passed.clear();
        subject(&facts, location, policy, judgement, |_| None)
    }

    fn baseline(&self, base: &Facts, location: &Location, policy: &Policy) -> Baseline {
        let mut baseline = Baseline::new();
        if self.request.options.new_only {
            let hits = evaluate(&policy.active, base, &location.folder).hits;
            for hit in hits
                .iter()
                .filter(|hit| hit.finding.outcome == Outcome::Violated)
            {
                *baseline
                    .entry(likeness(&hit.finding, &base.plan.name))
                    .or_default() += 1;
            }
        }
        baseline
    }

    fn judge(
        &self,
        mut facts: Facts,
        location: &Location,
        policy: &Policy,
        mut baseline: Baseline,
        must_decide: bool,
    ) -> Subject {
        let mut judgement = evaluate(&policy.active, &facts, &location.folder);
        let was_judged = judgement.decided && facts.plan.format != Format::None;
        if must_decide && !was_judged && !judgement.withholds_a_pass() {
            facts.problems.push(Rc::new(Problem::new(
                "nothing-decided",
                "none of the selected rules could decide anything about it",
            )));
            judgement = evaluate(&policy.active, &facts, &location.folder);
        }
        let waive = policy.waivers.for_plan(location, self.now);
        subject(&facts, location, policy, judgement, |finding| {
            let was_at_base = || {
                baseline
                    .get_mut(&likeness(finding, &facts.plan.name))
                    .filter(|left| **left > 0)
                    .map(|left| *left -= 1)
            };
            waive(finding).or_else(|| {
                (finding.outcome == Outcome::Violated)
                    .then(was_at_base)
                    .flatten()
                    .map(|()| Excuse::Old)
            })
        })
    }
}

/// What stays the same when lines move and the plan's folder is renamed.
fn likeness(finding: &Finding, plan: &str) -> String {
    let wording = finding.message.replace(plan, "");
    let without_lines: String = wording
        .split("line ")
        .map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()))
        .collect();
    format!(
        "{} {:?} {:?} {without_lines}",
        finding.rule.id, finding.severity, finding.task
    )
}

fn subject(
    facts: &Facts,
    location: &Location,
    policy: &Policy,
    mut judgement: Judgement,
    excuse: impl FnMut(&Finding) -> Option<Excuse>,
) -> Subject {
    let settled = settle(&mut judgement, excuse);
    let (plan, removed) = (
        &facts.plan,
        facts
            .changes
            .as_ref()
            .is_some_and(|changes| changes.removed),
    );
    let main_file = plan
        .span
        .as_ref()
        .or(facts.repo.get().and_then(|repo| repo.agents.span.as_ref()))
        .filter(|span| span.source.text.is_some());
    Subject {
        name: plan.name.clone(),
        location: location.clone(),
        anchor: main_file
            .or_else(|| plan.files.first()?.span.as_ref())
            .map(|span| span.source.path.clone()),
        generation: facts
            .base
            .as_ref()
            .filter(|_| removed)
            .map_or(plan.generation, |base| base.plan.generation),
        progress: plan.progress.get().map(|it| Progress {
            completed: it.completed,
            total: it.total,
        }),
        activity: Activity {
            status: plan.status.get().copied(),
            current: plan.current_title.clone(),
            blocker: plan.blocker.clone(),
            last: plan.last_activity.get().copied(),
        },
        removed,
        findings: settled.findings,
        waived: settled.waived,
        old: settled.old,
        rules: policy.rules.clone(),
        passed: judgement.passed,
        held: judgement.held,
    }
}
