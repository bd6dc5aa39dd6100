//! Gives a finding that has no line a file that exists, for hosts that cannot show it without one.

use std::path::Path;

use crate::finding::{Report, Results};
use crate::source::Tree;

const FILES_AT_THE_TOP: [&str; 4] = ["plancheck.toml", "README.md", "AGENTS.md", ".gitignore"];

/// To its own file, or else to the plan's main file.
pub fn in_the_plan(tree: &dyn Tree, results: &mut Results, main_file: Option<&Path>) {
    for finding in &mut results.findings {
        if finding.place.position.is_none() {
            let mut files = [&*finding.place.path].into_iter().chain(main_file);
            finding.anchor = files.find(|file| tree.is_file(file)).map(Path::to_owned);
        }
    }
}

/// What is still without a file goes to one at the top of the repository.
pub fn at_the_top(tree: &dyn Tree, report: &mut Report) {
    let files = FILES_AT_THE_TOP.map(|name| report.top.join(name));
    for finding in report
        .results_mut()
        .flat_map(|results| &mut results.findings)
    {
        if finding.place.position.is_none() && finding.anchor.is_none() {
            finding.anchor = files.iter().find(|file| tree.is_file(file)).cloned();
        }
    }
}
