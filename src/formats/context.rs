//! What a reader needs to know of the run.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::facts::proof::Proof;
use crate::facts::tasks::PlanTask;
use crate::facts::{Fact, Facts, NO_FORMAT, Plan, Problem, Profile, Run, UNKNOWN_GENERATION};
use crate::limits;
use crate::source::git::{Repositories, Repository};
use crate::source::{Listing, Listings, Span, Tree, decode};
use crate::syntax::phrases::PhraseLists;
use crate::syntax::recipes::Recipes;
use crate::syntax::runs::RunReader;
use crate::syntax::vocabulary::Vocabulary;

/// Whether a plan counts as being in a git repository.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum GitMode {
    #[default]
    Auto,
    Yes,
    No,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub tree: &'a dyn Tree,
    /// Of `tree`. A commit needs none, since it holds its folders in order.
    pub listings: Option<&'a Listings>,
    pub repositories: &'a Repositories,
    pub vocabulary: &'a Arc<Vocabulary>,
    pub phrases: &'a PhraseLists,
    pub runs: &'a RunReader,
    /// The folder that messages give paths from.
    pub directory: &'a Path,
    pub git: GitMode,
    pub now: Timestamp,
    pub profile: Profile,
    pub stale_after: SignedDuration,
    pub tracked_plans: bool,
    pub required_proof: Option<Proof>,
    pub has_transcripts: bool,
    pub compared: bool,
    pub candidate: Option<&'a Path>,
}

impl<'a> Context<'a> {
    /// For reading another version of a plan.
    pub fn in_tree(self, tree: &'a dyn Tree) -> Self {
        Self {
            tree,
            listings: None,
            candidate: None,
            ..self
        }
    }

    /// Lists a folder that every plan in it may ask about.
    pub fn shared_listing(&self, folder: &Path) -> Listing {
        match self.listings {
            Some(listings) => listings.of(self.tree, folder),
            None => self.tree.sorted(folder),
        }
    }

    /// A project's recipes as a commit has them, or else as they are now.
    pub fn recipes(&self, root: &Path, commit: Option<&str>) -> Recipes<'a> {
        let (tree, root) = (self.tree, root.to_owned());
        let in_git = commit.and_then(|id| Some((self.repository(&root)?, id.to_owned())));
        Recipes::new(self.runs, move |path| {
            let file = root.join(path);
            if let Some((repository, id)) = &in_git
                && let Some(commit) = repository.commit(id)
            {
                return repository.text_in(&commit, &file);
            }
            // A link could lead to a file that no report may show.
            let contents = tree
                .read(&file, limits::FILE_BYTES)
                .ok()
                .filter(|_| tree.link_target(&file).is_none())?;
            Some(decode(&contents.bytes).text.into_owned())
        })
    }

    pub fn repository(&self, root: &Path) -> Option<Arc<Repository>> {
        if self.git == GitMode::No {
            return None;
        }
        self.repositories.holding(root)
    }

    /// The facts that hold before any file is read.
    pub fn blank_facts(&self, name: String, folder: &Path, root: &Path) -> Facts {
        let plan = Plan {
            span: Some(Span::of_path(folder.to_owned())),
            name,
            format: NO_FORMAT,
            generation: UNKNOWN_GENERATION,
            in_git: self.git == GitMode::Yes || self.repository(root).is_some(),
            settled: Fact::known(true),
            whole: PlanTask {
                name: "the plan".to_owned(),
                ..PlanTask::default()
            },
            ..Plan::default()
        };
        let run = Run {
            span: None,
            now: self.now,
            profile: self.profile.name(),
            stale_after: self.stale_after,
            candidate: self.candidate.is_some(),
            compared: self.compared,
            out_of_reach: false,
            tracked_plans: self.tracked_plans,
            required_proof: self.required_proof,
            has_transcripts: self.has_transcripts,
        };
        Facts::new(plan, run)
    }

    /// Facts that consist of problems alone.
    pub fn problem_facts(&self, name: String, folder: &Path, problems: Vec<Problem>) -> Facts {
        let mut facts = self.blank_facts(name, folder, folder);
        facts.problems = problems.into_iter().map(Rc::new).collect();
        facts
    }
}
