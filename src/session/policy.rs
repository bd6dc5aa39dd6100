//! The rules and settings that apply to a plan: its configuration, with the options on top.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use globset::GlobSet;
use jiff::SignedDuration;

use super::activation::{activate, is_optional};
use super::config::{self, Config};
use super::waivers::Waivers;
use super::{ConfigChoice, Request, Session};
use crate::engine::evaluate::Active;
use crate::engine::rules::{RuleSet, team_files};
use crate::evidence::changes::Comparison;
use crate::facts::Profile;
use crate::facts::proof::Proof;
use crate::finding::{Settings, Severity};
use crate::formats::Location;
use crate::source::stored::StoredFile;
use crate::source::{Tree, paths};

const STALE_AFTER: SignedDuration = SignedDuration::from_hours(24);

pub struct Policy {
    /// The configuration, if there is one.
    pub file: Option<PathBuf>,
    /// The folder that its paths start from.
    pub folder: PathBuf,
    pub rules: Arc<RuleSet>,
    /// The folders of the team's rules.
    pub rule_folders: Vec<PathBuf>,
    pub active: Vec<Active>,
    pub profile: Profile,
    pub stale_after: SignedDuration,
    pub tracked_plans: bool,
    pub required_proof: Option<Proof>,
    pub waivers: Waivers,
    exclude: GlobSet,
}

impl Policy {
    /// A plan's path from the configuration, or from where a new one would be put.
    pub fn path_of(&self, plan: &Location) -> String {
        let start = match self.file {
            Some(_) => &self.folder,
            None => &plan.root,
        };
        if plan.folder == *start {
            return ".".to_owned();
        }
        paths::relative(&plan.folder, start)
    }

    pub fn excludes(&self, plan: &Location) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        let Ok(path) = plan.folder.strip_prefix(&self.folder) else {
            return false;
        };
        path.ancestors().any(|folder| self.exclude.is_match(folder))
            || self.exclude.is_match(plan.name())
    }
}

/// Loads each configuration once. With a comparison they come from the base, so that a branch
/// cannot weaken its own gate.
pub struct Policies<'a> {
    session: &'a Session,
    request: &'a Request,
    comparison: Option<&'a Comparison<'a>>,
    by_root: HashMap<PathBuf, Arc<Policy>>,
    pub loaded: Vec<Arc<Policy>>,
}

impl<'a> Policies<'a> {
    pub fn new(
        session: &'a Session,
        request: &'a Request,
        comparison: Option<&'a Comparison<'a>>,
    ) -> Self {
        Self {
            session,
            request,
            comparison,
            by_root: HashMap::new(),
            loaded: Vec::new(),
        }
    }

    /// The policy of the project at this root.
    pub fn for_root(&mut self, root: &Path) -> Result<Arc<Policy>> {
        if let Some(policy) = self.by_root.get(root) {
            return Ok(policy.clone());
        }
        let policy = self.for_file(self.config_file(root))?;
        self.by_root.insert(root.to_owned(), policy.clone());
        Ok(policy)
    }

    /// The defaults, with the options on top.
    pub fn without_a_file(&mut self) -> Result<Arc<Policy>> {
        self.for_file(None)
    }

    /// The policy of the run as a whole. A broken configuration there need not spoil the plans that have their own.
    pub fn for_home(&mut self, home: &Path) -> Result<Arc<Policy>> {
        self.for_root(home).or_else(|_| self.without_a_file())
    }

    fn for_file(&mut self, file: Option<PathBuf>) -> Result<Arc<Policy>> {
        if let Some(policy) = self.loaded.iter().find(|policy| policy.file == file) {
            return Ok(policy.clone());
        }
        let mut policy = self.load(file.as_deref());
        if self.is_at_base(file.as_deref()) {
            policy = policy.context("with the configuration of the base");
        }
        let policy = Arc::new(policy?);
        self.loaded.push(policy.clone());
        Ok(policy)
    }

