//! Runs rules over facts. It knows no format.

mod settle;

use std::sync::Arc;

use bumpalo::Bump;
pub use settle::{Excuse, settle};

use super::expr::{Evaluator, Node, Truth, display};
use super::rules::{Check, Group, Level, Rule};
use crate::facts::view::{Value, View};
use crate::facts::{Facts, Problem};
use crate::finding::{Finding, Outcome, Place, Related, RuleInfo, Severity};
use crate::source::Span;

/// More would only repeat what the message counts.
const RELATED_PLACES: usize = 50;

/// A rule as a run uses it.
pub struct Active {
    pub rule: Arc<Rule>,
    /// The severity that the configuration or `--strict` gives all of its checks.
    pub severity: Option<Severity>,
}

/// A problem is known by its address: see [`crate::facts::Cause`].
type Address = usize;

fn address<T: ?Sized>(it: &T) -> Address {
    std::ptr::from_ref(it).cast::<()>().addr()
}

pub struct Hit {
    pub finding: Finding,
    rule: Arc<Rule>,
    subject: Option<Address>,
    /// Findings with the same key read as one.
    merge_key: Option<Address>,
    /// It stands only for the checks that its problem left undecided.
    only_if_undecided: bool,
}

/// A rule that a problem left undecided.
pub struct Doubt {
    cause: Address,
    /// What to report if no finding answers for the problem.
    finding: Finding,
}

#[derive(Default)]
pub struct Judgement {
    pub hits: Vec<Hit>,
    doubts: Vec<Doubt>,
    /// The rules that found nothing and left nothing undecided.
    pub passed: Vec<Arc<RuleInfo>>,
    /// Those of them that had something to look at.
    pub held: Vec<Arc<RuleInfo>>,
    /// Some rule that could have been deselected came to a decision.
    pub decided: bool,
}

impl Judgement {
    /// Completes each finding's identity, whose key so far holds its message.
    fn identify(&mut self, plan_name: &str) {
        let mut seen: std::collections::HashMap<String, usize> = std::collections::HashMap::new();
        let hits = self.hits.iter_mut().map(|hit| &mut hit.finding);
        for finding in hits.chain(self.doubts.iter_mut().map(|doubt| &mut doubt.finding)) {
            let wording = finding.identity.key.replace(plan_name, "");
            let without_line_numbers: String = wording
                .split("line ")
                .map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()))
                .collect();
            let task = finding.task.as_deref().unwrap_or_default();
            let key = format!(
                "{} {} {task} {without_line_numbers}",
                finding.rule.id,
                finding.level()
            );
            let count = seen.entry(key.clone()).or_default();
            finding.identity = crate::finding::Identity {
                key,
                occurrence: *count,
            };
            *count += 1;
        }
    }

    /// An `only-if-undecided` finding is as grave as the gravest check that its problem left undecided.
    fn drop_harmless_problems(&mut self) {
        self.hits.retain_mut(|hit| {
            if !hit.only_if_undecided {
                return true;
            }
            let own_doubts = self
                .doubts
                .iter()
                .filter(|doubt| Some(doubt.cause) == hit.subject);
            let Some(gravest) = own_doubts.map(|doubt| doubt.finding.severity).max() else {
                return false;
            };
            hit.finding.severity = hit.finding.severity.min(gravest);
            true
        });
    }

    /// A rule that nothing can excuse has already kept the plan from passing.
    pub fn withholds_a_pass(&self) -> bool {
        self.hits
            .iter()
            .any(|hit| hit.finding.rule.mandatory && hit.finding.severity == Severity::Error)
    }
}

/// Where the facts were read, for the rules that read more.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub tree: &'a dyn crate::source::Tree,
    /// The plan's folder.
    pub folder: &'a std::path::Path,
    /// The project that it belongs to.
    pub root: &'a std::path::Path,
}

