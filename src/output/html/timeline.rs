//! Places each task's work, and the runs of its gates, between a plan's first and last time.

use jiff::Timestamp;
use maud::{Markup, html};

use crate::finding::TaskReport;

/// A task that took no time is still seen.
const LEAST_WIDTH: f64 = 0.6;

pub struct Timeline {
    first: Timestamp,
    last: Timestamp,
}

impl Timeline {
    /// `None` if the records hold fewer than two times.
    pub fn of(tasks: &[TaskReport]) -> Option<Self> {
        let first = tasks.iter().flat_map(times).min()?;
        let last = tasks.iter().flat_map(times).max()?;
        (first < last).then_some(Self { first, last })
    }

    pub fn scale(&self) -> Markup {
        html! { p.scale.muted { span { (time(self.first)) } span { (time(self.last)) } } }
    }

    /// It is drawn with attributes, since the page's policy allows no inline style.
    pub fn bar(&self, task: &TaskReport) -> Markup {
        html! {
            svg.bar aria-hidden="true" {
                line x1="0" x2="100%" y1="10" y2="10" {}
                @if let (Some(start), Some(end)) = (times(task).min(), times(task).max()) {
                    @let width = (self.place(end) - self.place(start)).max(LEAST_WIDTH);
                    rect x=(percent(self.place(start))) width=(percent(width)) y="4" height="12" rx="3" {}
                }
                @for gate in &task.gates {
                    @if let Some(run) = gate.last_run {
                        circle.fails[gate.passes == Some(false)] cx=(percent(self.place(run))) cy="10" r="4" {}
                    }
                }
            }
        }
    }

    fn place(&self, time: Timestamp) -> f64 {
        100.0
            * time
                .duration_since(self.first)
                .div_duration_f64(self.last.duration_since(self.first))
    }
}

fn times(task: &TaskReport) -> impl Iterator<Item = Timestamp> {
    let runs = task.gates.iter().filter_map(|gate| gate.last_run);
    runs.chain(task.started_at).chain(task.completed_at)
}

fn percent(share: f64) -> String {
    format!("{share:.1}%")
}

pub fn time(time: Timestamp) -> Markup {
    html! { time datetime=(time) { (time.strftime("%-d %b %Y, %H:%M UTC")) } }
}
