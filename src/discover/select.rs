//! `--plan`: a path, a folder's name, a number, a slug or `latest`.

use std::path::{Path, PathBuf};

use super::{Environment, Found, Layout, Location, PLANNING, holding};
use crate::paths;
use crate::read::pwf::PLAN_FILE;
use crate::text::{did_you_mean, listed};

/// Finds the one plan that a selector names, near `targets` or else under them. A failure is the reason.
pub fn resolve(
    selector: &str,
    directory: &Path,
    targets: &[PathBuf],
    environment: &Environment,
) -> Result<Location, String> {
    if selector.contains(['/', std::path::MAIN_SEPARATOR]) || matches!(selector, "." | "..") {
        return by_path(&paths::tidy(&directory.join(selector)))
            .ok_or_else(|| format!("there is no plan at {selector}"));
    }
    // Looking where plans belong spares a search of the whole project.
    let mut found = Found::default();
    targets
        .iter()
        .for_each(|target| near(target, environment, &mut found));
    let mut matches = matching(selector, &found.plans);
    if matches.is_empty() && environment.dwp_dir.is_none() {
        targets.iter().for_each(|target| found.at(target));
        found.plans.sort();
        found.plans.dedup();
        matches = matching(selector, &found.plans);
    }
    match matches[..] {
        [plan] => Ok(plan.clone()),
        [] => {
            let names: Vec<String> = found.plans.iter().map(Location::name).collect();
            let hint = match did_you_mean(selector, names.iter().map(String::as_str)) {
                hint if hint.is_empty() && !names.is_empty() => {
                    format!("; the plans are {}", listed(&names, 5))
                }
                hint => hint,
            };
            Err(format!("no plan is named `{selector}`{hint}"))
        }
        _ => Err(format!(
            "`{selector}` names several plans: {}",
            listed(matches.iter().map(|plan| paths::shown(&plan.folder)), 5)
        )),
    }
}

/// A folder that is named outright is read as a plan, even if it lacks what would show it to be one.
fn by_path(path: &Path) -> Option<Location> {
    let is_pwf = path.join(PLAN_FILE).exists()
        || path
            .parent()
            .is_some_and(|parent| paths::is_named(parent, PLANNING));
    let outright = || {
        path.is_dir().then(|| {
            if is_pwf {
                Location::pwf(path)
            } else {
                Location::dwp(path)
            }
        })
    };
    path.exists()
        .then(|| holding(path).or_else(outright))
        .flatten()
}

/// Adds the plans of the nearest project at or above a folder.
fn near(target: &Path, environment: &Environment, found: &mut Found) {
    let (top, before) = (crate::git::top_level(target), found.plans.len());
    for root in crate::git::folders_up_to_top(target) {
        found.plans_in(&environment.plans_folder(root));
        found.named_plans_in(
            &environment
                .pwf_root
                .as_deref()
                .filter(|it| it.is_absolute())
                .unwrap_or(root)
                .join(PLANNING),
        );
        if found.plans.len() > before {
            if environment.dwp_dir.is_some() {
                found.plans[before..]
                    .iter_mut()
                    .filter(|it| it.layout == Layout::Dwp)
                    .for_each(|it| it.root = top.unwrap_or(target).to_owned());
            }
            break;
        }
    }
    found.plans.sort();
    found.plans.dedup();
}

fn matching<'a>(selector: &str, plans: &'a [Location]) -> Vec<&'a Location> {
    let with = |wanted: &dyn Fn(&str) -> bool| {
        plans
            .iter()
            .filter(|plan| wanted(&plan.name()))
            .collect::<Vec<_>>()
    };
    let exact = with(&|name| name == selector);
    let short = selector.strip_prefix("PLAN_").unwrap_or(selector);
    let with_number =
        |number: &str| with(&|name| numbered(name).is_some_and(|(own, _)| own == number));
    if !exact.is_empty() {
        exact
    } else if short == "latest" {
        let names: Vec<String> = plans.iter().map(Location::name).collect();
        let highest = names
            .iter()
            .filter_map(|name| numbered(name))
            .map(|(number, _)| number)
            .max_by_key(|number| (number.len(), *number));
        let newest = || {
            plans.iter().max_by_key(|plan| {
                (
                    plan.layout == Layout::Dwp,
                    plan.folder.metadata().and_then(|it| it.modified()).ok(),
                )
            })
        };
        highest.map_or_else(|| newest().into_iter().collect(), with_number)
    } else if !short.is_empty() && short.bytes().all(|byte| byte.is_ascii_digit()) {
        with_number(short.trim_start_matches('0'))
    } else {
        with(&|name| {
            name.strip_prefix("PLAN_") == Some(short)
                || numbered(name).is_some_and(|(_, slug)| slug == short)
        })
    }
}

/// The number, without leading zeros, and the slug of `PLAN_007_two_words`.
fn numbered(name: &str) -> Option<(&str, &str)> {
    let (number, slug) = name.strip_prefix("PLAN_")?.split_once('_')?;
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let fits = number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit());
    (fits && (2..=5).contains(&slug.split('_').count()) && slug.split('_').all(is_word))
        .then(|| (number.trim_start_matches('0'), slug))
}