pub fn evaluate(rules: &[Active], facts: &Facts, surroundings: Surroundings<'_>) -> Judgement {
    let folder = surroundings.folder;
    let (arena, undefined) = (
        Bump::new(),
        Problem::new(
            "rule",
            "an expression of the rule has no value, as in a division by zero",
        ),
    );
    let mut evaluator = Evaluator::new(facts, &arena, &undefined);
    let mut judgement = Judgement::default();
    for active in rules.iter().filter(|active| {
        active
            .rule
            .applies_to(facts.plan.format, facts.plan.generation)
    }) {
        let (hits, doubts) = (judgement.hits.len(), judgement.doubts.len());
        let mut run = Run {
            active,
            facts,
            folder,
            evaluator: &mut evaluator,
            judgement: &mut judgement,
            needs: Truth::True,
            looked: false,
        };
        let Ok(program) = active.rule.program() else {
            run.doubt(Level::Error, &undefined);
            continue;
        };
        run.evaluator.start_rule(program.memos);
        run.needs = run.truth(program.needs.as_ref());
        if matches!(run.needs, Truth::False) {
            continue;
        }
        program.groups.iter().for_each(|group| run.repeat(group, 0));
        let (looked, found, doubted) = (
            run.looked,
            judgement.hits.len() > hits,
            judgement.doubts.len() > doubts,
        );
        judgement.decided |= !active.rule.file.mandatory && (found || !doubted);
        if !found && !doubted {
            judgement.passed.push(active.rule.info.clone());
            judgement
                .held
                .extend(looked.then(|| active.rule.info.clone()));
        }
    }
    judgement.drop_harmless_problems();
    judgement.identify(&facts.plan.name);
    judgement
}

struct Run<'a, 'r> {
    active: &'a Active,
    facts: &'a Facts,
    folder: &'r std::path::Path,
    evaluator: &'r mut Evaluator<'a>,
    judgement: &'r mut Judgement,
    /// True or unknown: it is part of every check's condition.
    needs: Truth<'a>,
    looked: bool,
}

