//! The facts of each format, for the mutations that are particular to one.

use std::rc::Rc;

use crate::facts::Facts;
use crate::formats::dwp::classic::facts::{Classic, Readme, Receipt, State, Task};
use crate::formats::dwp::facts::{Digests, Ending};
use crate::formats::dwp::ledger::facts::{Ledger, LedgerPart};
use crate::formats::pwf::facts::{Pwf, PwfPart};

/// Each is `None` if the plan has no such record, or if it could not be read.
pub struct Parts<'a> {
    pub tasks: &'a [Rc<Task>],
    pub readme: Option<&'a Readme>,
    pub state: Option<&'a State>,
    pub receipt: Option<&'a Receipt>,
    pub digests: Option<&'a Digests>,
    pub ledger: Option<&'a Ledger>,
    pub pwf: Option<&'a Pwf>,
    pub is_pwf: bool,
    /// It has a receipt, readable or not.
    pub has_receipt: bool,
}

impl<'a> Parts<'a> {
    pub fn of(facts: &'a Facts) -> Self {
        let classic = facts.part::<Classic>();
        let pwf = facts.part::<PwfPart>();
        Self {
            tasks: classic
                .map(|classic| classic.tasks.items())
                .unwrap_or_default(),
            readme: classic.and_then(|classic| classic.readme.get()),
            state: classic.and_then(|classic| classic.state.get()),
            receipt: classic.and_then(|classic| classic.receipt.get()),
            digests: facts
                .part::<Ending>()
                .and_then(|ending| ending.digests.get()),
            ledger: facts
                .part::<LedgerPart>()
                .and_then(|part| part.ledger.get()),
            pwf: pwf.and_then(|part| part.pwf.get()),
            is_pwf: pwf.is_some(),
            has_receipt: classic.is_some_and(|classic| !classic.receipt.is_absent()),
        }
    }
}
