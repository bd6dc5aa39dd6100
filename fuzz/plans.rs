//! Compliant plans from the corpus, in which each target replaces one file.

pub type File<'a> = (&'a str, &'a [u8]);

macro_rules! plan {
    ($case:literal: $($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../corpus/compliant/", $case, "/plan/", $name)))),*]
    };
}

pub const FULL: &[File] = plan!("v5-published": "README.md", "PROGRESS.md", "PROMPTS.md", "manifest.json", "state.json",
    "1.task_add_csv_export.md", "2.task_document_the_flag.md", "3.task_final_review.md");
pub const LEDGER: &[File] = plan!("v8-running": "README.md", "manifest.json", "contract.json", "journal.ndjson", "state.json");

/// Checks a plan with `data` as each of the named files.
pub fn check_with(plan: &[File], names: &[&'static str], data: &[u8]) {
    let files: Vec<File> = plan
        .iter()
        .copied()
        .chain(names.iter().map(|name| (*name, data)))
        .collect();
    plancheck::fuzzing::plan(&files);
}
