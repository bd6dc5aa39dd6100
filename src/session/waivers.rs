//! Applies a configuration's waivers, and finds those that are of no use.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use globset::GlobMatcher;
use jiff::Timestamp;

use super::config::{Waiver, glob};
use crate::engine::evaluate::{Active, Suppression};
use crate::engine::rules::RuleSet;
use crate::facts::Problem;
use crate::source::stored::StoredFile;
use crate::source::{Source, paths};

struct Tracked {
    waiver: Waiver,
    rule_ids: Vec<String>,
    plan_was_checked: AtomicBool,
    was_used: AtomicBool,
}

pub struct Waivers {
    all: Vec<Tracked>,
    /// Their positions, by their plan read as a folder's name and as a path.
    by_plan: HashMap<PathBuf, Vec<usize>>,
    /// The plans that are given as globs, each with its waiver's position.
    globs: Vec<(GlobMatcher, usize)>,
    stored: StoredFile,
    at_base: bool,
}

impl Tracked {
    fn is_expired(&self, now: Timestamp) -> bool {
        let expiry = self.waiver.expires.as_ref();
        expiry.is_some_and(|expiry| now > expiry.last_moment)
    }

    /// A rule that only some runs use may well have use for the waiver in those, unless it names no plan.
    fn rule_was_run(&self, active: &[Active], saw_repository: bool) -> bool {
        let always_runs = |active: &Active| {
            let rule = active.rule.file();
            rule.needs.is_none() && (saw_repository || *rule.applies != ["repo"])
        };
        let was_run = |id: &String| {
            active
                .iter()
                .any(|active| active.rule.id == *id && always_runs(active))
        };
        let may_name_repository = self.waiver.plans.0.iter().any(|plan| plan == ".");
        if self.plan_was_checked.load(Ordering::Relaxed) || may_name_repository {
            self.rule_ids.iter().all(was_run)
        } else {
            self.rule_ids.iter().any(was_run)
        }
    }

    fn problem(&self, rule_was_run: bool, now: Timestamp) -> Option<Problem> {
        let waiver = &self.waiver;
        let subject = format!(
            "the waiver of {} for {}",
            waiver.rules.get_ref(),
            waiver.plans
        );
        if let Some(expiry) = &waiver.expires
            && self.is_expired(now)
        {
            let detail = format!("{subject} expired on {}", expiry.written);
            return Some(Problem::new("waiver-expired", detail));
        }
        if rule_was_run && !self.was_used.load(Ordering::Relaxed) {
            let detail = format!("{subject} matches no finding");
            return Some(Problem::new("waiver-unused", detail));
        }
        None
    }
}

impl Waivers {
    pub fn new(
        waivers: Vec<Waiver>,
        rules: &RuleSet,
        stored: StoredFile,
        at_base: bool,
    ) -> Result<Self> {
        let mut all = Vec::new();
        let mut by_plan: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        let mut globs = Vec::new();
        for (position, waiver) in waivers.into_iter().enumerate() {
            for plan in &waiver.plans.0 {
                for name in [plan.into(), paths::tidy(&stored.path.with_file_name(plan))] {
                    by_plan.entry(name).or_default().push(position);
                }
                globs.extend(glob(plan).map(|glob| (glob, position)));
            }
            let refuse = |error| stored.error_at(waiver.rules.span().start, error);
            all.push(Tracked {
                rule_ids: waiver.rule_ids(rules).map_err(refuse)?,
                waiver,
                plan_was_checked: AtomicBool::new(false),
                was_used: AtomicBool::new(false),
            });
        }
        Ok(Self {
            all,
            by_plan,
            globs,
            stored,
            at_base,
        })
    }

    /// Tells whether a rule is waived for a task of one plan, or for that plan as a whole. With no folder, none is.
    pub fn for_plan(
        &self,
        folder: Option<&Path>,
        now: Timestamp,
    ) -> impl Fn(&str, Option<&str>) -> Option<Suppression> {
        // By rule and task. Of two waivers for the same, the first.
        let mut in_force: HashMap<(&str, Option<&str>), usize> = HashMap::new();
        let positions = folder.map(|folder| self.positions_for(folder));
        for position in positions.unwrap_or_default() {
            let tracked = &self.all[position];
            tracked.plan_was_checked.store(true, Ordering::Relaxed);
            if tracked.is_expired(now) {
                continue;
            }
            let tasks: Vec<Option<&str>> = match &tracked.waiver.tasks {
                Some(tasks) => tasks.0.iter().map(|task| Some(task.as_str())).collect(),
                None => vec![None],
            };
            for task in tasks {
                for rule in &tracked.rule_ids {
                    in_force.entry((rule, task)).or_insert(position);
                }
            }
        }
        move |rule, task| {
            let position_for = |task| in_force.get(&(rule, task)).copied();
            let first = [task, None].into_iter().filter_map(position_for).min()?;
            let tracked = &self.all[first];
            tracked.was_used.store(true, Ordering::Relaxed);
            Some(Suppression::Waived {
                reason: tracked.waiver.reason.0.clone(),
                authority: tracked.waiver.authority.0.clone(),
            })
        }
    }

    fn positions_for(&self, folder: &Path) -> Vec<usize> {
        let name = paths::file_name(folder);
        let lists = [Path::new(&name), folder].map(|plan| self.by_plan.get(plan));
        let mut positions: Vec<usize> = lists.into_iter().flatten().flatten().copied().collect();
        let path = paths::relative(folder, self.stored.path.parent().unwrap_or(folder));
        for (glob, position) in &self.globs {
            let is_path = glob.glob().glob().contains('/');
            if glob.is_match(if is_path { &path } else { &name }) {
                positions.push(*position);
            }
        }
        positions.sort_unstable();
        positions
    }

    /// A waiver is judged if its plan was checked, or if the run saw every plan that it could name.
    pub fn problems(
        &self,
        active: &[Active],
        saw_every_plan: bool,
        saw_repository: bool,
        now: Timestamp,
    ) -> Vec<Problem> {
        let bytes = self.stored.text.clone().into_bytes();
        let source = Rc::new(Source::new(self.stored.path.clone(), bytes, self.at_base));
        let mut problems = Vec::new();
        for tracked in &self.all {
            let is_judged = saw_every_plan
                || (saw_repository && tracked.is_expired(now))
                || tracked.plan_was_checked.load(Ordering::Relaxed);
            let rule_was_run = tracked.rule_was_run(active, saw_repository);
            if is_judged && let Some(mut problem) = tracked.problem(rule_was_run, now) {
                problem.span = Some(source.span_of_saved(tracked.waiver.rules.span()));
                problems.push(problem);
            }
        }
        problems
    }
}
