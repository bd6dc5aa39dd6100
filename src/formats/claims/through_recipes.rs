//! How much of a step some others do, once the recipes of their targets and scripts are read.

use std::rc::Rc;

use crate::syntax::recipes::{Recipe, Recipes};
use crate::syntax::runs::Coverage;
use crate::syntax::runs::facts::{Step, TESTS};

pub struct Reach {
    pub coverage: Coverage,
    /// The same for its tests alone.
    pub of_tests: Coverage,
    /// A recipe on either side has a part that cannot be followed, so the coverage may be better.
    pub is_open: bool,
}

/// `None` if no recipe can be read. `is_comparable` is as for [`Coverage::of`].
pub fn reach(
    recipes: &Recipes<'_>,
    wanted: &Step,
    ran: &[&Step],
    is_comparable: fn(&Step, &Step) -> bool,
) -> Option<Reach> {
    let own = recipes.of(wanted);
    let theirs: Vec<Option<Rc<Recipe>>> = ran.iter().map(|step| recipes.of(step)).collect();
    if own.is_none() && theirs.iter().all(Option::is_none) {
        return None;
    }
    // The name of a target that can be followed says nothing, unless it is the very one that is wanted.
    let mut steps = Vec::new();
    for (step, recipe) in ran.iter().zip(&theirs) {
        steps.push((*step, recipe.is_some()));
        // A variable that leaves tests out of the wanted target does so in its recipe too.
        if step.tasks == wanted.tasks
            && Coverage::of(wanted, &[step], is_comparable) == Coverage::Narrower
        {
            continue;
        }
        let inner = recipe.iter().flat_map(|recipe| &recipe.steps);
        steps.extend(inner.map(|inner| (inner.as_ref(), inner.is_followed)));
    }
    let coverage_of = |wanted: &Step| {
        let is_named = |step: &Step| wanted.tasks.iter().any(|task| step.tasks.contains(task));
        let speaking = steps
            .iter()
            .filter(|(step, is_followed)| !is_followed || is_named(step));
        Coverage::of(
            wanted,
            &speaking.map(|(step, _)| *step).collect::<Vec<_>>(),
            is_comparable,
        )
    };
    let direct = coverage_of(wanted);
    let by_leaves = |test: fn(&&Step) -> bool| {
        let leaves = own.iter().flat_map(|recipe| recipe.leaves()).filter(test);
        let each: Vec<Coverage> = leaves.map(coverage_of).collect();
        let worst = each.iter().copied().min()?;
        Some(worst.max(each.iter().copied().max()?.min(Coverage::Narrower)))
    };
    let of_checks = by_leaves(|step| step.is_check() || step.may_run_anything());
    let of_tests = by_leaves(|step| step.role == TESTS).or(of_checks);
    let is_unread = |(step, recipe): (&&Step, &Option<Rc<Recipe>>)| match recipe {
        Some(recipe) => recipe.is_open(),
        None => step.may_run_anything(),
    };
    Some(Reach {
        coverage: direct.max(of_checks.unwrap_or(direct)),
        of_tests: direct.max(of_tests.unwrap_or(direct)),
        is_open: ran
            .iter()
            .zip(&theirs)
            .chain([(&wanted, &own)])
            .any(is_unread),
    })
}
