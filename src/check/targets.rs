//! Decides which plans a request is about.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Request, Scope};
use crate::discover::pwf::{self, Resolution};
use crate::discover::{Found, Layout, Location, holding, select};
use crate::facts::{Problem, Span};
use crate::paths;
use crate::text::listed;

#[derive(Default)]
pub struct Targets {
    /// Plans that were asked for by name or path, which `exclude` does not drop.
    pub named: BTreeSet<Location>,
    pub searched: BTreeSet<Location>,
    /// The folders that were searched whole.
    pub trees: Vec<PathBuf>,
    /// Each selector that names no plan, with the reason.
    pub unresolved: Vec<(String, String)>,
    pub problems: Vec<Problem>,
    /// A variable chose among the planning-with-files plans.
    pub pwf_narrowed: bool,
}

impl Targets {
    /// A plan that is gone would have been among these.
    pub fn would_have_found(&self, plan: &Location) -> bool {
        (plan.layout == Layout::Dwp || !self.pwf_narrowed)
            && self.trees.iter().any(|tree| plan.folder.starts_with(tree))
    }

    pub fn note_ignored(&mut self, plans: &[Location]) {
        let Some(first) = plans.first() else { return };
        let problem = Problem::new(
            "ignored-plans",
            listed(plans.iter().map(|plan| paths::shown(&plan.folder)), 5),
        );
        self.problems.push(Problem {
            span: Some(Span::of_path(first.folder.clone())),
            ..problem
        });
    }

    pub fn note_none_found(&mut self, request: &Request) {
        if self.unresolved.is_empty() && self.problems.is_empty() {
            let places = listed(request.targets().iter().map(|path| paths::shown(path)), 5);
            let excluded = if self.searched.is_empty() {
                ""
            } else {
                " that the configuration does not exclude"
            };
            self.problems.push(Problem::new(
                "no-plans",
                format!("there is no plan in `{places}`{excluded}"),
            ));
        }
    }
}

pub fn find(request: &Request) -> Result<Targets> {
    let (environment, paths) = (&request.environment, request.targets());
    if let Some(relative) = environment
        .dwp_dir
        .as_ref()
        .filter(|dir| !dir.is_absolute())
    {
        bail!(
            "DWP_DIR must be an absolute path, and is `{}`",
            relative.display()
        );
    }
    let (mut targets, mut found) = (Targets::default(), Found::default());
    for missing in paths
        .iter()
        .chain(environment.dwp_dir.iter().filter(|_| !request.repository))
        .filter(|path| path.symlink_metadata().is_err())
    {
        let problem = Problem::new(
            "no-plans",
            format!("{} does not exist", paths::shown(missing)),
        );
        targets.problems.push(Problem {
            span: Some(Span::of_path(missing.clone())),
            ..problem
        });
    }
    let existing = paths.iter().filter(|path| path.symlink_metadata().is_ok());
    targets.named.extend(request.plans.iter().cloned());
    for selector in &request.options.plan {
        match select::resolve(selector, &request.directory, &paths, environment) {
            Ok(plan) => _ = targets.named.insert(plan),
            Err(reason) => targets.unresolved.push((selector.clone(), reason)),
        }
    }
    match request.scope {
        _ if !request.options.plan.is_empty() => {}
        Scope::NoPlans => {}
        Scope::PlansFolder => add_plans_folder(request, &mut found, &mut targets),
        Scope::Search => {
            for path in existing {
                match holding(path) {
                    Some(plan) => _ = targets.named.insert(plan),
                    None => {
                        found.at(path);
                        targets.trees.push(path.clone());
                    }
                }
            }
            if environment.dwp_dir.is_some()
                && targets
                    .trees
                    .iter()
                    .any(|tree| *tree == request.repository_root())
            {
                let replaced = request.repository_root().join(".dwp");
                found
                    .plans
                    .retain(|plan| !plan.folder.starts_with(&replaced));
                add_plans_folder(request, &mut found, &mut targets);
            }
            apply_pwf_selectors(request, &mut found, &mut targets);
        }
    }
    targets.searched.extend(
        found
            .plans
            .into_iter()
            .filter(|plan| !targets.named.contains(plan)),
    );
    for (folder, cause) in found.unreadable {
        targets.problems.push(Problem {
            path: paths::shown(&folder),
            span: Some(Span::of_path(folder)),
            ..Problem::new("unreadable", cause)
        });
    }
    Ok(targets)
}

fn add_plans_folder(request: &Request, found: &mut Found, targets: &mut Targets) {
    let root = request.repository_root();
    let folder = request.environment.plans_folder(&root);
    found.plans_in(&folder);
    found
        .plans
        .iter_mut()
        .filter(|plan| plan.folder.parent() == Some(&folder))
        .for_each(|plan| plan.root.clone_from(&root));
    targets.trees.push(folder);
}

/// `PLAN_ID` and `PWF_PLAN_ROOT` choose among planning-with-files plans, and leave the others be.
fn apply_pwf_selectors(request: &Request, found: &mut Found, targets: &mut Targets) {
    let environment = &request.environment;
    let Some(tree) = targets
        .trees
        .first()
        .cloned()
        .filter(|_| environment.plan_id.is_some() || environment.pwf_root.is_some())
    else {
        return;
    };
    found.plans.retain(|plan| plan.layout == Layout::Dwp);
    targets.pwf_narrowed = true;
    match (pwf::root(&tree, environment), &environment.plan_id) {
        (Err(reason), _) => targets
            .unresolved
            .push(("PWF_PLAN_ROOT".to_owned(), reason)),
        (Ok(root), None) => {
            let mut under = Found::default();
            under.search(&root);
            found.plans.extend(
                under
                    .plans
                    .into_iter()
                    .filter(|plan| plan.layout != Layout::Dwp),
            );
        }
        (Ok(_), Some(id)) => match pwf::resolve(&tree, environment) {
            Resolution::Plan(plan) => _ = targets.named.insert(plan),
            Resolution::Unresolved(reason) => targets.unresolved.push((id.clone(), reason)),
            Resolution::NoPlan | Resolution::Ambiguous => {}
        },
    }
}
