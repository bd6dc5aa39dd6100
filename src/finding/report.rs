//! The finished report: all that an output sees.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::{
    AddedWaiver, Finding, Identity, Outcome, PlanChange, ProofCounts, RuleInfo, Settings,
    TaskReport, Verdict,
};
use crate::source::paths;
use crate::text::{counted, sha256};

#[derive(Clone, Default)]
pub struct Report {
    pub repository: Option<RepositoryReport>,
    pub plans: Vec<PlanReport>,
    /// Findings about the run, such as an expired waiver.
    pub run: Results,
    pub notes: Vec<String>,
    /// One for each configuration that was in force.
    pub settings: Vec<Settings>,
    /// The waivers that the branch adds, which are not yet in force.
    pub added_waivers: Vec<AddedWaiver>,
    /// The folder that people take paths from.
    pub directory: PathBuf,
    /// The folder that hosts take paths from: the git top level, else `directory`.
    pub top: PathBuf,
    pub made_at: Timestamp,
    /// The id of HEAD. It is looked up only for an output that shows it.
    pub commit: Option<String>,
}

#[derive(Clone)]
pub struct RepositoryReport {
    pub name: String,
    pub results: Results,
}

#[derive(Clone)]
pub struct PlanReport {
    pub name: String,
    pub folder: PathBuf,
    /// The folder's path from its configuration, which names this plan and no other.
    pub name_in_waiver: String,
    pub generation: &'static str,
    /// The standard that it is held to, such as `DWP 5.0`.
    pub standard: Option<String>,
    pub progress: Option<Progress>,
    pub activity: Activity,
    pub tasks: Vec<TaskReport>,
    /// Those that belong to no task.
    pub claims: Vec<super::ClaimReport>,
    /// With `--base`: what the branch did to it.
    pub change: Option<PlanChange>,
    /// Some file of it was found.
    pub was_found: bool,
    /// The change deletes it.
    pub removed: bool,
    pub results: Results,
}

/// What the rules made of one subject.
#[derive(Clone, Default)]
pub struct Results {
    pub findings: Vec<Finding>,
    pub waived: Vec<Waived>,
    /// How many findings `--new-only` left out.
    pub old: usize,
    /// The rules that found nothing and left nothing undecided.
    pub passed: Vec<Arc<RuleInfo>>,
    /// Those of them that had something to look at.
    pub held: Vec<Arc<RuleInfo>>,
}

#[derive(Clone)]
pub struct Waived {
    pub finding: Finding,
    pub reason: String,
    pub authority: String,
}

#[derive(Clone, Copy, Serialize)]
pub struct Progress {
    pub completed: usize,
    pub total: usize,
}

/// How many findings there are of each kind.
#[derive(Default, Serialize)]
pub struct Counts {
    pub errors: usize,
    pub undecided: usize,
    pub warnings: usize,
    pub waived: usize,
    pub at_base: usize,
    /// The checks that could not be decided, whatever the level of the finding that says so.
    pub undecided_checks: usize,
}

impl Counts {
    pub fn of<'a>(subjects: impl IntoIterator<Item = Subject<'a>>) -> Self {
        let mut counts = Self::default();
        for results in subjects.into_iter().map(Subject::results) {
            for finding in &results.findings {
                match finding.verdict() {
                    Verdict::NotConformant => counts.errors += 1,
                    Verdict::Unverified => counts.undecided += 1,
                    Verdict::Conformant => counts.warnings += 1,
                }
                let is_undecided = finding.outcome == Outcome::Unverified;
                counts.undecided_checks += finding.undecided.max(usize::from(is_undecided));
            }
            counts.waived += results.waived.len();
            counts.at_base += results.old;
        }
        counts
    }

    /// `1 error, 3 warnings`.
    pub fn text(&self) -> String {
        let kinds = [
            (self.errors, counted(self.errors, "error")),
            (self.undecided, format!("{} undecided", self.undecided)),
            (self.warnings, counted(self.warnings, "warning")),
            (self.waived, format!("{} waived", self.waived)),
            (
                self.at_base,
                format!("{} already at the base", self.at_base),
            ),
        ];
        let present = kinds.into_iter().filter(|(count, _)| *count > 0);
        let parts: Vec<String> = present.map(|(_, words)| words).collect();
        if parts.is_empty() {
            return "no findings".to_owned();
        }
        parts.join(", ")
    }
}

/// Where a plan stands, for `status`.
#[derive(Clone, Default)]
pub struct Activity {
    pub status: Option<&'static str>,
    pub current: Option<String>,
    pub blocker: Option<String>,
    pub last: Option<Timestamp>,
    /// It is the plan that its format's own tools would act on.
    pub is_active: bool,
}