impl<'a> Run<'a, '_> {
    fn truth(&mut self, condition: Option<&'a Node>) -> Truth<'a> {
        condition.map_or(Truth::True, |condition| self.evaluator.truth(condition))
    }

    /// `when` holds and `require` does not.
    fn fires(&mut self, when: Option<&'a Node>, require: Option<&'a Node>) -> Truth<'a> {
        self.truth(when).and(|| {
            self.looked |= require.is_some();
            require.map_or(Truth::True, |require| {
                self.evaluator.truth(require).negated()
            })
        })
    }

    fn repeat(&mut self, group: &'a Group, depth: usize) {
        let Some(list) = group.loops.get(depth) else {
            return self.judge(group);
        };
        // A rule that only describes a fault has held wherever it was looked for.
        self.looked |= !group.has_requirement;
        let list = self.evaluator.view(list);
        if let Value::Unknown(cause) = list.value {
            return self.doubt(
                group
                    .checks
                    .iter()
                    .map(|check| check.level)
                    .max()
                    .unwrap_or(Level::Error),
                cause,
            );
        }
        for item in list.items() {
            self.evaluator.variables.push(item);
            self.repeat(group, depth + 1);
            self.evaluator.variables.pop();
        }
    }

    fn judge(&mut self, group: &'a Group) {
        self.looked |= !group.has_requirement;
        let shared = self
            .needs
            .and(|| self.fires(group.when.as_ref(), group.require.as_ref()));
        let mut undecided: Option<(Level, &Problem)> = None;
        for check in &group.checks {
            let own = match shared {
                Truth::False => return,
                _ => self.fires(check.when.as_ref(), check.require.as_ref()),
            };
            match shared.and(|| own) {
                Truth::False => {}
                Truth::Unknown(cause) if undecided.is_none_or(|(level, _)| level < check.level) => {
                    undecided = Some((check.level, cause))
                }
                Truth::Unknown(_) => {}
                // A milder finding must not stand in for a graver one that could not be ruled out.
                Truth::True
                    if undecided.is_some_and(|(level, _)| {
                        self.severity(level) > self.severity(check.level)
                    }) => {}
                Truth::True => return self.hit(check),
            }
            if matches!(own, Truth::True) {
                break;
            }
        }
        undecided
            .into_iter()
            .for_each(|(level, cause)| self.doubt(level, cause));
    }

    fn severity(&self, level: Level) -> Severity {
        self.active.severity.unwrap_or(if level == Level::Warning {
            Severity::Warning
        } else {
            Severity::Error
        })
    }

    fn place(&self, span: Option<&Span>) -> Place {
        span.or(self.facts.plan.span.as_ref())
            .map_or_else(|| Place::of_path(self.folder), Place::of)
    }

    fn hit(&mut self, check: &'a Check) {
        let subject = self.evaluator.variables.last().copied();
        let innermost = self
            .evaluator
            .variables
            .iter()
            .rev()
            .find_map(|variable| variable.span);
        let at = check
            .at
            .as_ref()
            .and_then(|at| self.evaluator.view(at).span)
            .or(innermost);
        let mut render = |template: Option<&'a crate::engine::expr::Template>| {
            template.map(|template| template.render(self.evaluator))
        };
        let (message, help) = (
            render(Some(&check.message)).unwrap_or_default(),
            render(Some(&check.help)).unwrap_or_default(),
        );
        let (file, label, see_label) = (
            render(check.file.as_ref()),
            render(check.label.as_ref()),
            render(check.see_label.as_ref()),
        );
        let mut place = file.map_or_else(
            || self.place(at),
            |file| Place::of_path(&crate::source::paths::tidy(&self.folder.join(file))),
        );

        let seen: Vec<View<'a>> = match check.see.as_ref().map(|see| self.evaluator.view(see)) {
            Some(list) if list.is_list() => list.items().take(RELATED_PLACES).collect(),
            other => other
                .into_iter()
                .filter(|it| !matches!(it.value, Value::Absent | Value::Unknown(_)))
                .collect(),
        };
        let related = |place| Related {
            place,
            message: see_label.clone().unwrap_or_default(),
        };
        let mut related: Vec<Related> = seen
            .iter()
            .filter_map(|it| it.span)
            .map(Place::of)
            .filter(|it| *it != place)
            .map(related)
            .collect();
        if place.at_base {
            // The base's lines are not in the working tree, so they can only be shown beside the finding.
            let in_working_tree = Place::of_path(&place.path);
            related.insert(
                0,
                Related {
                    place: std::mem::replace(&mut place, in_working_tree),
                    message: label.clone().unwrap_or_default(),
                },
            );
        }
        let task = check.task.as_ref().map(|task| self.evaluator.view(task));
        let finding = Finding {
            outcome: if check.level == Level::Undecided {
                Outcome::Unverified
            } else {
                Outcome::Violated
            },
            task: task
                .filter(|task| !matches!(task.value, Value::Absent | Value::Unknown(_)))
                .map(display),
            identity: crate::finding::Identity {
                key: check.message.render_timeless(self.evaluator),
                occurrence: 0,
            },
            label,
            related,
            ..Finding::new(
                &self.active.rule.info,
                self.severity(check.level),
                message,
                help,
                place,
            )
        };
        let subject = subject.and_then(|subject| {
            if let Value::Record(record) = subject.value {
                Some(address(record))
            } else {
                None
            }
        });
        let merge_key = check.merge.then(|| address(check));
        self.judgement.hits.push(Hit {
            finding,
            rule: self.active.rule.clone(),
            subject,
            merge_key,
            only_if_undecided: check.only_if_undecided,
        });
    }

    fn doubt(&mut self, level: Level, cause: &Problem) {
        let (rule, severity) = (&self.active.rule.info, self.severity(level));
        let same =
            |doubt: &Doubt| doubt.cause == address(cause) && doubt.finding.severity == severity;
        let mut own = self
            .judgement
            .doubts
            .iter()
            .rev()
            .take_while(|doubt| Arc::ptr_eq(&doubt.finding.rule, rule))
            .take(RELATED_PLACES);
        if own.any(same) {
            return;
        }
        let at_base = if cause.span.as_ref().is_some_and(|span| span.source.at_base) {
            " at the base"
        } else {
            ""
        };
        let message = if cause.path.is_empty() {
            cause.detail.clone()
        } else {
            format!("{}{at_base}: {}", cause.path, cause.detail)
        };
        let place = self.place(cause.span.as_ref().filter(|span| !span.source.at_base));
        let mut finding = Finding::new(
            rule,
            severity,
            message,
            "Remove that cause, then check again.".to_owned(),
            place,
        );
        finding.identity.key.clone_from(&finding.message);
        self.judgement.doubts.push(Doubt {
            cause: address(cause),

            finding: Finding {
                outcome: Outcome::Unverified,
                ..finding
            },
        });
    }
}
