//! Facts of a repository's agent harness.

use std::rc::Rc;

use crate::facts::Fact;
use crate::facts::view::{Values, records};
use crate::formats::dwp::classic::facts::Version;
use crate::source::Source;

records! {
    /// What a repository adds to the facts.
    RepoPart {
        /// `repo`: the repository's agent harness.
        repo: Fact<Repo>,
    }

    /// The repository.
    Repo {
        /// What exists in the root and directly in `docs`, `.agents`, `.agents/skills/ai-diff-reviewer`, `.review`,
        /// `.github/ai-diff-reviewer` and `.github/ai-pr-reviewer`. A folder ends in `/`; a broken link is left out.
        paths: Fact<Vec<String>>,
        /// `AGENTS.md`.
        agents: Fact<AgentsFile>,
        /// The text of `CLAUDE.md`.
        claude: Fact<Rc<Source>>,
        /// `CLAUDE.md` and `AGENTS.md` are one file, through a link.
        claude_is_agents: bool,
        /// The text of `docs/TESTING_GUIDE.md`.
        testing_guide: Fact<Rc<Source>>,
        /// Where plans belong.
        plans_path: String,
        /// That folder exists.
        has_plans_folder: bool,
        /// Git ignores it. Absent if it lies outside any git repository.
        plans_ignored: Fact<bool>,
        /// The `module:` and `feature-area:` lines of `.dwp/onboard/RECON.md`.
        modules: Fact<Vec<Module>>,
    }

    /// `AGENTS.md`.
    AgentsFile {
        /// The whole file.
        text: Rc<Source>,
        /// How many lines it has.
        lines: usize,
        /// Its headings.
        headings: Vec<String>,
        /// Its relative links.
        links: Vec<RepoLink>,
        /// Its `DWP standard` line.
        standard: Option<Version>,
    }

    /// A relative link.
    RepoLink {
        /// The path, decoded and without its fragment.
        path: String,
        /// It exists.
        exists: bool,
    }

    /// A folder that onboarding recorded.
    Module {
        /// `module` or `feature-area`.
        #[values(Values::OneOf(&["module", "feature-area"]))]
        kind: &'static str,
        /// Relative to the repository.
        path: String,
        /// The words after the path.
        note: String,
        /// It exists.
        exists: bool,
        /// It is a folder.
        is_folder: bool,
        /// It holds a README.
        has_readme: bool,
        /// It holds a `docs` folder.
        has_docs: bool,
    }
}
