//! A report's account of each task.

use jiff::Timestamp;
use serde::Serialize;

use crate::facts::claims::Claim;
use crate::facts::proof::Proof;
use crate::facts::tasks::PlanTask;

#[derive(Clone, Serialize)]
pub struct TaskReport {
    pub id: String,
    pub title: String,
    pub status: Option<String>,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub commit: Option<String>,
    pub gates: Vec<GateReport>,
    pub claims: Vec<ClaimReport>,
    pub proof: Option<Proof>,
    /// For a task that the branch closes.
    pub changed_test_files: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct GateReport {
    pub command: Option<String>,
    pub passes: Option<bool>,
    pub last_run: Option<Timestamp>,
    pub evidence: Option<String>,
    pub outcome: &'static str,
    /// What the logs of `--run-log` say of it.
    pub reproduction: Option<&'static str>,
    /// The first kind of doubt that speaks plainly against it.
    #[serde(skip)]
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Serialize)]
pub struct ClaimReport {
    source: &'static str,
    name: Option<String>,
    #[serde(flatten)]
    run: GateReport,
    superseded: bool,
    doubts: Vec<&'static str>,
}

impl ClaimReport {
    fn of(claim: &Claim) -> Self {
        Self {
            source: claim.source,
            name: claim.name.clone(),
            run: GateReport::of(claim),
            superseded: claim.superseded.holds(),
            doubts: claim.known_doubts().map(|doubt| doubt.kind).collect(),
        }
    }
}

impl TaskReport {
    pub fn of(task: &PlanTask) -> Self {
        Self {
            id: task.id.clone(),
            title: task.title.clone(),
            status: task.status.clone(),
            started_at: task.started_at,
            completed_at: task.completed_at,
            commit: task.commit.as_ref().map(|commit| commit.id.clone()),
            gates: task.gates.iter().map(|gate| GateReport::of(gate)).collect(),
            claims: task.known_claims().map(ClaimReport::of).collect(),
            proof: task.proof.get().copied(),
            changed_test_files: task
                .work
                .iter()
                .flat_map(|work| work.changed_test_files.clone())
                .collect(),
        }
    }
}

impl GateReport {
    fn of(gate: &Claim) -> Self {
        Self {
            command: gate.script.get().cloned(),
            passes: gate.passes.get().copied(),
            last_run: gate.last_run.get().copied(),
            evidence: gate.evidence.get().cloned(),
            outcome: gate.outcome.get(),
            doubt: gate
                .known_doubts()
                .find(|doubt| !doubt.mild)
                .map(|doubt| doubt.kind),
            reproduction: gate.reproduction.get().map(|run| run.outcome),
        }
    }
}

/// How many done tasks have each level of proof.
#[derive(Default, Serialize)]
pub struct ProofCounts {
    none: usize,
    recorded: usize,
    logged: usize,
    witnessed: usize,
    reproduced: usize,
}

impl ProofCounts {
    pub fn of<'a>(tasks: impl IntoIterator<Item = &'a TaskReport>) -> Self {
        let mut counts = Self::default();
        for task in tasks {
            match task.proof {
                Some(Proof::None) => counts.none += 1,
                Some(Proof::Recorded) => counts.recorded += 1,
                Some(Proof::Logged) => counts.logged += 1,
                Some(Proof::Witnessed) => counts.witnessed += 1,
                Some(Proof::Reproduced) => counts.reproduced += 1,
                None => {}
            }
        }
        counts
    }

    /// `2 witnessed, 1 recorded`. `None` if no task is done.
    pub fn text(&self) -> Option<String> {
        self.in_words(|proof| {
            if proof == Proof::None {
                "with none"
            } else {
                proof.name()
            }
        })
    }

    /// The same, with other words for each level.
    pub fn in_words(&self, words: fn(Proof) -> &'static str) -> Option<String> {
        let levels = [
            (self.reproduced, Proof::Reproduced),
            (self.witnessed, Proof::Witnessed),
            (self.logged, Proof::Logged),
            (self.recorded, Proof::Recorded),
            (self.none, Proof::None),
        ];
        let reached = levels.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<String> = reached
            .map(|(count, proof)| format!("{count} {}", words(*proof)))
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}
