//! A contract with what a replay looks up in it.

use std::collections::HashMap;
use std::rc::Rc;

use super::facts::{Contract, ContractTask, Intent};
use crate::facts::{Cause, Fact};

pub struct Indexed {
    pub contract: Rc<Contract>,
    /// Of two tasks with one id, the first.
    pub tasks: HashMap<String, Rc<ContractTask>>,
    /// By task, then criterion.
    intents: HashMap<String, HashMap<String, Rc<Intent>>>,
    /// The tasks that declare each criterion.
    owners: HashMap<String, Vec<Rc<str>>>,
    /// A fault in what decides completion.
    pub doubt: Option<Cause>,
}

impl Indexed {
    pub fn new(contract: &Rc<Contract>) -> Self {
        let mut indexed = Self {
            contract: contract.clone(),
            tasks: HashMap::new(),
            intents: HashMap::new(),
            owners: HashMap::new(),
            doubt: first_doubt(contract).cloned(),
        };
        for task in contract.tasks.items() {
            indexed.add(task);
        }
        indexed
    }

    fn add(&mut self, task: &Rc<ContractTask>) {
        let Some(id) = task.id.get() else {
            return;
        };
        self.tasks.entry(id.clone()).or_insert_with(|| task.clone());
        for intent in task.intents.items() {
            let Some(criterion) = intent.criterion_id.get() else {
                continue;
            };
            let intents = self.intents.entry(id.clone()).or_default();
            intents.insert(criterion.clone(), intent.clone());
            let owners = self.owners.entry(criterion.clone()).or_default();
            owners.push(id.as_str().into());
        }
    }

    /// The tasks that declare a criterion.
    pub fn owners(&self, criterion: &str) -> &[Rc<str>] {
        self.owners.get(criterion).map_or(&[], Vec::as_slice)
    }

    /// The first task that declares a criterion.
    pub fn owner(&self, criterion: &str) -> Option<&Rc<str>> {
        self.owners(criterion).first()
    }

    pub fn intent(&self, task: &str, criterion: &str) -> Option<&Rc<Intent>> {
        self.intents.get(task)?.get(criterion)
    }
}

fn first_doubt(contract: &Contract) -> Option<&Cause> {
    let tasks = &contract.tasks;
    tasks
        .cause()
        .or_else(|| tasks.items().iter().find_map(|task| task_doubt(task)))
}

fn task_doubt(task: &ContractTask) -> Option<&Cause> {
    let mut intents = task.intents.items().iter();
    task.id
        .cause()
        .or(task.intents.cause())
        .or_else(|| intents.find_map(|intent| intent_doubt(intent)))
}

fn intent_doubt(intent: &Intent) -> Option<&Cause> {
    let Some(criterion) = intent.criterion.get() else {
        return intent.criterion.cause();
    };
    let accepts = &criterion.accepts;
    accepts
        .cause()
        .or_else(|| accepts.items().iter().find_map(Fact::cause))
}
