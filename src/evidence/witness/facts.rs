//! What git says of a branch as a whole.

use crate::facts::tasks::DisabledTest;
use crate::facts::view::records;

records! {
    /// What git adds to the facts.
    BranchPart {
        /// With `--base`: what the branch does to the code.
        branch: Option<Branch>,
    }

    /// The code that a branch changes.
    Branch {
        /// The tests that it switches off in no commit of this plan's. The run's first plan carries them, so that
        /// they are judged once.
        disabled_tests: Vec<DisabledTest>,
        /// The newest commit that the plan records, if HEAD's history holds it.
        last_commit: Option<String>,
        /// The source files that the branch changes after that commit.
        later_changes: Vec<String>,
    }
}
