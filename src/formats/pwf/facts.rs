//! Facts of planning-with-files plans.

use std::cell::OnceCell;
use std::rc::Rc;

use jiff::Timestamp;

use crate::facts::view::{Values, records};
use crate::facts::{Fact, Lazy};
use crate::source::Source;

records! {
    /// What a planning-with-files plan adds to the facts.
    PwfPart {
        /// `pwf`: `task_plan.md` and the files beside it.
        pwf: Fact<Pwf>,
    }

    /// A planning-with-files plan.
    Pwf {
        /// It lives in `.planning/<id>/`, not in the project root.
        named: bool,
        /// `task_plan.md`.
        outline: Fact<Outline>,
        /// The tokens of its own `.mode`.
        own_modes: Fact<Vec<Fact<String>>>,
        /// The tokens of the project root's `.mode`. Absent for a root plan, and without that file.
        root_modes: Fact<Vec<Fact<String>>>,
        /// The file name that its layout gives the attestation.
        #[values(Values::OneOf(&[".attestation", ".plan-attestation"]))]
        attestation_name: &'static str,
        /// That file without white space. Absent if there is none, or if it is blank.
        attestation: Fact<String>,
        /// The name of an attestation kept under the other layout's name.
        #[values(Values::OneOf(&[".attestation", ".plan-attestation"]))]
        misplaced_attestation: Fact<String>,
        /// The SHA-256 of `task_plan.md`.
        digest: Fact<Lazy<String>>,
        /// Its SHA-256 with LF, and with CRLF, line ends.
        converted_digests: Fact<Lazy<Vec<String>>>,
        /// `.nonce`, trimmed.
        nonce: Fact<String>,
        /// `.stop_blocks` and `.gate_last_ledger`, where they exist.
        counters: Vec<Counter>,
        /// The `ledger-<agent>.jsonl` files.
        ledgers: Vec<AgentLedger>,
        /// `.planning/.active_plan`. The project's first plan carries it, so that it is judged once.
        pointer: Fact<ActivePointer>,
        /// For a root plan: the named plans that shadow it.
        shadowed_by: Vec<String>,
        /// The project's direct subfolders that have named plans of their own. Carried like `pointer`.
        nested_projects: Vec<String>,
        /// The rows of the last Test Results section of `progress.md` that has any.
        test_results: Fact<Vec<TestResult>>,
    }

    /// A row or a line under Test Results.
    TestResult {
        /// Its place in the section, from 0.
        position: usize,
        /// Its first cell, or its label. Empty if it has none.
        name: String,
        /// A later row has the same name.
        repeated: bool,
        /// Its Expected cell.
        expected: Option<String>,
        /// Its other cells, apart from those that give its input.
        actual: Vec<String>,
        /// Its cell that gives its input or its command.
        input: Option<String>,
        /// The code spans outside its Expected cell.
        code: Vec<String>,
        /// Its Status cell, or else its last one that is not empty.
        status: String,
    }

    /// `task_plan.md`.
    Outline {
        /// The whole file.
        text: Rc<Source>,
        /// `en`, `de`, `es`, `zh`, `zht` or `ar`, by its headings.
        #[values(Values::OneOf(&["en", "de", "es", "zh", "zht", "ar"]))]
        language: &'static str,
        /// Its word for a phase.
        phase_word: &'static str,
        /// The status label that goes with that word.
        status_label: &'static str,
        /// The heading over its phases, in that language.
        phases_word: &'static str,
        /// Which of `Goal`, `Next Step` and `Current Phase` it has, by their English names.
        #[values(Values::OneOf(&["Goal", "Next Step", "Current Phase"]))]
        sections: Vec<&'static str>,
        /// The phases that count.
        phases: Vec<Rc<Phase>>,
        /// What looks like a phase and does not count.
        lookalikes: Vec<Lookalike>,
        /// The line that opens a fence which is never closed.
        unclosed_fence: Fact<String>,
        /// The phase that the Current Phase section opens with.
        current_phase: Fact<Rc<Phase>>,
        /// The line that names it.
        current_phase_line: Fact<String>,
        /// The phase that the Next Step section opens with.
        next_phase: Fact<Rc<Phase>>,
        /// The first line of that section.
        next_step_line: Fact<String>,
        /// How many ticked boxes it has.
        ticked: usize,
    }

    /// A `### Phase N: Name` section.
    Phase {
        /// Its number, or else its position from 1.
        id: String,
        /// Its heading.
        heading: String,
        /// The number in its heading, such as `2b` or `IV`. Absent if there is none.
        number: Option<String>,
        /// The heading of an earlier phase that has the same number.
        repeats: Fact<String>,
        /// The last status that `progress.md` gives under a heading with its number.
        noted_status: OnceCell<Fact<String>>,
        /// A colon follows that number at once.
        colon: bool,
        /// The heading's words after the number.
        name: String,
        /// The same as written, with any status at their end. Absent if a new heading could not keep their meaning.
        title: Option<String>,
        /// All that it shows of its status.
        signs: Signs,
        /// `in_progress` if any marker says so; else the value of its only marker.
        #[values(Values::OneOf(&["pending", "in_progress", "complete"]))]
        status: Option<&'static str>,
        /// Every status marker in it.
        markers: Vec<StatusMarker>,
        /// Statuses that are written in some other way and so do not count.
        slips: Vec<Slip>,
        /// How many ticked boxes it has.
        ticked: usize,
        /// Its unticked boxes.
        unticked: Vec<Fact<String>>,
    }

    /// A status that counts.
    StatusMarker {
        /// `pending`, `in_progress` or `complete`.
        #[values(Values::OneOf(&["pending", "in_progress", "complete"]))]
        value: &'static str,
        /// `line` if it stands alone, `inline` for `[complete]`, `trailed` if words follow it,
        /// `buried` in a comment, code, a link or prose.
        #[values(Values::OneOf(&["line", "inline", "trailed", "buried"]))]
        form: &'static str,
    }

    /// A status that does not count.
    Slip {
        /// The label as written. Absent for a status in the heading.
        label: Option<String>,
        /// The label is spelt as the format wants.
        label_counts: bool,
        /// A non-breaking space is all that is wrong with it.
        no_break_space: bool,
        /// The value's first clause.
        value: String,
        /// The same without markup and without a date.
        word: String,
        /// The indentation and the bullet before the label.
        lead: String,
        /// What the line says after that word.
        remark: String,
        /// That is more than a date.
        qualified: bool,
    }

    /// What a phase, or something like one, shows of its status.
    Signs {
        /// Each status that it gives, in any spelling.
        words: Vec<String>,
        /// How many of them are markers that count.
        markers: usize,
        /// Its one line with a label, if it has no marker and just one such line.
        line: Option<Slip>,
        /// The box before its name is ticked. Absent if there is none.
        own_box: Option<bool>,
        /// How many ticked boxes stand under it.
        ticked: usize,
        /// How many others do.
        unticked: usize,
        /// Its own line, and those under it that have no box.
        other_lines: Vec<String>,
        /// How many statuses its tasks give for themselves, under a sub-heading or in a nested item.
        of_parts: usize,
        /// A paragraph starts right under its own line.
        prose_follows: bool,
        /// The status that the Current Phase section, or else a list or a table of the phases, gives for its number.
        listed: OnceCell<String>,
        /// The boxes under it, ticked or not.
        box_lines: Vec<String>,
        /// Its status line may be a part of an example.
        may_be_example: bool,
        /// The status that all this shows beyond doubt. Any doubt about `complete` leaves it absent, and so does
        /// anything else in the file that disagrees.
        #[values(Values::OneOf(&["pending", "in_progress", "complete"]))]
        status: OnceCell<&'static str>,
    }

    /// Something that reads as a phase to a person and not to the format.
    Lookalike {
        /// `joined` for `### Phase1`, `heading` for another level or spelling, `item`, `row` or `bold`.
        #[values(Values::OneOf(&["joined", "heading", "item", "row", "bold"]))]
        form: &'static str,
        /// Its number.
        id: String,
        /// The words after the number.
        name: String,
        /// The same as written, with any status at their end. Absent if a new heading could not keep their meaning.
        title: Option<String>,
        /// A colon or a dash follows the number, as it does not in a sentence about the phase.
        titled: bool,
        /// An earlier one of the same form has the same number.
        repeats_earlier: bool,
        /// All that it shows of its status.
        signs: Signs,
        /// The headings under it. Absent if it cannot become a phase's heading and keep its place in the outline.
        subheadings: Option<Vec<Subheading>>,
        /// It is the first of several headings of level 2, and nothing above them says that they are the phases.
        needs_parent: bool,
        /// It has a status marker.
        marked: bool,
        /// The status that it gives, in any spelling.
        status: Option<String>,
        /// A phase that counts has the same number.
        repeats_phase: bool,
        /// A reader would take it for one of the plan's phases, and not for a mention or an overview of them.
        meant: bool,
    }

    /// A heading under something that reads as a phase.
    Subheading {
        /// Its line, at the level that it needs under a phase's heading.
        moved: String,
    }

    /// A counter of the Stop gate.
    Counter {
        /// Its file.
        #[values(Values::OneOf(&[".stop_blocks", ".gate_last_ledger"]))]
        path: String,
        /// Its exact content.
        text: Fact<String>,
    }

    /// One agent's event log.
    AgentLedger {
        /// Its file.
        path: String,
        /// The agent in the file's name.
        agent: String,
        /// How many lines it has that are not blank.
        lines: Fact<usize>,
        /// Its well-formed lines.
        entries: Vec<LedgerEntry>,
    }

    /// A line of an agent's ledger.
    LedgerEntry {
        /// `tick`.
        tick: i64,
        /// The tick of the line before it.
        previous_tick: Option<i64>,
        /// Another of the folder's ledgers has used this tick.
        shared_tick: bool,
        /// `agent`.
        agent: Rc<str>,
        /// `ts`.
        ts: Option<Timestamp>,
    }

    /// `.planning/.active_plan`.
    ActivePointer {
        /// Its content, without white space.
        id: String,
        /// It is a valid id that names a folder of `.planning`.
        has_folder: bool,
        /// That folder holds a `task_plan.md`.
        has_plan: bool,
    }
}
