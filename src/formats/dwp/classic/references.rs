//! Follows the index's links and the state's locators to task files and anchors.

use std::collections::{HashMap, HashSet};

use super::facts::{Readme, Reference, Task};
use super::mentions::task_of_target;
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::source::paths;

const README: &str = "README.md";
const STATE: &str = "state.json";

/// All that a reference can lead to.
pub struct Targets<'a> {
    folder: &'a Folder<'a>,
    anchors: Fact<&'a HashMap<String, usize>>,
    /// The task files' names, without their folders.
    file_names: HashSet<&'a str>,
    names_in_readme: Fact<HashSet<&'a str>>,
}

impl<'a> Targets<'a> {
    pub fn new(
        folder: &'a Folder<'a>,
        readme: &'a Fact<Readme>,
        anchors: &'a HashMap<String, usize>,
        files: &HashMap<i64, &'a str>,
    ) -> Self {
        Self {
            folder,
            anchors: readme.map(|_| anchors),
            file_names: files.values().copied().map(paths::last_part).collect(),
            names_in_readme: readme.map(|readme| file_names_in(readme.text.text())),
        }
    }

    /// The README names this task file.
    pub fn is_linked(&self, file: Option<&str>) -> Fact<bool> {
        self.names_in_readme
            .map(|names| file.is_some_and(|file| names.contains(paths::last_part(file))))
    }

    pub fn references(&self, task: &Task) -> Vec<Reference> {
        let link = own_link(task).and_then(|link| self.follow(link, README));
        let locator = task
            .state
            .get()
            .and_then(|state| self.follow(&state.locator, STATE));
        link.into_iter().chain(locator).collect()
    }

    fn follow(&self, written: &Fact<String>, origin: &'static str) -> Option<Reference> {
        let target = written.text()?;
        let matches = if target.starts_with('#') {
            self.anchors
                .map(|anchors| anchors.get(target).copied().unwrap_or(0))
        } else {
            // A locator may leave out the subfolder.
            let is_bare_name = origin == STATE && self.file_names.contains(target);
            Fact::known(usize::from(self.folder.has(target) || is_bare_name))
        };
        Some(Reference {
            span: written.span.clone(),
            target: target.to_owned(),
            origin,
            matches,
            task: task_of_target(target),
        })
    }
}

/// An entry may go on to link the tasks that it depends on, so its own link is the one with its number, else its first.
fn own_link(task: &Task) -> Option<&Fact<String>> {
    let targets = &task.index.get()?.targets;
    targets
        .iter()
        .find(|target| target.text().and_then(task_of_target) == Some(task.id))
        .or(targets.first())
}

fn file_names_in(text: &str) -> HashSet<&str> {
    let ends_name = |character: char| !character.is_alphanumeric() && !"._-".contains(character);
    text.split(ends_name)
        .filter(|word| word.contains(".task_"))
        .map(|word| word.trim_end_matches('.'))
        .collect()
}
