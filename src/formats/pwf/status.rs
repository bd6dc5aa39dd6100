//! The facts that every format has, as the phases give them.

use super::facts::{Outline, Phase, Pwf};
use super::lines::{RawLine, visible_lines};
use super::shown::{COMPLETE, status_where};
use super::statuses;
use crate::facts::tasks::PlanTask;
use crate::facts::{Plan, Progress, derived_status};
use crate::formats::Context;

pub fn fill(context: &Context<'_>, pwf: &Pwf, plan: &mut Plan) {
    let phases = pwf.outline.map(|outline| outline.phases.as_slice());
    let counted = pwf.outline.then(|outline| {
        is_countable(outline)
            .then_some(outline.phases.as_slice())
            .into()
    });
    plan.progress = counted.map(|phases| Progress {
        span: None,
        completed: phases.iter().filter(|phase| is_complete(phase)).count(),
        total: phases.len(),
    });
    plan.status = counted.map(|phases| {
        let statuses = phases
            .iter()
            .map(|phase| task_status(phase.status.unwrap_or("pending")));
        derived_status(statuses, false)
    });

    let phases = phases.into_known().unwrap_or_default();
    let active = phases
        .iter()
        .find(|phase| phase.status == Some("in_progress"));
    let first_open = phases.iter().find(|phase| !is_complete(phase));
    plan.current = active.map(|phase| phase.id.clone());
    plan.current_title = active.or(first_open).map(|phase| phase.heading.clone());

    plan.tasks = pwf.outline.map(|outline| tasks(context, outline));
    let outline = pwf.outline.get();
    if outline.is_some_and(|outline| is_finished(context, outline, plan.tasks.items())) {
        plan.whole.status = Some(task_status(COMPLETE).to_owned());
    }

    let entries = pwf.ledgers.iter().flat_map(|ledger| &ledger.entries);
    plan.last_activity = entries.filter_map(|entry| entry.ts).max().into();
}

/// A count that leaves out a phase or a status would say less than the author did.
fn is_countable(outline: &Outline) -> bool {
    !outline.phases.is_empty()
        && outline.phases.iter().all(|phase| phase.status.is_some())
        && !outline.lookalikes.iter().any(|like| like.meant)
}

/// Whatever a reader would take for a phase, in the order written, whether or not the hooks would count it.
fn tasks(context: &Context<'_>, outline: &Outline) -> Vec<PlanTask> {
    let phases = outline.phases.iter();
    let counted = phases.map(|one| (&one.span, &one.id, &one.name, one.status, &one.signs));
    let meant = outline.lookalikes.iter().filter(|like| like.meant);
    let uncounted = meant.map(|like| (&like.span, &like.id, &like.name, None, &like.signs));
    let mut tasks = Vec::new();
    for (span, id, title, marker, signs) in counted.chain(uncounted) {
        let status = marker.or_else(|| signs.legible(context.phrases));
        tasks.push(PlanTask {
            span: span.clone(),
            id: id.clone(),
            name: format!("phase {id}"),
            title: title.clone(),
            status: status.map(|status| task_status(status).to_owned()),
            ..PlanTask::default()
        });
    }
    tasks.sort_by_key(|task| task.span.as_ref().map(|span| span.range().start));
    tasks
}

/// Where no phase has a status, the plan's boxes and its other statuses are all that there is to go by.
fn is_finished(context: &Context<'_>, outline: &Outline, tasks: &[PlanTask]) -> bool {
    if tasks.iter().any(|task| task.status.is_some()) {
        return tasks.iter().all(PlanTask::is_done);
    }
    let (lines, _) = visible_lines(&outline.text);
    let mut statuses = lines
        .iter()
        .filter_map(|line| status_of_line(context, line))
        .peekable();
    statuses.peek().is_some() && statuses.all(|status| status == COMPLETE)
}

fn status_of_line(context: &Context<'_>, line: &RawLine<'_>) -> Option<&'static str> {
    if let Some(mark) = line.box_mark() {
        let is_ticked = mark.eq_ignore_ascii_case(&'x');
        return Some(if is_ticked { COMPLETE } else { "pending" });
    }
    let words = statuses::any_status(context.vocabulary, line)?;
    let is_open = context.phrases.opens("status-open", &words);
    status_where(|list| context.phrases.opens(list, &words)).or(is_open.then_some("pending"))
}

fn is_complete(phase: &Phase) -> bool {
    phase.status == Some(COMPLETE)
}

/// A phase's status in the words that the tasks of every format share.
fn task_status(status: &'static str) -> &'static str {
    if status == COMPLETE {
        "completed"
    } else {
        status
    }
}
