//! Decides which plans are checked, and under which policy.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Request;
use super::policy::{Policies, Policy};
use super::targets::Targets;
use crate::evidence::changes::{Change, Changes, Comparison};
use crate::facts::Problem;
use crate::formats::{Location, Search};
use crate::source::Span;
use crate::text::listed;

const PATHS_NAMED: usize = 5;

/// A plan to check.
pub struct Job {
    pub change: Change,
    pub regime: Regime,
    /// For a plan that moved: that of its new place, if it is another.
    pub second_regime: Option<Regime>,
    /// It is the first plan that still exists.
    pub is_first: bool,
    pub is_out_of_reach: bool,
}

/// A policy, as it applies to one plan.
pub struct Regime {
    pub policy: Arc<Policy>,
    /// The folder that waivers know the plan by. `None` if it has taken another plan's name.
    pub waived_as: Option<PathBuf>,
    /// The plan fell under this policy at the base, so the faults that it had there are old.
    pub had_the_plan: bool,
}

pub struct Agenda<'a> {
    pub request: &'a Request,
    pub search: Search<'a>,
    pub policies: Policies<'a>,
    /// The folder that the run as a whole belongs to.
    pub home: PathBuf,
    pub jobs: Vec<Job>,
    /// What got in the way of the run as a whole.
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
    /// The plans that would be checked, if the configuration did not exclude them.
    pub excluded: Vec<Location>,
    /// The plans whose configuration is broken, each with the cause.
    pub unconfigured: Vec<(Location, String)>,
}

impl<'a> Agenda<'a> {
    pub fn new(
        request: &'a Request,
        targets: Targets<'a>,
        home: PathBuf,
        mut policies: Policies<'a>,
        comparison: Option<&Comparison<'_>>,
    ) -> Result<Self> {
        let mut broken = policies.for_root(&home).err();
        let is_excluded = |plan: &Location| {
            let roots = [&home, &plan.root];
            roots.into_iter().any(|root| {
                policies
                    .for_root(root)
                    .is_ok_and(|policy| policy.excludes(plan))
            })
        };
        let mut changes = changes(request, &targets.search, comparison, is_excluded);
        let mut agenda = Self {
            request,
            search: targets.search,
            policies,
            home,
            jobs: Vec::new(),
            problems: targets.problems,
            notes: Vec::new(),
            excluded: Vec::new(),
            unconfigured: Vec::new(),
        };
        let found_plans = !changes.changed.is_empty();
        for change in std::mem::take(&mut changes.changed) {
            let plan = change.location().clone();
            if let Err(error) = agenda.add(change, &changes) {
                agenda.unconfigured.push((plan, format!("{error:#}")));
                broken.get_or_insert(error);
            }
        }
        // With no other plan to report on, a broken configuration is a usage error.
        if let Some(error) = broken {
            if agenda.jobs.is_empty() {
                return Err(error);
            }
            if agenda.unconfigured.is_empty() {
                agenda
                    .problems
                    .push(Problem::new("configuration", format!("{error:#}")));
            }
        }
        agenda.note_ignored(changes.ignored)?;
        for (plan, cause) in changes.unseen {
            if agenda.takes_in(&plan)? {
                let problem = request.problem_with(&plan.folder, "unseen-plan", &cause);
                agenda.problems.push(problem);
            }
        }
        if agenda.jobs.is_empty() {
            agenda.explain_no_jobs(found_plans, comparison);
        }
        agenda.check_candidate()?;
        Ok(agenda)
    }

    /// A plan answers to the policy of each place that it has had, so that moving it never takes it out of the gate.
    fn add(&mut self, change: Change, changes: &Changes) -> Result<()> {
        let is_named = self.search.named.contains(change.location());
        let mut regimes: Vec<Regime> = Vec::new();
        if let Some(before) = change.before()
            && let Some(policy) = self.policy_unless_excluded(before, is_named)?
        {
            regimes.push(Regime {
                policy,
                waived_as: Some(before.folder.clone()),
                had_the_plan: true,
            });
        }
        if let Some(now) = change.now()
            && let Some(policy) = self.policy_unless_excluded(now, is_named)?
            && !regimes
                .iter()
                .any(|regime| Arc::ptr_eq(&regime.policy, &policy))
        {
            let mut namesakes = changes.names_at_base.get(&now.name()).into_iter().flatten();
            let takes_a_name = namesakes.any(|other| Some(other) != change.before());
            regimes.push(Regime {
                policy,
                waived_as: (!takes_a_name).then(|| now.folder.clone()),
                had_the_plan: false,
            });
        }
        let mut regimes = regimes.into_iter();
        let Some(regime) = regimes.next() else {
            self.excluded.push(change.location().clone());
            return Ok(());
        };
        self.jobs.push(Job {
            regime,
            second_regime: regimes.next(),
            is_first: change.now().is_some() && !self.jobs.iter().any(|job| job.is_first),
            is_out_of_reach: changes.out_of_reach.contains(change.location()),
            change,
        });
        Ok(())
    }

