//! Facts that match a plan's records at the base with what they have become.

use std::rc::Rc;

use crate::facts::Fact;
use crate::facts::claims::Claim;
use crate::facts::view::records;
use crate::formats::dwp::classic::facts::{Amendment, Task};

records! {
    /// A task at the base and now.
    TaskChange {
        /// At the base.
        before: Rc<Task>,
        /// Now. Absent if it was removed.
        after: Option<Rc<Task>>,
        /// Its Acceptance Criteria have the same words.
        same_criteria: Fact<bool>,
        /// Its Validation has the same words.
        same_validation: Fact<bool>,
        /// The sentences of its Acceptance Criteria that are changed or gone.
        lost_criteria: Fact<Vec<LostWords>>,
        /// The same for its Validation.
        lost_validation: Fact<Vec<LostWords>>,
        /// The amendments that only the base has.
        lost_amendments: Fact<Vec<Rc<Amendment>>>,
        /// The amendments that the base did not have.
        new_amendments: Fact<Vec<Rc<Amendment>>>,
        /// Its criteria now have the revised criterion of an amendment, and did not before.
        applies_amendment: bool,
        /// The words of its log and its checkbox on lines that the base did not have.
        added_text: Fact<String>,
        /// Its gates at the base.
        gates: Fact<Vec<GateChange>>,
        /// The gates of commands that the base did not have.
        new_gates: Fact<Vec<Rc<Claim>>>,
    }

    /// A sentence or a line that a section had at the base, and no longer has as it was.
    LostWords {
        /// As it was.
        text: String,
        /// The new sentence that is most like it.
        now: Option<String>,
        /// If that holds all of it: the words that it adds, in lower case.
        added: Option<String>,
        /// An amendment of the task gives it as its Original criterion.
        quoted: bool,
    }

    /// A gate record at the base, and what has become of it.
    GateChange {
        /// At the base.
        before: Rc<Claim>,
        /// The record that now has its command and `last_run`: the n-th such record for the n-th.
        same_run: Option<Rc<Claim>>,
        /// The record of its command that now has the latest `last_run`.
        latest: Option<Rc<Claim>>,
    }
}
