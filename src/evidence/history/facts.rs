//! Facts that match a plan's records at the base with what they have become.

use std::rc::Rc;

use crate::facts::Fact;
use crate::facts::view::records;
use crate::formats::dwp::classic::facts::{Amendment, Gate, Task};

records! {
    /// What a comparison adds to the facts.
    History {
        /// With `--base`: the plan's records at the base, each matched with what it has become.
        changes: Option<Changes>,
    }

    /// A plan, matched with itself at the merge base.
    Changes {
        /// The plan's folder is gone.
        removed: bool,
        /// Each task of the base, matched by title or file name and failing that by number.
        tasks: Fact<Vec<TaskChange>>,
        /// The first journal event or ledger line of each file, and each contract revision, that the base had and
        /// that is now changed or gone.
        lost_records: Fact<Vec<LostRecord>>,
        /// The words of `PROGRESS.md`, or `progress.md`, on lines that the base did not have.
        added_notes: Fact<String>,
    }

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
        new_gates: Fact<Vec<Rc<Gate>>>,
    }

    /// A gate record at the base, and what has become of it.
    GateChange {
        /// At the base.
        before: Rc<Gate>,
        /// The record that now has its command and `last_run`: the n-th such record for the n-th.
        same_run: Option<Rc<Gate>>,
        /// The record of its command that now has the latest `last_run`.
        latest: Option<Rc<Gate>>,
    }

    /// A record that should only ever be added to.
    LostRecord {
        /// Such as `event 4` or `contract revision 2`.
        what: String,
        /// The file that held it.
        path: String,
        /// Something else now stands in its place.
        changed: bool,
        /// How many later records of the file are changed or gone too.
        more: usize,
    }
}
