//! Checks one plan, or the repository: read, evaluate, settle.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use jiff::Timestamp;

use super::agenda::{Job, Regime};
use super::branch::{Earlier, Walk, surroundings};
use super::old_findings::OldFindings;
use super::policy::Policy;
use super::run_logs::Reproductions;
use super::witnesses::Witnesses;
use super::{Request, anchor};
use crate::engine::evaluate::{Judgement, Suppression, Surroundings, evaluate, settle};
use crate::evidence::changes::{Comparison, has_main_file};
use crate::evidence::history;
use crate::evidence::witness::work::Git;
use crate::evidence::witness::{commits, counts, proof};
use crate::facts::{Facts, NO_FORMAT, Problem};
use crate::finding::{
    Activity, PlanReport, Progress, RepositoryReport, Results, TaskReport, Verdict,
};
use crate::formats::history::Version;
use crate::formats::{self, Context, Location, repo};
use crate::source::git::Repositories;
use crate::source::{Listings, Revision, Tree};

pub struct Judge<'a> {
    pub tree: &'a dyn Tree,
    pub request: &'a Request,
    pub comparison: Option<&'a Comparison<'a>>,
    /// With `--staged`: HEAD.
    pub committed: Option<&'a Revision>,
    pub repositories: &'a Repositories,
    pub listings: Listings,
    pub witnesses: Witnesses,
    pub reproductions: Reproductions,
    pub candidate: Option<PathBuf>,
    pub now: Timestamp,
}

