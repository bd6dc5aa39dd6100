//! The live contract's criteria, as the whole journal leaves them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Criterion, CriterionState, Event, LedgerTask};
use super::index::Indexed;
use super::journal::History;
use super::prose::ids_in;
use super::replay::Replay;
use crate::facts::Fact;

const ID_PREFIX: &str = "AC-";

type TasksById<'a> = HashMap<&'a str, &'a Rc<LedgerTask>>;

pub fn states(
    live: &Indexed,
    history: &History<'_>,
    tasks: &Fact<Vec<Rc<LedgerTask>>>,
) -> Fact<Vec<CriterionState>> {
    let tasks: Fact<TasksById<'_>> =
        tasks.map(|tasks| tasks.iter().map(|task| (task.id.as_str(), task)).collect());
    let mentions = Mentions::new(&history.replay);
    live.contract.criteria.map(|criteria| {
        criteria
            .iter()
            .map(|declared| state(declared, live, history, &tasks, &mentions))
            .collect()
    })
}

fn state(
    declared: &Rc<Criterion>,
    live: &Indexed,
    history: &History<'_>,
    tasks: &Fact<TasksById<'_>>,
    mentions: &Mentions<'_>,
) -> CriterionState {
    let complete = &history.journal.complete;
    let id = declared.id.text().unwrap_or_default();
    let owner = live.owner(id).map(AsRef::as_ref);
    let task = tasks.then(|tasks| {
        let task = owner.and_then(|owner| tasks.get(owner).copied());
        task.cloned().into()
    });
    let pairs = match owner {
        Some(owner) => fresh_pairs(&history.replay, owner, id),
        None => Vec::new(),
    };
    let discriminated_by = pairs.iter().find(|pair| discriminates(pair));
    CriterionState {
        span: declared.span.clone(),
        declared: declared.clone(),
        task,
        discriminated: complete.map(|_| discriminated_by.is_some()),
        reconciled: complete.map(|_| mentions.is_reconciled(id)),
        reconciliation: mentions.last_reconciliation.get(id).copied().cloned(),
        discriminated_by: discriminated_by.cloned(),
        last_pair: pairs.last().cloned(),
    }
}

/// The control pairs that still count.
fn fresh_pairs(replay: &Replay, task: &str, criterion: &str) -> Vec<Rc<Event>> {
    let Some(pairs) = replay.pairs.get(criterion) else {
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

/// The criteria that amendments and reconciliations name.
#[derive(Default)]
struct Mentions<'a> {
    /// Each criterion, with the authority of an amendment that names it.
    amended: HashSet<(&'a str, Option<&'a str>)>,
    last_reconciliation: HashMap<&'a str, &'a Rc<Event>>,
}

impl<'a> Mentions<'a> {
    fn new(replay: &'a Replay) -> Self {
        let mut mentions = Self::default();
        for amendment in &replay.amendments {
            let authority = amendment.event.authority.as_deref();
            for id in ids_in(&amendment.words, ID_PREFIX) {
                mentions.amended.insert((id, authority));
            }
        }
        for reconciliation in &replay.reconciliations {
            let event = &reconciliation.event;
            for id in ids_in(&reconciliation.words, ID_PREFIX) {
                mentions.last_reconciliation.insert(id, event);
            }
        }
        mentions
    }

    fn is_reconciled(&self, criterion: &str) -> bool {
        let Some(reconciliation) = self.last_reconciliation.get(criterion) else {
            return false;
        };
        let authority = reconciliation.authority.as_deref();
        self.amended.contains(&(criterion, authority))
    }
}
