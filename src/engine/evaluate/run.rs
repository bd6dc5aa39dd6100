//! Runs one rule over the facts of one plan.

use super::fix::fix;
use super::judgement::{Address, Hit, RuleResult, Undecided};
use super::{Active, RELATED_PLACES};
use crate::engine::expr::{Evaluator, Node, Template, Truth, Workspace, display};
use crate::engine::rules::{Branch, Check, Condition, Extent, Level, Wording};
use crate::facts::view::{Value, View};
use crate::facts::{Facts, Problem};
use crate::finding::{Finding, Outcome, Place, Related};
use crate::limits;
use crate::source::{Span, paths};

const REMOVE_THE_CAUSE: &str = "Remove that cause, then check again.";
/// A repeated cause is looked for among this many of the latest, which keeps a rule with many causes linear.
const CAUSES_COMPARED: usize = 50;

pub struct RuleRun<'a, 'r> {
    active: &'a Active,
    facts: &'a Facts,
    workspace: &'a Workspace<'a>,
    evaluator: &'r mut Evaluator<'a>,
    /// True or unknown: it is part of every check's condition.
    needs: Truth<'a>,
    result: RuleResult,
    /// The run has come to a part of the rule that is not compiled, and starts again with this much of it.
    wanted: Option<Extent>,
}

impl<'a, 'r> RuleRun<'a, 'r> {
    pub fn new(
        active: &'a Active,
        facts: &'a Facts,
        workspace: &'a Workspace<'a>,
        evaluator: &'r mut Evaluator<'a>,
    ) -> Self {
        Self {
            active,
            facts,
            workspace,
            evaluator,
            needs: Truth::True,
            result: RuleResult::default(),
            wanted: Some(active.rule.first_extent()),
        }
    }

    /// `None` if the run lacks what the rule needs.
    pub fn run(mut self) -> Option<RuleResult> {
        while let Some(extent) = self.wanted.take() {
            self.result = RuleResult::default();
            let Ok(program) = self.active.rule.program(extent) else {
                self.leave_undecided(Level::Error, self.workspace.undefined());
                break;
            };
            self.evaluator.start_rule();
            if let Some(needs) = &program.needs {
                self.needs = self.evaluator.truth(needs);
                if self.needs.is_false() {
                    return None;
                }
            }
            if extent == Extent::Needs {
                self.wanted = Some(Extent::Conditions);
            }
            for check in &program.checks {
                // A check that only describes a fault has held wherever it was looked for.
                self.result.looked |= !check.has_requirement;
                self.for_each_subject(check, &check.loops);
            }
        }
        Some(self.result)
    }

    fn for_each_subject(&mut self, check: &'a Check, loops: &'a [Node]) {
        if self.wanted.is_some() {
            return;
        }
        let [list, inner_loops @ ..] = loops else {
            return self.judge(check);
        };
        let list = self.evaluator.view(list);
        if let Value::Unknown(cause) = list.value {
            let gravest = check.branches.iter().map(|branch| branch.level).max();
            return self.leave_undecided(gravest.unwrap_or(Level::Error), cause);
        }
        for item in list.items() {
            self.evaluator.bind(item);
            self.for_each_subject(check, inner_loops);
            self.evaluator.unbind();
        }
    }

