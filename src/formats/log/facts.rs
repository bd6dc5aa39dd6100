//! Facts of a log in Markdown.

use crate::facts::Fact;
use crate::facts::view::{Values, records};

records! {
    /// A task's Completion & Log.
    Log {
        /// Its content without markup.
        text: String,
        /// What each line says once its label is set aside. Empty values are left out.
        values: Vec<String>,
        /// Each `Status` value and, if there is none, the opening clause of each line.
        statuses: Vec<LogStatus>,
        /// The value of `Skills disposition`.
        skills_disposition: Fact<String>,
        /// The value of `Documentation decision`.
        documentation_decision: Fact<String>,
        /// Its paragraphs, items and labelled values, apart from amendments.
        entries: Vec<LogEntry>,
    }

    /// One statement of a log. The items and output under a `Validation` label belong to it.
    LogEntry {
        /// Its place in the log, from 0.
        position: usize,
        /// `status`, `validation`, `decision` or `aside` by its label, `output` for a code block, else `prose`.
        #[values(Values::OneOf(&["status", "validation", "decision", "aside", "output", "prose"]))]
        kind: &'static str,
        /// Its label in lower case, if that starts the line.
        label: Option<String>,
        /// Its lines after the first.
        lines: Vec<Fact<String>>,
        /// Its code spans.
        code: Vec<String>,
        /// Its words, without a label that `kind` stands for.
        text: String,
        /// Its words after the label. Empty if it only names fields.
        value: String,
    }

    /// Words in a log that may give its status.
    LogStatus {
        /// As written.
        text: String,
        /// They follow a `Status` label.
        labelled: bool,
        /// They open the log.
        opening: bool,
        /// They are short alternatives, parted by `/`, `|` or `or`.
        choices: bool,
    }
}
