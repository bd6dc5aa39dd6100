//! What a branch did, beside what is wrong with it.

use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct PlanChange {
    pub is_new: bool,
    /// The ids of the tasks that are done, and were not at the base.
    pub closed: Vec<String>,
    pub amendments: Vec<AddedAmendment>,
}

#[derive(Clone, Serialize)]
pub struct AddedAmendment {
    pub task: Option<String>,
    /// The revised criterion, the disposition or the event.
    pub what: Option<String>,
    pub authority: Option<String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct AddedWaiver {
    pub rule: String,
    pub plan: String,
    pub tasks: Vec<String>,
    pub reason: String,
    pub authority: String,
    pub expires: Option<String>,
}
