//! Whether a task that was to change source files changed any.

use std::path::{Path, PathBuf};

use super::delta::Git;
use crate::evidence::witness::settings::SETTINGS;
use crate::facts::tasks::{PlanTask, UntouchedPath};
use crate::source::git::{BlobKind, Blobs, files_under};
use crate::source::paths;

/// It bears on what a task's surface names: a source file, a submodule, or anything in a folder that is named.
pub fn counts_as_work(git: Git<'_>, task: &PlanTask, root: &Path, file: &Path) -> bool {
    let name = git.name(file);
    let is_named = || {
        task.surface
            .iter()
            .filter_map(|path| path.text())
            .any(|path| file.starts_with(root.join(path)))
    };
    SETTINGS.is_source(&name)
        || (!SETTINGS.is_of_a_plan(&name) && (is_named() || git.tree.is_folder(file)))
}

pub fn may_name_source(task: &PlanTask) -> bool {
    let mut paths = task.surface.iter().filter_map(|path| path.text());
    paths.any(|path| SETTINGS.is_source(path) || path.ends_with('/'))
}

/// What the surface names, for a task that changed no source file. `files` are those at the end of its work.
pub fn untouched(git: Git<'_>, task: &PlanTask, root: &Path, files: &Blobs) -> Vec<UntouchedPath> {
    let is_source = |file: &Path| SETTINGS.is_source(&git.name(file));
    let mut untouched = Vec::new();
    // A repository of plans alone, or of submodules, has the code elsewhere.
    if !files.keys().any(|file| is_source(file)) {
        return untouched;
    }
    for named in &task.surface {
        let path = named.text().unwrap_or_default();
        let place: PathBuf = paths::named_from(root, path);
        let is_tracked = files
            .keys()
            .any(|file| file.ends_with(path) || *file == place);
        let is_in_a_submodule = place.ancestors().any(|folder| {
            files
                .get(folder)
                .is_some_and(|blob| blob.kind != BlobKind::File)
        });
        let is_pattern = path.contains(['*', '{', '<', '…']);
        if path.ends_with('/') && !files_under(files, &place).any(is_source) {
            continue;
        }
        let exists = is_tracked || is_pattern || path.ends_with('/');
        // Git says nothing of a file that it does not track.
        if !place.starts_with(&git.repository.top)
            || is_in_a_submodule
            || (!exists && git.tree.exists(&place))
        {
            return Vec::new();
        }
        if SETTINGS.is_source(path) || path.ends_with('/') {
            untouched.push(UntouchedPath {
                span: named.span.clone(),
                path: path.to_owned(),
                exists,
            });
        }
    }
    untouched
}
