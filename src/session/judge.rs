//! Checks one plan, or the repository: read, evaluate, settle.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use super::agenda::{Job, Regime};
use super::baseline::Baseline;
use super::branch::{Earlier, Walk};
use super::policy::Policy;
use super::witnesses::Witnesses;
use super::{Request, anchor};
use crate::engine::evaluate::{Judgement, Suppression, Surroundings, evaluate, settle};
use crate::evidence::changes::Comparison;
use crate::evidence::history;
use crate::evidence::witness::proof;
use crate::facts::{Facts, NO_FORMAT, Problem};
use crate::finding::{Activity, PlanReport, Progress, RepositoryReport, Results, TaskReport};
use crate::formats::history::Version;
use crate::formats::{self, Context, Location, repo};
use crate::source::Tree;
use crate::source::git::Repositories;

pub struct Judge<'a> {
    pub tree: &'a dyn Tree,
    pub request: &'a Request,
    pub comparison: Option<&'a Comparison<'a>>,
    pub repositories: &'a Repositories,
    pub witnesses: Witnesses,
    pub candidate: Option<PathBuf>,
    pub now: Timestamp,
}

impl Judge<'_> {
    /// Reads and witnesses a plan, which gives the facts as a rule sees them.
    pub fn read_facts<'j>(&'j self, job: &'j Job, regime: &'j Regime) -> (Facts, Walk<'j>) {
        let context = self.context(&regime.policy);
        let location = job.change.location();
        let mut facts = match job.change.now() {
            Some(now) => formats::read_plan(&context, now),
            None => context.blank_facts(location.name(), &location.folder, &location.root),
        };
        let base = self
            .base_context(&regime.policy)
            .zip(job.change.before())
            .map(|(context, location)| Earlier {
                facts: Rc::new(formats::read_plan(&context, location)),
                version: Version {
                    tree: context.tree,
                    location,
                },
            });
        let now = job.change.now().map(|location| Version {
            tree: self.tree,
            location,
        });
        let mut walk = Walk::new(context);
        if let (Some(comparison), Some(now)) = (self.comparison, &now) {
            walk.run(
                &regime.policy.active,
                comparison,
                base.as_ref(),
                &mut facts,
                now,
            );
        }
        if let Some(base) = base {
            history::attach(&mut facts, now.as_ref(), base.facts, &base.version);
        }
        if let Some(plan) = job.change.now() {
            let branch = self.comparison.map(|comparison| (comparison, job.is_first));
            self.witnesses
                .attach(self.request, &context, plan, branch, &mut facts);
        }
        let waive = regime
            .policy
            .waivers
            .for_plan(regime.waived_as.as_deref(), self.now);
        proof::settle(&facts.plan, |rule, task| waive(rule, task).is_some());
        facts.run.out_of_reach = job.is_out_of_reach;
        (facts, walk)
    }

    /// A crash in one plan's checks leaves that plan unverified, and spoils no other.
    pub fn check_plan(&self, job: &Job) -> PlanReport {
        catch_unwind(AssertUnwindSafe(|| self.check_plan_unguarded(job))).unwrap_or_else(|_| {
            let location = job.change.location();
            let problem = Problem {
                path: location.name(),
                ..Problem::new("unreadable", "plancheck crashed on it, which is a bug")
            };
            self.report_problems(
                location.name(),
                &location.folder,
                vec![problem],
                &job.regime.policy,
            )
        })
    }

    /// A plan that moved must pass under the policies of both its places.
    fn check_plan_unguarded(&self, job: &Job) -> PlanReport {
        let mut report = self.check_at(job, &job.regime);
        if let Some(regime) = &job.second_regime {
            report
                .results
                .add_missing(self.check_at(job, regime).results);
        }
        report
    }

    fn check_at(&self, job: &Job, regime: &Regime) -> PlanReport {
        let policy = &regime.policy;
        let waived_as = regime.waived_as.as_deref();
        let location = job.change.location();
        let surroundings = self.surroundings(location);
        let (mut facts, walk) = self.read_facts(job, regime);
        let removed = job.change.now().is_none();
        let mut judgement = if removed {
            evaluate(&policy.active, &facts, surroundings)
        } else {
            evaluate_to_a_decision(policy, &mut facts, surroundings)
        };
        let mut baseline = Baseline::default();
        if let (Some(base), Some(before)) = (&facts.base, job.change.before()) {
            if regime.had_the_plan {
                baseline = self.baseline(base, &before.folder, &before.root, policy);
            }
            // A record that was broken at the base has nothing to be compared with, and mending it is no fault.
            let broken = base
                .problems
                .iter()
                .filter(|problem| !removed && !problem.not_fetched);
            judgement.forgive(&broken.map(AsRef::as_ref).collect::<Vec<_>>());
        }
        walk.finish(&mut judgement);
        let results = self.results(judgement, waived_as, policy, &baseline);
        let mut report = self.plan_report(&facts, &location.folder, results);
        report.name_in_waiver = policy.path_of(location);
        if removed && let Some(base) = &facts.base {
            report.removed = true;
            report.generation = base.plan.generation;
        }
        if self.comparison.is_some() {
            report.change = Some(history::summary(location.format, &facts));
        }
        report
    }

    pub fn check_repository(&self, root: &Path, policy: &Policy) -> RepositoryReport {
        let environment = &self.request.environment;
        let mut baseline = Baseline::default();
        if self.request.options.new_only
            && let Some(base_context) = self.base_context(policy)
        {
            baseline = self.baseline(
                &repo::read(&base_context, root, environment),
                root,
                root,
                policy,
            );
        }
        let mut facts = repo::read(&self.context(policy), root, environment);
        let judgement = evaluate_to_a_decision(
            policy,
            &mut facts,
            Surroundings {
                tree: self.tree,
                folder: root,
                root,
            },
        );
        let mut results = self.results(judgement, Some(root), policy, &baseline);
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
        let mut judgement = evaluate(
            &policy.active,
            &facts,
            Surroundings {
                tree: self.tree,
                folder,
                root: folder,
            },
        );
        judgement.passed.clear();
        self.plan_report(&facts, folder, settle(judgement, |_| None))
    }

    pub fn surroundings<'s>(&'s self, plan: &'s Location) -> Surroundings<'s> {
        Surroundings {
            tree: self.tree,
            folder: &plan.folder,
            root: &plan.root,
        }
    }

    fn context<'c>(&'c self, policy: &'c Policy) -> Context<'c> {
        Context {
            tree: self.tree,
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
            tree: &self.comparison?.base,
            candidate: None,
            compared: false,
            ..self.context(policy)
        })
    }

    fn baseline(&self, base: &Facts, folder: &Path, root: &Path, policy: &Policy) -> Baseline {
        match self.comparison {
            Some(comparison) if self.request.options.new_only => Baseline::of(evaluate(
                &policy.active,
                base,
                Surroundings {
                    tree: &comparison.base,
                    folder,
                    root,
                },
            )),
            _ => Baseline::default(),
        }
    }

    fn results(
        &self,
        judgement: Judgement,
        waived_as: Option<&Path>,
        policy: &Policy,
        baseline: &Baseline,
    ) -> Results {
        let waive = policy.waivers.for_plan(waived_as, self.now);
        settle(judgement, |finding| {
            waive(&finding.rule.id, finding.task.as_deref())
                .or_else(|| baseline.has(finding).then_some(Suppression::AtBase))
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