/// Any of the things that a report has results for.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Repository(&'a RepositoryReport),
    Plan(&'a PlanReport),
    Run(&'a Results),
}

impl<'a> Subject<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Repository(repository) => &repository.name,
            Self::Plan(plan) => &plan.name,
            Self::Run(_) => "run",
        }
    }

    pub fn results(self) -> &'a Results {
        match self {
            Self::Repository(repository) => &repository.results,
            Self::Plan(plan) => &plan.results,
            Self::Run(results) => results,
        }
    }

    pub fn verdict(self) -> Verdict {
        self.results().verdict()
    }
}

impl Results {
    /// Adds the findings of another check of the same plan that this one lacks.
    pub fn add_missing(&mut self, mut other: Self) {
        let known: HashSet<&Identity> = self.findings.iter().map(|own| &own.identity).collect();
        other
            .findings
            .retain(|finding| !known.contains(&finding.identity));
        self.findings.extend(other.findings);
        self.findings
            .sort_by(|one, other| one.order().cmp(&other.order()));
    }

    /// The findings that withhold a pass.
    pub fn counting(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.verdict() != Verdict::Conformant)
    }

    pub fn verdict(&self) -> Verdict {
        self.findings
            .iter()
            .map(Finding::verdict)
            .max()
            .unwrap_or(Verdict::Conformant)
    }
}

impl PlanReport {
    pub fn verdict(&self) -> Verdict {
        self.results.verdict()
    }

    pub fn proof(&self) -> ProofCounts {
        ProofCounts::of(&self.tasks)
    }

    /// The tasks that the branch closes.
    pub fn closed_tasks(&self) -> Vec<&TaskReport> {
        let closed: HashSet<&String> = self
            .change
            .iter()
            .flat_map(|change| &change.closed)
            .collect();
        self.tasks
            .iter()
            .filter(|task| closed.contains(&task.id))
            .collect()
    }

    /// Its standard and its generation.
    pub fn kind(&self) -> String {
        match &self.standard {
            Some(standard) => format!("{standard}, {}", self.generation),
            None => self.generation.to_owned(),
        }
    }

    pub fn progress_text(&self) -> String {
        match self.progress {
            Some(Progress { completed, total }) => format!("{completed}/{total}"),
            None => "-".to_owned(),
        }
    }
}

impl Report {
    /// The repository, the plans and, if there is something to say of it, the run.
    pub fn subjects(&self) -> impl Iterator<Item = Subject<'_>> {
        let repository = self.repository.iter().map(Subject::Repository);
        let plans = self.plans.iter().map(Subject::Plan);
        let run = (!self.run.findings.is_empty()).then_some(Subject::Run(&self.run));
        repository.chain(plans).chain(run)
    }

    pub fn results_mut(&mut self) -> impl Iterator<Item = &mut Results> {
        let repository = self.repository.iter_mut().map(|own| &mut own.results);
        let plans = self.plans.iter_mut().map(|plan| &mut plan.results);
        repository.chain(plans).chain([&mut self.run])
    }

    pub fn drop_warnings(&mut self) {
        for results in self.results_mut() {
            results
                .findings
                .retain(|finding| finding.verdict() != Verdict::Conformant);
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.subjects()
            .flat_map(|subject| &subject.results().findings)
    }

    /// Every finding with its subject, the gravest first, so that a host's limit cuts the mildest.
    pub fn gravest_first(&self) -> Vec<(Subject<'_>, &Finding)> {
        let mut all = Vec::new();
        for subject in self.subjects() {
            for finding in &subject.results().findings {
                all.push((subject, finding));
            }
        }
        all.sort_by_key(|(_, finding)| Reverse(finding.verdict()));
        all
    }

    /// What an output in words says of the run: its settings, what stayed undecided, and the notes.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks: Vec<String> = self
            .settings
            .iter()
            .filter_map(Settings::sentence)
            .collect();
        let undecided = self.counts().undecided_checks;
        if undecided > 0 {
            remarks.push(format!(
                "{} could not be decided.",
                counted(undecided, "check")
            ));
        }
        remarks.extend(self.notes.iter().cloned());
        remarks
    }

    /// A finding's identity for hosts, which match findings across all plans.
    pub fn fingerprint(&self, subject: Subject<'_>, finding: &Finding) -> String {
        let plan_path = match subject {
            Subject::Plan(plan) => paths::relative(&plan.folder, &self.top),
            Subject::Repository(_) | Subject::Run(_) => String::new(),
        };
        let Identity { key, occurrence } = &finding.identity;
        sha256(format!("{plan_path}\0{key}\0{occurrence}"))
    }

    /// A path as it is shown to a person.
    pub fn shown(&self, path: &Path) -> String {
        paths::relative(path, &self.directory)
    }

    pub fn verdict(&self) -> Verdict {
        self.subjects()
            .map(Subject::verdict)
            .max()
            .unwrap_or(Verdict::Conformant)
    }

    pub fn proof(&self) -> ProofCounts {
        ProofCounts::of(self.plans.iter().flat_map(|plan| &plan.tasks))
    }

    pub fn counts(&self) -> Counts {
        Counts::of(self.subjects())
    }
}