    fn tree_of(&self, path: &Path) -> &'a dyn Tree {
        match self.comparison {
            Some(comparison) if path.starts_with(&comparison.top) => &comparison.base,
            _ => self.session.tree(),
        }
    }

    /// A path that leads into the repository through a link, or is in other letter case, is still the base's.
    fn given_path(&self, path: &Path) -> PathBuf {
        let path = self.request.absolute(path);
        if let Some(comparison) = self.comparison
            && let Some(inside) = comparison.path_in_repository(&path)
        {
            return comparison.as_the_base_spells(&inside);
        }
        path
    }

    fn is_at_base(&self, file: Option<&Path>) -> bool {
        file.is_some_and(|file| self.tree_of(file).is_revision())
    }

    fn config_file(&self, root: &Path) -> Option<PathBuf> {
        match &self.request.options.config {
            ConfigChoice::Nearest => config::find(self.tree_of(root), root),
            ConfigChoice::Nothing => None,
            ConfigChoice::File(path) => {
                let path = self.given_path(path);
                // The branch that adds the file is judged without it.
                let is_new =
                    !self.tree_of(&path).exists(&path) && self.session.tree().exists(&path);
                if is_new { None } else { Some(path) }
            }
        }
    }

    fn load(&self, file: Option<&Path>) -> Result<Policy> {
        let directory = &self.request.directory;
        let options = &self.request.options;
        let stored = match file {
            Some(file) => StoredFile::read(self.tree_of(file), file, directory)?,
            None => StoredFile {
                path: directory.join(config::FILE_NAME),
                name: config::FILE_NAME.to_owned(),
                text: String::new(),
            },
        };
        let config: Config = stored.parse()?;
        let folder = stored.path.parent().unwrap_or(&stored.path).to_owned();
        let (rules, rule_folders) = self.load_rules(&config, &folder)?;
        config.check_rule_names(&stored, &rules)?;
        for selector in options.select.iter().chain(&options.ignore) {
            rules.check_selector(selector)?;
        }
        let configured_stale_after = config.stale_after.map(|duration| duration.0);
        Ok(Policy {
            file: file.map(Path::to_owned),
            folder,
            active: activate(&config, options, &rules)?,
            profile: options.profile.unwrap_or(config.profile),
            stale_after: options
                .stale_after
                .or(configured_stale_after)
                .unwrap_or(STALE_AFTER),
            tracked_plans: config.tracked_plans,
            required_proof: options.required_proof.or(config.require_proof),
            exclude: config.excluded_paths(&stored)?,
            waivers: Waivers::new(config.waivers, &rules, stored, self.is_at_base(file))?,
            rules,
            rule_folders,
        })
    }

    pub fn settings(&self, policy: &Policy) -> Settings {
        let is_lowered = |active: &&Active| {
            active.severity == Some(Severity::Warning)
                && active.rule.info().severity == Severity::Error
        };
        let usual = policy.rules.rules.iter().filter(|rule| !is_optional(rule));
        let running = policy
            .active
            .iter()
            .filter(|active| !is_optional(&active.rule));
        Settings {
            path: policy.file.as_ref().map(|file| self.request.shown(file)),
            at_base: self.is_at_base(policy.file.as_deref()),
            rules_off: usual.count() - running.count(),
            required_proof: policy.required_proof,
            rules_lowered: policy.active.iter().filter(is_lowered).count(),
        }
    }

    /// The rules, and the folders that the team's came from.
    fn load_rules(
        &self,
        config: &Config,
        config_folder: &Path,
    ) -> Result<(Arc<RuleSet>, Vec<PathBuf>)> {
        let directory = &self.request.directory;
        let mut folders = Vec::new();
        let mut files = Vec::new();
        for folder in &config.rules {
            let folder = self.given_path(&config_folder.join(folder));
            files.extend(team_files(self.tree_of(&folder), &folder, directory)?);
            folders.push(folder);
        }
        for folder in &self.request.options.rules {
            let folder = self.given_path(folder);
            if folders.contains(&folder) {
                continue;
            }
            let mut tree = self.tree_of(&folder);
            // A folder that the branch adds has no version at the base to prefer.
            if !tree.exists(&folder) {
                tree = self.session.tree();
            }
            files.extend(team_files(tree, &folder, directory)?);
            folders.push(folder);
        }
        Ok((Session::rule_set(files)?, folders))
    }
}
