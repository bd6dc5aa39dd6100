//! Gives a finding that has no line a file that exists, for hosts that cannot show it without one.

use std::path::{Path, PathBuf};

use crate::finding::{Report, Results};
use crate::source::Tree;

const FILES_AT_THE_TOP: [&str; 4] = ["plancheck.toml", "README.md", "AGENTS.md", ".gitignore"];

/// To its own file, or else to the plan's main file.
pub fn in_the_plan(tree: &dyn Tree, results: &mut Results, main_file: Option<&Path>) {
    for finding in &mut results.findings {
        if finding.place.position.is_none() {
            let own = finding.place.path.clone();
            let files = [own].into_iter().chain(main_file.map(Path::to_owned));
            finding.anchor = first_that_exists(tree, files);
        }
    }
}

/// What is still without a file goes to one at the top of the repository.
pub fn at_the_top(tree: &dyn Tree, report: &mut Report) {
    let mut all = vec![&mut report.run];
    all.extend(
        report
            .repository
            .as_mut()
            .map(|repository| &mut repository.results),
    );
    all.extend(report.plans.iter_mut().map(|plan| &mut plan.results));
    for finding in all.into_iter().flat_map(|results| &mut results.findings) {
        if finding.place.position.is_none() && finding.anchor.is_none() {
            let files = FILES_AT_THE_TOP.map(|name| report.top.join(name));
            finding.anchor = first_that_exists(tree, files);
        }
    }
}

fn first_that_exists(tree: &dyn Tree, files: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    files.into_iter().find(|file| tree.is_file(file))
}
