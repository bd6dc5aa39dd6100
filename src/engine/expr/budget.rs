//! Bounds a rule's work by the size of the plan, so that no rule can grow faster than the plan does.

use std::cell::Cell;

use crate::facts::Problem;
use crate::limits;

pub struct Budget {
    steps_left: Cell<usize>,
    /// The cause of whatever a rule leaves undecided once it has run out.
    exhausted: Problem,
}

impl Default for Budget {
    fn default() -> Self {
        let detail = "the plan has so many items that the rule reached its limit of work";
        Self {
            steps_left: Cell::new(limits::RULE_STEPS),
            exhausted: Problem::new("unreadable", detail),
        }
    }
}

impl Budget {
    pub fn renew(&self, plan_bytes: usize) {
        self.steps_left.set(limits::RULE_STEPS + plan_bytes);
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), &Problem> {
        let left = self.steps_left.get().saturating_sub(steps);
        self.steps_left.set(left);
        if left == 0 {
            Err(&self.exhausted)
        } else {
            Ok(())
        }
    }
}
