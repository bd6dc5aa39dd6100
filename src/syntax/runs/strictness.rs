//! The arguments that make a check harder to pass, such as `-D warnings`.

use super::conventions::CONVENTIONS;
use super::facts::Step;

/// Those in its arguments and in its variables, each in its first spelling and with its number if it has one.
pub fn demands(step: &Step) -> Vec<String> {
    let strict = &CONVENTIONS.strict;
    let words = step.arguments.iter().chain(&step.variables);
    let words: Vec<String> = words
        .flat_map(|word| word.split([' ', '=']))
        .map(str::to_owned)
        .collect();
    let mut demands = Vec::new();
    for (position, word) in words
        .iter()
        .enumerate()
        .filter(|(_, word)| word.starts_with('-'))
    {
        let rest = &words[position..];
        if strict.at_least.has(word) || strict.at_most.has(word) {
            demands.push(rest[..rest.len().min(2)].join(" "));
        }
        let spellings = strict
            .flags
            .iter()
            .find(|spellings| spellings.longest_start(rest).is_some());
        demands.extend(spellings.and_then(|spellings| spellings.first()).cloned());
    }
    demands
}

impl Step {
    /// The first demand of the other's that it drops or lowers.
    pub fn dropped_from<'a>(&self, other: &'a Self) -> Option<&'a str> {
        let is_kept = |wanted: &&str| self.demands.iter().any(|own| meets(own, wanted));
        other
            .demands
            .iter()
            .map(String::as_str)
            .find(|wanted| !is_kept(wanted))
    }
}

fn meets(own: &str, wanted: &str) -> bool {
    match (limit(own), limit(wanted)) {
        (Some((flag, own)), Some((wanted_flag, wanted))) if flag == wanted_flag => {
            if CONVENTIONS.strict.at_least.has(flag) {
                own >= wanted
            } else {
                own <= wanted
            }
        }
        _ => own == wanted,
    }
}

fn limit(demand: &str) -> Option<(&str, f64)> {
    let (flag, number) = demand.split_once(' ')?;
    Some((flag, number.parse().ok()?))
}
