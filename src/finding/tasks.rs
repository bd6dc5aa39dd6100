//! A report's account of each task.

use jiff::Timestamp;
use serde::Serialize;

use crate::facts::tasks::{PlanGate, PlanTask, Proof};

#[derive(Serialize)]
pub struct TaskReport {
    pub id: String,
    pub title: String,
    pub status: Option<String>,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub commit: Option<String>,
    pub gates: Vec<GateReport>,
    pub proof: Option<Proof>,
}

#[derive(Serialize)]
pub struct GateReport {
    pub command: Option<String>,
    pub passes: Option<bool>,
    pub last_run: Option<Timestamp>,
    pub evidence: Option<String>,
    pub outcome: &'static str,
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
            gates: task.gates.iter().map(GateReport::of).collect(),
            proof: task.proof.get().copied(),
        }
    }
}

impl GateReport {
    fn of(gate: &PlanGate) -> Self {
        Self {
            command: gate.command.get().cloned(),
            passes: gate.passes,
            last_run: gate.last_run,
            evidence: gate.evidence.clone(),
            outcome: gate.outcome,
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
                None => {}
            }
        }
        counts
    }

    /// `2 witnessed, 1 recorded`. `None` if no task is done.
    pub fn text(&self) -> Option<String> {
        let levels = [
            (self.witnessed, Proof::Witnessed),
            (self.logged, Proof::Logged),
            (self.recorded, Proof::Recorded),
            (self.none, Proof::None),
        ];
        let reached = levels.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<String> = reached
            .map(|(count, proof)| match proof {
                Proof::None => format!("{count} with none"),
                _ => format!("{count} {}", proof.name()),
            })
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}
