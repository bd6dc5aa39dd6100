//! What got in the way of reading a plan, or of a run.

use std::cell::RefCell;
use std::rc::Rc;

use super::view::{Values, records};
use super::{Cause, Fact};
use crate::source::git::Unfetched;
use crate::source::io_cause;

const KINDS: Values = Values::OneOf(&[
    "missing",
    "unreadable",
    "end-only",
    "escaping",
    "encoding",
    "conflict",
    "syntax",
    "duplicate-key",
    "schema",
    "no-index",
    "newer",
    "writer",
    "changing",
    "git",
    "nothing-decided",
    "transcript",
    "run-log",
    "no-such-plan",
    "no-plans",
    "no-base",
    "configuration",
    "ignored-plans",
    "unseen-plan",
    "waiver-unused",
    "waiver-expired",
]);

records! {
    /// Something that got in the way of reading. It is the cause of the facts that are unknown.
    Problem {
        /// About a file: `missing`, `unreadable`, `escaping`, `encoding`, `conflict`, `syntax`, `duplicate-key`,
        /// `schema`, `no-index`, `end-only`. About a plan: `newer`, `writer`, `changing`, `git`, `nothing-decided`, `transcript`,
        /// `run-log`, `configuration`. About a run: `no-such-plan`, `no-plans`, `no-base`, `ignored-plans`, `unseen-plan`, `waiver-unused`,
        /// `waiver-expired`.
        #[values(KINDS)]
        kind: &'static str,
        /// What the file is for, such as `readme`, `task`, `state`, `manifest`, `receipt`, `contract`, `journal`,
        /// `snapshot`, `ledger` or `attachment`; or `history` for all of a branch's versions.
        role: &'static str,
        /// The file, relative to the plan folder.
        path: String,
        /// What is wrong, as a clause.
        detail: String,
        /// For `schema`: the value at fault, such as `tasks[0].status`.
        field: Option<String>,
        /// For `schema`: all that is wrong with the value is that it has too many characters.
        too_long: bool,
        /// For `syntax` in a file of JSON lines: it is in the file's last line.
        last_line: bool,
        /// For `unreadable`: a full clone would have it.
        not_fetched: bool,
        /// For `missing`: a file whose name differs from it only in letter case.
        other_case: Option<String>,
        /// The other places with the same fault.
        repeats: Vec<Fact<String>>,
    }
}

impl Problem {
    pub fn new(kind: &'static str, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            ..Self::default()
        }
    }

    /// A file that could not be read.
    pub fn unreadable(path: &str, error: &std::io::Error) -> Self {
        Self {
            path: path.to_owned(),
            not_fetched: error.get_ref().is_some_and(|cause| cause.is::<Unfetched>()),
            ..Self::new("unreadable", io_cause(error))
        }
    }
}

/// The problems of one plan so far. A clone adds to the same list.
#[derive(Clone, Default)]
pub struct Problems(Rc<RefCell<Vec<Cause>>>);

impl Problems {
    /// Gives the problem back as the cause for whatever it leaves unknown.
    pub fn report(&self, problem: Problem) -> Cause {
        let cause = Rc::new(problem);
        self.0.borrow_mut().push(cause.clone());
        cause
    }

    /// The files that have a problem of this kind.
    pub fn paths_of(&self, kind: &str) -> Vec<String> {
        let problems = self.0.borrow();
        let of_kind = problems.iter().filter(|problem| problem.kind == kind);
        of_kind.map(|problem| problem.path.clone()).collect()
    }

    pub fn into_list(self) -> Vec<Cause> {
        self.0.take()
    }
}
