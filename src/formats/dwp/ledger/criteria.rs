//! The live contract's criteria, as the whole journal leaves them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{CriterionState, Event, LedgerTask};
use super::index::Indexed;
use super::journal::History;
use super::prose::ids_in;
use super::replay::{Authorized, Replay};
use crate::facts::Fact;

const ID_PREFIX: &str = "AC-";

pub fn states(
    live: &Indexed,
    history: &History<'_>,
    tasks: &Fact<Vec<Rc<LedgerTask>>>,
) -> Fact<Vec<CriterionState>> {
    let replay = &history.replay;
    let complete = &history.journal.complete;
    let tasks: Fact<HashMap<&str, &Rc<LedgerTask>>> =
        tasks.map(|tasks| tasks.iter().map(|task| (task.id.as_str(), task)).collect());
    let reconciliations: HashMap<&str, &Rc<Event>> =
        named_criteria(&replay.reconciliations).collect();
    let amended: HashSet<(&str, &Option<Rc<str>>)> = named_criteria(&replay.amendments)
        .map(|(id, amendment)| (id, &amendment.authority))
        .collect();

    let mut states = Vec::new();
    for declared in live.contract.criteria.items() {
        let id = declared.id.text().unwrap_or_default();
        let owner = live.owner(id).map(AsRef::as_ref);
        let task = tasks.then(|tasks| {
            let task = owner.and_then(|owner| tasks.get(owner).copied());
            task.cloned().into()
        });
        let pairs = fresh_pairs(replay, owner, id);
        let discriminated_by = pairs.iter().find(|pair| discriminates(pair));
        let reconciliation = reconciliations.get(id).copied();
        let is_reconciled =
            reconciliation.is_some_and(|event| amended.contains(&(id, &event.authority)));
        states.push(CriterionState {
            span: declared.span.clone(),
            declared: declared.clone(),
            task,
            discriminated: complete.map(|_| discriminated_by.is_some()),
            reconciled: complete.map(|_| is_reconciled),
            reconciliation: reconciliation.cloned(),
            discriminated_by: discriminated_by.cloned(),
            last_pair: pairs.last().cloned(),
        });
    }
    live.contract.criteria.map(|_| states)
}

/// Each criterion that these events name, with the event, in the journal's order.
fn named_criteria(events: &[Authorized]) -> impl Iterator<Item = (&str, &Rc<Event>)> {
    events
        .iter()
        .flat_map(|Authorized { words, event }| ids_in(words, ID_PREFIX).map(move |id| (id, event)))
}

/// The control pairs that still count.
fn fresh_pairs(replay: &Replay, task: Option<&str>, criterion: &str) -> Vec<Rc<Event>> {
    let (Some(task), Some(pairs)) = (task, replay.pairs.get(criterion)) else {
        return Vec::new();
    };
    pairs
        .iter()
        .filter(|pair| replay.completion.is_fresh(task, criterion, pair.seq))
        .cloned()
        .collect()
}

fn discriminates(event: &Event) -> bool {
    let Some(pair) = &event.pair else {
        return false;
    };
    event.trust.as_deref() == Some("observed") && pair.verdict == "discriminating"
}
