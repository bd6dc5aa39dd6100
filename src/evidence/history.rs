//! Gives a plan its own past, as its format matches the two, and sums that up for a reviewer.

use std::collections::HashSet;
use std::rc::Rc;

use crate::facts::tasks::PlanTask;
use crate::facts::{Fact, Facts};
use crate::finding::PlanChange;
use crate::formats::Format;
use crate::formats::history::{Changes, History, Side, Version, added_lines};

/// Gives `facts` the plan as it was at the base. `now` is `None` for a plan that was deleted.
pub fn attach(
    facts: &mut Facts,
    now: Option<&Version<'_>>,
    base: Rc<Facts>,
    then: &Version<'_>,
    from_merge_base: bool,
) {
    detach(facts);
    let mut changes = Changes {
        removed: now.is_none(),
        from_merge_base,
        ..Changes::default()
    };
    if let Some(now) = now {
        let before = Side {
            version: *then,
            facts: &base,
        };
        let after = Side {
            version: *now,
            facts,
        };
        let old_notes = progress_notes(&base).into_known().unwrap_or_default();
        changes.added_notes = progress_notes(facts).map(|notes| added_lines(old_notes, notes));
        then.location.format.compare(&before, &after, &mut changes);
    }
    facts.add(History {
        span: None,
        changes: Some(changes),
    });
    facts.base = Some(base);
}

pub fn detach(facts: &mut Facts) {
    facts.remove::<History>();
    facts.base = None;
}

fn progress_notes(facts: &Facts) -> Fact<&str> {
    let mut files = facts.plan.files.iter();
    match files.find(|file| file.path.eq_ignore_ascii_case("progress.md")) {
        Some(file) => file.text.map(|source| source.text()),
        None => Fact::absent(),
    }
}

pub fn summary(format: &dyn Format, facts: &Facts) -> PlanChange {
    PlanChange {
        is_new: facts.base.is_none(),
        closed: facts
            .plan
            .tasks
            .items()
            .iter()
            .filter(|task| task.newly_done)
            .map(|task| task.id.clone())
            .collect(),
        amendments: format.added_amendments(facts),
    }
}

/// A task is known by its title, which renumbering keeps, and else by its id.
pub fn closed_since(base: Option<&Facts>, facts: &Facts) -> HashSet<String> {
    let before = base.map_or(&[][..], |base| base.plan.tasks.items());
    let titles: HashSet<&String> = before.iter().map(|task| &task.title).collect();
    let done = || before.iter().filter(|task| task.is_done());
    let done_titles: HashSet<&String> = done().map(|task| &task.title).collect();
    let done_ids: HashSet<&String> = done().map(|task| &task.id).collect();
    let was_done = |task: &PlanTask| {
        let is_known_by_title = titles.contains(&task.title) && titles.len() == before.len();
        if is_known_by_title {
            done_titles.contains(&task.title)
        } else {
            done_ids.contains(&task.id)
        }
    };
    let closed = facts
        .plan
        .tasks
        .items()
        .iter()
        .filter(|task| task.is_done() && !was_done(task));
    closed.map(|task| task.id.clone()).collect()
}

pub fn mark_newly_done(facts: &mut Facts) {
    let closed = closed_since(facts.base.as_deref(), facts);
    for task in facts.plan.tasks.get_mut().into_iter().flatten() {
        task.newly_done = closed.contains(&task.id);
    }
    let was_finished = facts
        .base
        .as_ref()
        .is_some_and(|base| base.plan.whole.is_done());
    facts.plan.whole.newly_done = facts.plan.whole.is_done() && !was_finished;
}
