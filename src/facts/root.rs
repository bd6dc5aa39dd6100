//! All that is known of one plan.

use std::any::Any;
use std::rc::Rc;
use std::time::SystemTime;

use super::view::{Record, Shape, View, records};
use super::{Cause, Plan, Run};

records! {
    /// The names that an expression starts from.
    Facts {
        /// What every format has.
        plan: Plan,
        /// The options of this run.
        run: Run,
        /// Whatever got in the way of reading. A rule that reports a problem also answers for the checks
        /// that it left undecided.
        problems: Vec<Cause>,
        /// With `--base`: the same plan at the merge base. Absent for a new plan.
        base: Option<Rc<Facts>>,
    } + hidden {
        /// The size of the files that they were read from.
        pub bytes_read: usize,
        /// The part of that which was parsed, and so no log or attachment.
        pub record_bytes: usize,
        /// When the newest of its records was written.
        pub written_at: Option<SystemTime>,
        pub seals: Vec<Seal>,
        /// What one format or one source of evidence adds. To a rule, each field of a part is a field of the whole.
        parts: Vec<Box<dyn Record>>,
    }
}

/// A file or a folder whose bytes a digest covers, so that no fix may change it.
pub struct Seal {
    pub path: std::path::PathBuf,
    /// Such as `an attestation`.
    pub by: &'static str,
}

impl Facts {
    pub fn new(plan: Plan, run: Run) -> Self {
        Self {
            plan,
            run,
            ..Self::default()
        }
    }

    pub fn add(&mut self, part: impl Record) {
        self.parts.push(Box::new(part));
    }

    pub fn remove<T: Record>(&mut self) {
        self.parts
            .retain(|part| !(part.as_ref() as &dyn Any).is::<T>());
    }

    pub fn part<T: Record>(&self) -> Option<&T> {
        self.parts
            .iter()
            .find_map(|part| (part.as_ref() as &dyn Any).downcast_ref())
    }

    /// A field of a part. It is absent if the plan has no such part.
    pub fn part_field(&self, shape: &Shape, index: usize) -> View<'_> {
        let mut parts = self.parts.iter();
        let part = parts.find(|part| std::ptr::eq(part.shape(), shape));
        part.map_or(View::ABSENT, |part| part.field(index))
    }
}
