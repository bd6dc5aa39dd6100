//! What stands against a start or a retry, by the events before it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::completion::Completion;
use super::facts::{ContractTask, Hindrances};
use super::index::Indexed;
use crate::limits;

#[derive(Default)]
pub struct Dispatch {
    exhausted: BTreeSet<String>,
    /// How each reservation was first settled.
    settled: HashMap<String, String>,
    /// The tasks that were started, and that no later start has found completed.
    started: Vec<Rc<ContractTask>>,
    /// The `seq` of each criterion's last retry.
    retried: HashMap<String, i64>,
}

impl Dispatch {
    /// Gives the reservation that this statement settles the other way.
    pub fn observe(&mut self, statement: &str) -> Option<String> {
        let limit_after = |opening: &str| statement.strip_prefix(opening)?.split([' ', ':']).next();
        if let Some(id) = limit_after("LIMIT: recovered ") {
            self.exhausted.remove(id);
        } else if self.exhausted.len() < limits::CLAIMS_COMPARED {
            self.exhausted
                .extend(limit_after("LIMIT: exhausted ").map(str::to_owned));
        }
        let (key, way) = statement.strip_prefix("RESERVATION: ")?.rsplit_once(": ")?;
        let way = ["released", "committed"]
            .into_iter()
            .find(|known| *known == way)?;
        let first = self
            .settled
            .entry(key.to_owned())
            .or_insert_with(|| way.to_owned());
        (first != way).then(|| key.to_owned())
    }

    pub fn start(&mut self, contract: &Indexed, completion: &Completion, id: &str) -> Hindrances {
        self.started.retain(|other| {
            other.id.text() != Some(id) && completion.status(other) == "in_progress"
        });
        let task = contract.tasks.get(id);
        let shares_a_path = |other: &&Rc<ContractTask>| {
            let own = task.iter().flat_map(|task| task.touched_surface.items());
            own.filter_map(|path| path.text()).any(|path| {
                other
                    .touched_surface
                    .items()
                    .iter()
                    .any(|theirs| theirs.text() == Some(path))
            })
        };
        let overlapping = self
            .started
            .iter()
            .find(shares_a_path)
            .and_then(|other| other.id.get().cloned());
        if self.started.len() < limits::CLAIMS_COMPARED {
            self.started.extend(task.cloned());
        }
        Hindrances {
            span: None,
            exhausted: self.exhausted.iter().cloned().collect(),
            overlapping,
        }
    }

    /// An amendment may reopen a task that nobody is working on.
    pub fn amend(&mut self) {
        self.started.clear();
    }

    /// Gives the `seq` of the retry before this one.
    pub fn retry(&mut self, criterion: &str, seq: i64) -> Option<i64> {
        self.retried.insert(criterion.to_owned(), seq)
    }
}