    fn takes_in(&mut self, plan: &Location) -> Result<bool> {
        let is_named = self.search.named.contains(plan);
        Ok(self.policy_unless_excluded(plan, is_named)?.is_some())
    }

    fn policy_unless_excluded(
        &mut self,
        plan: &Location,
        is_named: bool,
    ) -> Result<Option<Arc<Policy>>> {
        let may_exclude = !is_named || self.request.options.force_exclude;
        if may_exclude && self.policies.for_home(&self.home)?.excludes(plan) {
            return Ok(None);
        }
        let policy = self.policies.for_root(&plan.root)?;
        if may_exclude && policy.excludes(plan) {
            return Ok(None);
        }
        Ok(Some(policy))
    }

    fn note_ignored(&mut self, plans: Vec<Location>) -> Result<()> {
        let mut folders = Vec::new();
        for plan in plans {
            if self.takes_in(&plan)? {
                folders.push(plan.folder);
            }
        }
        if let Some(first) = folders.first() {
            self.problems.push(Problem {
                span: Some(Span::of_path(first.clone())),
                ..Problem::new("ignored-plans", self.listed(&folders))
            });
        }
        Ok(())
    }

    /// With no job, `found_plans` means that the configuration excludes them all.
    fn explain_no_jobs(&mut self, found_plans: bool, comparison: Option<&Comparison<'_>>) {
        if found_plans && !self.search.named.is_empty() {
            self.notes
                .push("The configuration excludes the plans that were named.".to_owned());
            return;
        }
        if !self.problems.is_empty() || !self.search.unresolved.is_empty() {
            return;
        }
        if let (Some(comparison), Some(base)) = (comparison, &self.request.options.base) {
            let subject = if found_plans {
                "The configuration excludes every plan that"
            } else if self.search.searched.contains(&comparison.top) {
                "No plan"
            } else {
                "No plan of those asked for"
            };
            self.notes.push(format!(
                "{subject} has changed since the merge base with {base}."
            ));
        } else if self.request.options.staged && self.request.paths.is_empty() {
            self.notes.push("No plan has a staged change.".to_owned());
        } else if !self.request.repository {
            let places = self.listed(self.request.targets());
            let mut detail = format!("there is no plan in `{places}`");
            if found_plans {
                detail += " that the configuration does not exclude";
            }
            self.problems.push(Problem::new("no-plans", detail));
        }
    }

    fn check_candidate(&self) -> Result<()> {
        let Some(candidate) = &self.request.options.candidate else {
            return Ok(());
        };
        let candidate = self.request.absolute(candidate);
        if !self.search.tree.exists(&candidate) {
            bail!(
                "the candidate {} does not exist",
                self.request.shown(&candidate)
            );
        }
        let fits = match &self.jobs[..] {
            [job] => job
                .change
                .now()
                .is_some_and(|plan| plan.format.takes_candidate()),
            _ => false,
        };
        if !fits && self.search.unresolved.is_empty() {
            bail!("--candidate needs exactly one Deep Work Plan to check; name it with --plan");
        }
        Ok(())
    }

    pub fn listed(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
        let shown = paths
            .into_iter()
            .map(|path| self.request.shown(path.as_ref()));
        listed(shown, PATHS_NAMED)
    }
}

fn changes(
    request: &Request,
    search: &Search<'_>,
    comparison: Option<&Comparison<'_>>,
    is_excluded: impl FnMut(&Location) -> bool,
) -> Changes {
    match comparison {
        Some(comparison) => comparison.changes(search, is_excluded),
        // The base could not be opened, which the run reports.
        None if request.options.base.is_some() => Changes::default(),
        None => {
            let plans = search.named.union(&search.plans).cloned();
            Changes {
                changed: plans.map(Change::Added).collect(),
                ..Changes::default()
            }
        }
    }
}
