//! Finds the plans that a request is about.

use anyhow::{Result, bail};

use super::staged::Staged;
use super::{Request, Scope};
use crate::facts::Problem;
use crate::formats::{FORMATS, Search, holding};
use crate::source::{Span, Tree};

pub struct Targets<'a> {
    pub search: Search<'a>,
    /// What got in the way of the run as a whole.
    pub problems: Vec<Problem>,
}

pub fn find<'a>(
    tree: &'a dyn Tree,
    staged: Option<&Staged>,
    request: &'a Request,
) -> Result<Targets<'a>> {
    let mut problems = missing_paths(tree, request)?;
    let mut search = Search::new(tree, &request.environment);
    search.is_overview = request.overview;
    search.named.extend(request.plans.iter().cloned());
    for selector in &request.options.plan {
        match request.select(tree, selector) {
            Ok(plan) => {
                search.named.insert(plan);
            }
            Err(reason) => search.unresolved.push((selector.clone(), reason)),
        }
    }
    if let Some(staged) = staged {
        search.named.extend(staged.plans.iter().cloned());
    }
    let only_staged = request.options.staged && request.paths.is_empty();
    if request.options.plan.is_empty() && !only_staged {
        search_scope(&mut search, request);
    }
    search.plans.retain(|plan| !search.named.contains(plan));
    for (folder, cause) in &search.unreadable {
        problems.push(request.problem_with(folder, "unreadable", cause));
    }
    Ok(Targets { search, problems })
}

fn missing_paths(tree: &dyn Tree, request: &Request) -> Result<Vec<Problem>> {
    let mut expected = request.targets();
    for format in FORMATS {
        let Some((variable, home)) = format.moved_home(&request.environment) else {
            continue;
        };
        if !home.is_absolute() {
            bail!(
                "{variable} must be an absolute path, and is `{}`",
                home.display()
            );
        }
        // The repository's own rules say whether it needs a home for plans.
        if !request.repository {
            expected.push(home);
        }
    }
    let mut problems = Vec::new();
    for path in expected {
        if !tree.has_entry(&path) {
            let detail = format!("{} does not exist", request.shown(&path));
            problems.push(Problem {
                span: Some(Span::of_path(path)),
                ..Problem::new("no-plans", detail)
            });
        }
    }
    Ok(problems)
}

fn search_scope(search: &mut Search<'_>, request: &Request) {
    let tree = search.tree;
    match request.scope {
        Scope::NoPlans => {}
        Scope::Home(format) => {
            let home = format.add_plans_of(search, &request.repository_root(tree));
            search.searched.push(home);
        }
        Scope::Search => {
            for path in request.targets() {
                if !tree.has_entry(&path) {
                    continue;
                }
                if let Some(plan) = holding(tree, &path) {
                    search.named.insert(plan);
                } else {
                    search.add_at(&path);
                    search.searched.push(path);
                }
            }
            let root = request.repository_root(tree);
            for format in FORMATS {
                format.apply_environment(search, &root);
            }
        }
    }
}
