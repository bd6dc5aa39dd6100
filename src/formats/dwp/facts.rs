//! Facts that every generation has.

use std::rc::Rc;

use crate::facts::view::{Values, records};
use crate::facts::{Fact, Lazy};

records! {
    /// What the end of a plan adds to the facts.
    Ending {
        /// `dwp`, `ledger`: `.finalizing.json`.
        marker: Fact<Marker>,
        /// `dwp`, `ledger`: the digests of the files as they are now. Absent with no receipt and no marker.
        digests: Fact<Digests>,
        /// `dwp`, `ledger`: `analysis_results/SECURITY_REVIEW.md`.
        review: Fact<Lazy<Review>>,
    }

    /// What other agents' work adds to the facts.
    Peers {
        /// `dwp`, `ledger`: the child plans that a table of the README marks as Executed.
        executed_children: Vec<ChildPlan>,
        /// `dwp`, `ledger`: the packets in `analysis_results/handoff/`.
        packets: Vec<Fact<Packet>>,
    }

    /// A plan that a hub has handed to another repository.
    ChildPlan {
        /// Its folder's name.
        name: String,
        /// It is in the repository that its row names: under `repositories/`, in the project, or beside it.
        found: bool,
        /// Its status is `completed`. Absent if it is not found, or its status cannot be read.
        finished: Option<bool>,
    }

    /// What an agent leaves for the one that takes its task over.
    Packet {
        /// `plan`.
        plan: Fact<String>,
        /// `contract_id`.
        contract_id: Fact<String>,
        /// `task`.
        task: Fact<String>,
    }

    /// The marker that exists while a plan is being closed.
    Marker {
        /// `candidate_sha256`. Absent if the marker cannot be read.
        candidate_sha256: Option<String>,
    }

    /// SHA-256 digests of the files as they are, and with CRLF undone where they have any.
    Digests {
        /// Of `state.json`.
        state: Fact<Vec<String>>,
        /// Of the files that a receipt covers.
        artifacts: Fact<Vec<String>>,
    }

    /// `analysis_results/SECURITY_REVIEW.md`.
    Review {
        /// Its prose, without markup, code blocks and comments.
        text: String,
        /// It has content besides a title.
        filled: bool,
        /// Its headings, list items, table rows and paragraphs: whatever could be one finding.
        passages: Vec<Rc<Passage>>,
        /// What it reports with a severity.
        findings: Vec<ReviewFinding>,
    }

    /// One finding of a review, or a mention or count of some.
    ReviewFinding {
        /// `critical`, `high`, `medium` or `low`.
        #[values(Values::OneOf(&["critical", "high", "medium", "low"]))]
        severity: &'static str,
        /// The severity is its label, or the heading over it. Otherwise a sentence or a count speaks of it.
        labelled: bool,
        /// `closed` if it is fixed or accepted, or `open`. Absent if the review does not say.
        #[values(Values::OneOf(&["open", "closed"]))]
        outcome: Option<&'static str>,
        /// The passage that it stands in.
        passage: Rc<Passage>,
    }

    /// A part of a review. Lines such as `Severity: …` and `Status: …` belong to the passage above them.
    Passage {
        /// `heading`, `item`, `row` or `paragraph`.
        #[values(Values::OneOf(&["heading", "item", "row", "paragraph"]))]
        kind: &'static str,
        /// Its words. A table row reads `Header: cell; Header: cell`.
        text: String,
        /// The heading that it stands under.
        heading: Rc<str>,
        /// How many passages stand between it and that heading.
        position: usize,
    }
}
