//! The recipes of a task's own gates that its work changed.

use std::path::Path;

use super::delta::Git;
use super::failures::Failures;
use crate::evidence::changes::Delta;
use crate::evidence::witness::settings::SETTINGS;
use crate::facts::tasks::{ChangedRecipe, PlanTask};
use crate::source::git::Commit;
use crate::source::paths;
use crate::syntax::recipes::Recipes;
use crate::syntax::runs::facts::Step;
use crate::syntax::runs::{Coverage, RunReader};

pub fn changed(
    git: Git<'_>,
    delta: &Delta,
    task: &PlanTask,
    failures: &Failures<'_>,
    reader: &RunReader,
    root: &Path,
) -> Vec<ChangedRecipe> {
    if delta.start.is_none()
        || !delta
            .files
            .keys()
            .any(|file| Recipes::is_held_by(&paths::file_name(file)))
    {
        return Vec::new();
    }
    let at = |commit: &Option<Commit>| {
        let commit = commit.clone();
        Recipes::new(reader, move |path| {
            git.text_at(commit.as_ref(), &root.join(path))
        })
    };
    let (before, after) = (at(&delta.start), at(&delta.end));
    let failed: Vec<Step> = failures
        .commands
        .iter()
        .flat_map(|command| reader.steps(command))
        .flatten()
        .collect();
    let mut changed: Vec<ChangedRecipe> = Vec::new();
    for gate in task.gates.iter().filter(|gate| gate.vouches.holds()) {
        for step in gate
            .script
            .text()
            .and_then(|script| reader.steps(script))
            .unwrap_or_default()
        {
            if let (Some(old), Some(new)) = (before.of(&step), after.of(&step))
                && old.text != new.text
                && changed.iter().all(|known| known.step != step.text)
            {
                changed.push(ChangedRecipe {
                    span: gate.script.span.clone(),
                    path: new.path.clone(),
                    had_failed: failed
                        .iter()
                        .any(|other| step.coverage_by(other) == Coverage::Same),
                    harmless: only_adds_harmless_flags(&old.text, &new.text),
                    step: step.text,
                });
            }
        }
    }
    changed
}

fn only_adds_harmless_flags(old: &str, new: &str) -> bool {
    let flags = &SETTINGS.harmless_flags;
    let keeps = |word| new.split_whitespace().any(|other| other == word);
    flags.removed_from(old) == flags.removed_from(new) && old.split_whitespace().all(keeps)
}
