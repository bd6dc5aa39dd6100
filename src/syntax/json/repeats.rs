//! Keys that appear twice in one object. JSON readers disagree on which of the two counts.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::{Document, Spot};
use crate::facts::{Fact, Problem, Problems};
use crate::limits;
use crate::text::clip;

struct Repeat<'t> {
    earlier: &'t ObjectProp<'t>,
    again: &'t ObjectProp<'t>,
}

impl Document<'_> {
    /// Reports each repeated key once, and makes its values unknown.
    pub fn report_repeated_keys(&mut self, problems: &Problems) {
        let groups = repeats_by_key(&self.tree);
        if groups.len() > limits::PROBLEMS_PER_FILE {
            return self.refuse(problems);
        }
        for repeats in groups.into_values() {
            let Some(problem) = self.repeat_problem(&repeats) else {
                continue;
            };
            let cause = problems.report(problem);
            for repeat in repeats {
                let spot = Spot::value(repeat.again.value.start());
                self.spoiled.insert(spot, cause.clone());
            }
        }
    }

    fn repeat_problem(&self, repeats: &[Repeat<'_>]) -> Option<Problem> {
        let shown = repeats.first()?.again;
        let key = shown.name.as_str();
        let mut seen = HashSet::from([shown.range.start]);
        let mut others = Vec::new();
        for repeat in repeats {
            for member in [repeat.earlier, repeat.again] {
                if seen.insert(member.range.start) {
                    others.push(Fact::known(key.to_owned()).at(self.span(member.range)));
                }
            }
        }
        let detail = format!("the key `{}` appears twice in one object", clip(key, 60));
        Some(Problem {
            repeats: others,
            ..self.problem("duplicate-key", detail, self.span(shown.range))
        })
    }
}

/// One list for each key, in the order in which the keys are first repeated.
fn repeats_by_key<'t>(tree: &'t Value<'t>) -> IndexMap<&'t str, Vec<Repeat<'t>>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    let mut pending = vec![tree];
    let mut seen = HashMap::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(array) => pending.extend(array.elements.iter().rev()),
            Value::Object(object) => {
                pending.extend(object.properties.iter().rev().map(|member| &member.value));
                seen.clear();
                for again in &object.properties {
                    let key = again.name.as_str();
                    if let Some(earlier) = seen.insert(key, again) {
                        groups
                            .entry(key)
                            .or_default()
                            .push(Repeat { earlier, again });
                    }
                }
            }
            _ => {}
        }
    }
    groups
}
