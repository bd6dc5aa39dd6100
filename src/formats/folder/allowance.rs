//! Counts what one plan keeps in memory, against the limits for a whole plan.

use std::rc::Rc;

use super::Folder;
use super::role::{self, Role};
use crate::facts::{Cause, Fact};
use crate::limits;
use crate::source::Source;
use crate::syntax::labels::find_colons;

#[derive(Default)]
pub struct Allowance {
    bytes: u64,
    lines_and_colons: usize,
    /// One cause for all the files that there is no more room for.
    used_up: Option<Cause>,
}

impl Allowance {
    /// Counts a file, and tells of a limit that is passed with it.
    fn take(&mut self, source: &Source) -> Option<String> {
        self.bytes += source.bytes().len() as u64;
        if source.path.extension() == Some("md".as_ref()) {
            let text = source.text();
            self.lines_and_colons += memchr::memchr_iter(b'\n', text.as_bytes()).count();
            self.lines_and_colons += find_colons(text).count();
        }
        let limit = limits::PLAN_LINES_AND_COLONS;
        if self.lines_and_colons > limit {
            return Some(format!(
                "its Markdown has more lines and colons than the limit of {limit}"
            ));
        }
        (self.bytes > limits::PLAN_BYTES).then(|| limits::too_large(limits::PLAN_BYTES))
    }
}

impl Folder<'_> {
    /// A file that is about to be kept, if there is room for it.
    pub(super) fn within_allowance(
        &mut self,
        loaded: Fact<Rc<Source>>,
        role: Role,
    ) -> Fact<Rc<Source>> {
        let Some(source) = loaded.get() else {
            return loaded;
        };
        self.bytes_read += source.bytes().len();
        if role::is_record(role) {
            self.record_bytes += source.bytes().len();
        }
        if matches!(role, role::JOURNAL | role::LEDGER) {
            return loaded;
        }
        let Some(detail) = self.allowance.take(source) else {
            return loaded;
        };
        let cause = match self.allowance.used_up.take() {
            Some(cause) => cause,
            None => self.report_on("", "unreadable", role::ATTACHMENT, detail),
        };
        Fact::unknown(self.allowance.used_up.insert(cause))
    }
}