    fn fires(&mut self, condition: &'a Condition) -> Truth<'a> {
        let applies = Truth::all(condition.when.iter().map(|when| self.evaluator.truth(when)));
        let Some(requirement) = &condition.requirement else {
            return applies;
        };
        if applies.is_false() {
            return applies;
        }
        self.result.looked = true;
        applies.and(|| self.evaluator.truth(requirement).negated())
    }

    /// Judges the subject that the loops are at.
    fn judge(&mut self, check: &'a Check) {
        let shared = self.needs.and(|| self.fires(&check.condition));
        if shared.is_false() {
            return;
        }
        let mut gravest_undecided: Option<(Level, &Problem)> = None;
        for branch in &check.branches {
            let branch_fires = self.fires(&branch.condition);
            match shared.and(|| branch_fires) {
                Truth::True => {
                    // A milder finding must not stand in for a graver one that could not be ruled out.
                    let hides_graver = gravest_undecided
                        .is_some_and(|(level, _)| self.is_graver(level, branch.level));
                    if !hides_graver {
                        return self.report(branch);
                    }
                }
                Truth::Unknown(cause) => {
                    if gravest_undecided.is_none_or(|(level, _)| level < branch.level) {
                        gravest_undecided = Some((branch.level, cause));
                    }
                }
                Truth::False => {}
            }
            if branch_fires.is_true() {
                break;
            }
        }
        if let Some((level, cause)) = gravest_undecided {
            self.leave_undecided(level, cause);
        }
    }

    fn is_graver(&self, level: Level, other: Level) -> bool {
        self.active.severity_at(level) > self.active.severity_at(other)
    }

    fn report(&mut self, branch: &'a Branch) {
        let Some(wording) = &branch.wording else {
            self.wanted = Some(Extent::Whole);
            return;
        };
        if let Err(cause) = self.workspace.budget.spend(limits::FINDING_STEPS) {
            return self.leave_undecided(branch.level, cause);
        }
        let mut finding = Finding::new(
            self.active.rule.info(),
            self.active.severity_at(branch.level),
            wording.message.render(self.evaluator),
            wording.help.render(self.evaluator),
            self.place_of(wording),
        );
        if branch.level == Level::Undecided {
            finding.outcome = Outcome::Unverified;
        }
        finding.identity.key = wording.message.render_timeless(self.evaluator);
        finding.task = self
            .known(wording.task.as_ref())
            .map(display)
            .filter(|id| !id.is_empty());
        finding.label = self.render(wording.label.as_ref());
        finding.related = self.related(wording, &finding.place);
        if let Some(program) = &wording.fix {
            finding.fix = fix(program, self.facts, self.evaluator);
        }
        if finding.place.at_base {
            move_to_working_tree(&mut finding);
        }
        let innermost = self.evaluator.subjects().next();
        let subject = match innermost.map(|subject| subject.value) {
            Some(Value::Record(record)) => Some(Address::of(record)),
            _ => None,
        };
        self.result.hits.push(Hit {
            finding,
            rule: self.active.rule.clone(),
            subject,
            merge_key: wording.merge.then(|| Address::of(branch)),
            only_if_undecided: wording.only_if_undecided,
        });
    }

    fn render(&mut self, template: Option<&'a Template>) -> Option<String> {
        Some(template?.render(self.evaluator))
    }

    fn known(&mut self, expression: Option<&'a Node>) -> Option<View<'a>> {
        Some(self.evaluator.view(expression?)).filter(|view| view.is_known())
    }

    /// The `file` or `at`, else the innermost subject that has a place.
    fn place_of(&mut self, wording: &'a Wording) -> Place {
        if let Some(file) = self.render(wording.file.as_ref()) {
            return Place::of_path(&paths::tidy(&self.workspace.surroundings.folder.join(file)));
        }
        let at = wording.at.as_ref();
        let at = at.and_then(|at| self.evaluator.view(at).span);
        let subject = self.evaluator.subjects().find_map(|subject| subject.span);
        self.place_or_plan(at.or(subject))
    }

    fn place_or_plan(&self, span: Option<&Span>) -> Place {
        match span.or(self.facts.plan.span.as_ref()) {
            Some(span) => Place::of(span),
            None => Place::of_path(self.workspace.surroundings.folder),
        }
    }

    fn related(&mut self, wording: &'a Wording, own_place: &Place) -> Vec<Related> {
        let Some(seen) = self.known(wording.see.as_ref()) else {
            return Vec::new();
        };
        let views: Vec<View<'a>> = if seen.is_list() {
            seen.items().take(RELATED_PLACES).collect()
        } else {
            vec![seen]
        };
        let message = self.render(wording.see_label.as_ref()).unwrap_or_default();
        let mut related = Vec::new();
        for span in views.iter().filter_map(|view| view.span) {
            let place = Place::of(span);
            if place != *own_place {
                related.push(Related {
                    place,
                    message: message.clone(),
                });
            }
        }
        related
    }

    fn leave_undecided(&mut self, level: Level, cause: &Problem) {
        let severity = self.active.severity_at(level);
        let address = Address::of(cause);
        let mut latest = self.result.undecided.iter().rev().take(CAUSES_COMPARED);
        if latest.any(|check| check.cause == address && check.finding.severity == severity) {
            return;
        }
        let is_at_base = cause.span.as_ref().is_some_and(|span| span.source.at_base);
        let described = |version: &str| match cause.path.as_str() {
            "" => cause.detail.clone(),
            path => format!("{path}{version}: {}", cause.detail),
        };
        let message = described(if is_at_base { " at the base" } else { "" });
        let place = self.place_or_plan(cause.span.as_ref().filter(|_| !is_at_base));
        let help = REMOVE_THE_CAUSE.to_owned();
        let mut finding = Finding::new(self.active.rule.info(), severity, message, help, place);
        finding.outcome = Outcome::Unverified;
        finding.identity.key = described("");
        self.result.undecided.push(Undecided {
            cause: address,
            finding,
        });
    }
}

/// The base's lines are not in the working tree, so they can only be shown beside the finding.
fn move_to_working_tree(finding: &mut Finding) {
    let in_working_tree = Place::of_path(&finding.place.path);
    let at_base = Related {
        place: std::mem::replace(&mut finding.place, in_working_tree),
        message: finding.label.clone().unwrap_or_default(),
    };
    finding.related.insert(0, at_base);
}
