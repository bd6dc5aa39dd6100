//! The short names that Deep Work Plans go by.

use crate::formats::{Location, select};
use crate::source::Tree;

pub const PREFIX: &str = "PLAN_";

/// A plan goes by its name without `PLAN_`, its number and its slug. The latest has the highest number.
pub fn select<'a>(tree: &dyn Tree, selector: &str, plans: &[&'a Location]) -> Vec<&'a Location> {
    let short = selector.strip_prefix(PREFIX).unwrap_or(selector);
    let number_of = |plan: &Location| Some(numbered(&plan.name())?.0.to_owned());
    let wanted_number = if short == select::LATEST {
        let numbers = plans.iter().filter_map(|plan| number_of(plan));
        let Some(highest) = numbers.max_by_key(|number| (number.len(), number.clone())) else {
            return select::newest(tree, plans);
        };
        Some(highest)
    } else if is_number(short) {
        Some(short.trim_start_matches('0').to_owned())
    } else {
        None
    };
    let is_selected = |plan: &&Location| {
        if wanted_number.is_some() {
            return number_of(plan) == wanted_number;
        }
        let name = plan.name();
        name.strip_prefix(PREFIX) == Some(short)
            || numbered(&name).is_some_and(|(_, slug)| slug == short)
    };
    plans.iter().copied().filter(is_selected).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The number, without leading zeros, and the slug of `PLAN_007_two_words`.
fn numbered(name: &str) -> Option<(&str, &str)> {
    let (number, slug) = name.strip_prefix(PREFIX)?.split_once('_')?;
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    let is_slug = (2..=5).contains(&slug.split('_').count()) && slug.split('_').all(is_word);
    if number.len() < 3 || !is_number(number) || !is_slug {
        return None;
    }
    Some((number.trim_start_matches('0'), slug))
}
