//! What a check finds: findings, their places, verdicts and the finished report.

mod branch;
mod fix;
mod place;
mod report;
mod settings;
mod tasks;
mod verdict;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

pub use branch::{AddedAmendment, AddedWaiver, PlanChange};
pub use fix::{Edit, Fix, Point, edited};
pub use place::Place;
pub use report::{
    Activity, Counts, PlanReport, Progress, Report, RepositoryReport, Results, Subject, Waived,
};
pub use settings::Settings;
pub use tasks::{ClaimReport, GateReport, ProofCounts, TaskReport};
pub use verdict::{Outcome, Severity, Verdict};

/// What an output may say of a rule.
pub struct RuleInfo {
    pub id: String,
    pub summary: String,
    pub explanation: String,
    pub spec: Vec<String>,
    /// The highest severity that its checks have, before any configuration.
    pub severity: Severity,
    /// It cannot be turned off.
    pub mandatory: bool,
    pub is_about_layout: bool,
    pub is_about_done_work: bool,
}

impl RuleInfo {
    pub fn family(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

/// Tells one finding of a plan from the others, and stays the same when lines move, time passes or the plan's folder
/// is renamed. `--new-only`, SARIF and GitLab all match findings by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The rule, the severity, the task and the words of the message that do not change by themselves.
    pub key: String,
    /// How many findings with that key come before it in the plan.
    pub occurrence: usize,
}

#[derive(Clone)]
pub struct Related {
    pub place: Place,
    pub message: String,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: Arc<RuleInfo>,
    pub identity: Identity,
    pub severity: Severity,
    pub outcome: Outcome,
    pub task: Option<String>,
    pub message: String,
    pub help: String,
    pub place: Place,
    /// For a place that is in no file: a file that exists, for hosts that cannot show a finding without one.
    pub anchor: Option<PathBuf>,
    pub label: Option<String>,
    pub related: Vec<Related>,
    pub fix: Option<Fix>,
    /// How many checks the same cause left undecided.
    pub undecided: usize,
}

impl Finding {
    pub fn new(
        rule: &Arc<RuleInfo>,
        severity: Severity,
        message: String,
        help: String,
        place: Place,
    ) -> Self {
        Self {
            rule: rule.clone(),
            identity: Identity::default(),
            severity,
            outcome: Outcome::Violated,
            task: None,
            message,
            help,
            place,
            anchor: None,
            label: None,
            related: Vec::new(),
            fix: None,
            undecided: 0,
        }
    }

    pub fn offered_fix(&self) -> Option<&Fix> {
        self.fix.as_ref().filter(|fix| fix.sealed_by.is_none())
    }

    /// The related places, without those that have nothing to say: they are repeats, which the message counts.
    pub fn related_worth_showing(&self) -> impl Iterator<Item = &Related> {
        let related = self.related.iter();
        related.filter(|related| !related.message.is_empty() || related.place.at_base)
    }

    /// A warning about no more than how the plan is laid out.
    pub fn is_about_layout(&self) -> bool {
        self.rule.is_about_layout && self.severity == Severity::Warning
    }

    /// A person can settle it with a waiver, as they cannot a file that was not read.
    pub fn awaits_a_person(&self) -> bool {
        self.verdict() == Verdict::Unverified && self.undecided == 0 && !self.rule.mandatory
    }

    /// The verdict of a plan with this finding alone.
    pub fn verdict(&self) -> Verdict {
        match (self.severity, self.outcome) {
            (Severity::Warning, _) => Verdict::Conformant,
            (Severity::Error, Outcome::Unverified) => Verdict::Unverified,
            (Severity::Error, Outcome::Violated) => Verdict::NotConformant,
        }
    }

    pub fn level(&self) -> &'static str {
        match self.verdict() {
            Verdict::NotConformant => "error",
            Verdict::Unverified => "undecided",
            Verdict::Conformant => "warning",
        }
    }

    /// The message, marked if it reports no decision.
    pub fn headline(&self) -> String {
        match self.outcome {
            Outcome::Unverified => format!("UNVERIFIED: {}", self.message),
            Outcome::Violated => self.message.clone(),
        }
    }

    /// The message and the remedy, for a host that shows one text.
    pub fn full_text(&self) -> String {
        format!("{}. {}", self.headline(), self.help)
    }

    /// It withholds a pass because done work may not be verified.
    pub fn is_false_completion(&self) -> bool {
        self.rule.is_about_done_work && self.severity != Severity::Warning
    }

    /// False completions first, then the gravest, then by rule. A rule's findings keep the order of the plan.
    pub fn order(&self) -> impl Ord {
        let weight = (
            self.is_false_completion(),
            self.verdict(),
            self.rule.is_about_done_work,
        );
        (Reverse(weight), &self.rule.id)
    }
}
