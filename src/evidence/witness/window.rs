//! The stretch of time in which a gate's run is looked for.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::settings::SETTINGS;
use crate::facts::tasks::PlanTask;

/// A time that the plan does not give sets no limit.
pub struct Window {
    /// The task's start, with slack, though not before the end of the task before it.
    pub opens: Timestamp,
    /// The gate's own time.
    pub recorded: Timestamp,
    /// The task's end.
    pub ended: Timestamp,
    /// The task's end, with slack.
    pub closes: Timestamp,
}

/// When a plan's tasks started and ended.
pub struct Timeline {
    starts: BTreeSet<Timestamp>,
    ends: BTreeSet<Timestamp>,
}

impl Timeline {
    pub fn of(tasks: &[PlanTask]) -> Self {
        Self {
            starts: tasks.iter().filter_map(|task| task.started_at).collect(),
            ends: tasks.iter().filter_map(|task| task.completed_at).collect(),
        }
    }

    pub fn window(
        &self,
        started: Option<Timestamp>,
        completed: Option<Timestamp>,
        last_run: Option<Timestamp>,
    ) -> Window {
        let first = started.into_iter().chain(last_run).min();
        let first = first.unwrap_or(Timestamp::MIN);
        let last = completed.max(last_run).unwrap_or(Timestamp::MAX);
        let recorded = last_run.or(completed).unwrap_or(Timestamp::MAX);
        let previous_end = self.ends.range(..=first).rfind(|end| **end < recorded);
        // What fails once the next task has started is that task's.
        let next_start = self
            .starts
            .range(recorded..)
            .find(|start| Some(**start) > started);
        let next_start = next_start.copied().unwrap_or(Timestamp::MAX);
        Window {
            opens: moved(first, -SETTINGS.slack())
                .max(previous_end.copied().unwrap_or(Timestamp::MIN)),
            recorded: moved(recorded, SETTINGS.rounding()).min(next_start),
            ended: completed.unwrap_or(Timestamp::MIN).min(next_start),
            closes: moved(last, SETTINGS.slack()),
        }
    }
}

fn moved(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.checked_add(by).unwrap_or(time)
}