impl Judge<'_> {
    /// Reads and witnesses a plan, which gives the facts as a rule sees them.
    pub fn read_facts<'j>(&'j self, job: &'j Job, regime: &'j Regime) -> (Facts, Option<Walk<'j>>) {
        let context = self.context(&regime.policy);
        let location = job.change.location();
        let mut facts = match job.change.now() {
            Some(now) => formats::read_plan(&context, now),
            None => context.blank_facts(location.name(), &location.folder, &location.root),
        };
        let base = self.base_context(&regime.policy).zip(job.change.before());
        let base = base.map(|(context, location)| {
            let tree = context.tree;
            Earlier::new(
                formats::read_plan(&context, location),
                Version { tree, location },
            )
        });
        let now = job.change.now().map(|location| Version {
            tree: self.tree,
            location,
        });
        let mut walk = None;
        if let (Some(comparison), Some(now)) = (self.comparison, &now) {
            let active = &regime.policy.active;
            walk = Walk::run(context, active, comparison, base.as_ref(), &mut facts, now);
        }
        if let Some(base) = base {
            history::attach(&mut facts, now.as_ref(), base.facts, &base.version, true);
        }
        if self.comparison.is_some() {
            history::mark_newly_done(&mut facts);
        }
        if let Some(plan) = job.change.now() {
            self.witness(&context, plan, job.is_first, &mut facts);
        }
        self.settle_proof(regime, &facts);
        facts.run.out_of_reach = job.is_out_of_reach;
        (facts, walk)
    }

    /// Adds what transcripts and git say. The first plan also carries what concerns the branch as a whole.
    fn witness(&self, context: &Context<'_>, plan: &Location, is_first: bool, facts: &mut Facts) {
        if context.has_transcripts {
            self.witnesses.attach(self.request, context, plan, facts);
        }
        counts::attach(&facts.plan, context.runs);
        if !self.request.options.run_logs.is_empty() {
            self.reproductions
                .attach(self.request, context, plan, facts);
        }
        if let Some(repository) = context.repository(&plan.root) {
            let git = Git {
                tree: self.tree,
                repository: &repository,
            };
            commits::attach(git, context.runs, plan, self.comparison, is_first, facts);
        }
    }

    fn settle_proof(&self, regime: &Regime, facts: &Facts) {
        let waivers = &regime.policy.waivers;
        let waive = waivers.for_plan(regime.waived_as.as_deref(), self.now);
        proof::settle(&facts.plan, |rule, task| waive(rule, task).is_some());
    }

    /// A crash in one plan's checks leaves that plan unverified, and spoils no other.
    pub fn check_plan(&self, job: &Job) -> PlanReport {
        let check = || {
            let mut report = self.check_at_rest(job, &job.regime);
            // A plan that moved must pass under the policies of both its places.
            if let Some(regime) = &job.second_regime {
                let second = self.check_at_rest(job, regime);
                report.results.add_missing(second.results);
            }
            report
        };
        catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| {
            let plan = job.change.location();
            let problem = Problem {
                path: plan.name(),
                ..Problem::new("unreadable", "plancheck crashed on it, which is a bug")
            };
            self.report_problems(plan.name(), &plan.folder, vec![problem], &job.regime.policy)
        })
    }

    /// Half of a Markdown file looks like a whole one. So a fault in records that were written a moment ago counts
    /// only once they have stayed as they are.
    fn check_at_rest(&self, job: &Job, regime: &Regime) -> PlanReport {
        let mut last_seen = None;
        for _ in 0..formats::ATTEMPTS {
            let started = SystemTime::now();
            let (report, written_at) = self.check_at(job, regime);
            let is_fresh = written_at.is_some_and(|time| {
                (started - formats::WRITE_TIME..=SystemTime::now()).contains(&time)
            });
            if !is_fresh
                || self.request.is_at_rest
                || written_at == last_seen
                || report.results.verdict() == Verdict::Conformant
            {
                return report;
            }
            last_seen = written_at;
            std::thread::sleep(formats::WRITE_TIME);
        }
        let plan = job.change.location();
        let problems = vec![formats::kept_changing()];
        self.report_problems(plan.name(), &plan.folder, problems, &regime.policy)
    }

    /// Also gives when the plan was last written.
    fn check_at(&self, job: &Job, regime: &Regime) -> (PlanReport, Option<SystemTime>) {
        let policy = &regime.policy;
        let waived_as = regime.waived_as.as_deref();
        let location = job.change.location();
        let here = surroundings(self.tree, location);
        let (mut facts, walk) = self.read_facts(job, regime);
        let removed = job.change.now().is_none();
        let mut judgement = if removed {
            evaluate(&policy.active, &facts, here)
        } else {
            evaluate_to_a_decision(policy, &mut facts, here)
        };
        let old = self.old_findings(job, regime, &facts).unwrap_or_default();
        if let Some(base) = &facts.base {
            // A record that was broken at the base has nothing to be compared with, and mending it is no fault.
            let broken = base
                .problems
                .iter()
                .filter(|problem| !removed && !problem.not_fetched);
            judgement.forgive(&broken.map(AsRef::as_ref).collect::<Vec<_>>());
        }
        if let Some(walk) = walk {
            walk.finish(&mut judgement);
        }
        let results = self.results(judgement, waived_as, policy, &old);
        let mut report = self.plan_report(&facts, &location.folder, results);
        report.name_in_waiver = policy.path_of(location);
        if removed && let Some(base) = &facts.base {
            report.removed = true;
            report.generation = base.plan.generation;
        }
        if self.comparison.is_some() {
            report.change = Some(history::summary(location.format, &facts));
        }
        (report, facts.written_at)
    }

    /// The earlier version is read anew, since what git shows of its work counts too.
    fn old_findings(&self, job: &Job, regime: &Regime, facts: &Facts) -> Option<OldFindings> {
        let (tree, location) = match (self.comparison, self.committed) {
            _ if !self.request.options.new_only => return None,
            (Some(comparison), _) => (
                &comparison.base,
                job.change.before().filter(|_| regime.had_the_plan)?,
            ),
            (_, committed) => (
                committed?,
                job.change
                    .now()
                    .filter(|plan| committed.is_some_and(|tree| has_main_file(tree, plan)))?,
            ),
        };
        let context = Context {
            compared: false,
            ..self.context(&regime.policy).in_tree(tree)
        };
        let mut base = formats::read_plan(&context, location);
        counts::attach(&base.plan, context.runs);
        if let Some(repository) = context.repository(&location.root) {
            let git = Git {
                tree,
                repository: &repository,
            };
            commits::attach(git, context.runs, location, None, false, &mut base);
        }
        self.settle_proof(regime, &base);
        let closed = history::closed_since(Some(&base), facts);
        Some(OldFindings::of(
            &regime.policy,
            &base,
            surroundings(tree, location),
            closed,
        ))
    }

    pub fn check_repository(&self, root: &Path, policy: &Policy) -> RepositoryReport {
        let environment = &self.request.environment;
        let mut old = OldFindings::default();
        if self.request.options.new_only
            && let Some(context) = self.base_context(policy)
        {
            let base = repo::read(&context, root, environment);
            old = OldFindings::of(policy, &base, at_root(context.tree, root), HashSet::new());
        }
        let mut facts = repo::read(&self.context(policy), root, environment);
        let judgement = evaluate_to_a_decision(policy, &mut facts, at_root(self.tree, root));
        let mut results = self.results(judgement, Some(root), policy, &old);
        anchor::in_the_plan(self.tree, &mut results, None);
        RepositoryReport {
            name: facts.plan.name,
            results,
        }
    }

    /// Reports problems that belong to no plan's files.
    pub fn report_problems(
        &self,
        name: String,
        folder: &Path,
        problems: Vec<Problem>,
        policy: &Policy,
    ) -> PlanReport {
        let facts = self.context(policy).problem_facts(name, folder, problems);
        let mut judgement = evaluate(&policy.active, &facts, at_root(self.tree, folder));
        judgement.passed.clear();
        self.plan_report(&facts, folder, settle(judgement, |_| None))
    }

    fn context<'c>(&'c self, policy: &'c Policy) -> Context<'c> {
        Context {
            tree: self.tree,
            listings: Some(&self.listings),
            repositories: self.repositories,
            vocabulary: &policy.rules.library.vocabulary,
            phrases: &policy.rules.library.phrases,
            runs: &policy.rules.library.runs,
            required_proof: policy.required_proof,
            has_transcripts: !self.request.options.transcripts.is_empty(),
            directory: &self.request.directory,
            git: self.request.options.git,
            now: self.now,
            profile: policy.profile,
            stale_after: policy.stale_after,
            tracked_plans: policy.tracked_plans,
            compared: self.comparison.is_some(),
            candidate: self.candidate.as_deref(),
        }
    }

    fn base_context<'c>(&'c self, policy: &'c Policy) -> Option<Context<'c>> {
        Some(Context {
            compared: false,
            ..self.context(policy).in_tree(&self.comparison?.base)
        })
    }

    fn results(
        &self,
        judgement: Judgement,
        waived_as: Option<&Path>,
        policy: &Policy,
        old: &OldFindings,
    ) -> Results {
        let waive = policy.waivers.for_plan(waived_as, self.now);
        settle(judgement, |finding| {
            waive(&finding.rule.id, finding.task.as_deref())
                .or_else(|| old.has(finding).then_some(Suppression::AtBase))
        })
    }

    fn plan_report(&self, facts: &Facts, folder: &Path, mut results: Results) -> PlanReport {
        let plan = &facts.plan;
        let main_file = plan.span.as_ref().filter(|span| span.source.was_read());
        let any_file = main_file.or_else(|| plan.files.first()?.span.as_ref());
        let path = any_file.map(|span| span.source.path.as_path());
        anchor::in_the_plan(self.tree, &mut results, path);
        PlanReport {
            name: plan.name.clone(),
            folder: folder.to_owned(),
            name_in_waiver: plan.name.clone(),
            generation: plan.generation,
            standard: plan.standard.clone(),
            progress: plan.progress.get().map(|progress| Progress {
                completed: progress.completed,
                total: progress.total,
            }),
            activity: Activity {
                status: plan.status.get().copied(),
                current: plan.current_title.clone(),
                blocker: plan.blocker.clone(),
                last: plan.last_activity.get().copied(),
                is_active: false,
            },
            tasks: plan.tasks.items().iter().map(TaskReport::of).collect(),
            claims: TaskReport::of(&plan.whole).claims,
            was_found: any_file.is_some(),
            removed: false,
            change: None,
            results,
        }
    }
}

fn at_root<'a>(tree: &'a dyn Tree, root: &'a Path) -> Surroundings<'a> {
    let folder = root;
    Surroundings { tree, folder, root }
}

/// A plan that no rule decided anything about must not pass.
fn evaluate_to_a_decision(
    policy: &Policy,
    facts: &mut Facts,
    surroundings: Surroundings<'_>,
) -> Judgement {
    let judgement = evaluate(&policy.active, facts, surroundings);
    let was_judged = judgement.decided && facts.plan.format != NO_FORMAT;
    if was_judged || judgement.withholds_a_pass() {
        return judgement;
    }
    let problem = Problem::new(
        "nothing-decided",
        "none of the selected rules could decide anything about it",
    );
    facts.problems.push(Rc::new(problem));
    evaluate(&policy.active, facts, surroundings)
}
