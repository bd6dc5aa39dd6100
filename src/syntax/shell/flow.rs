//! Follows each simple command's exit status to the caller, and tells whether it surely ran.
//!
//! The commands of each part of a script are marked with what holds if that part is all there is. The part around it
//! then takes away what no longer holds.

use std::collections::HashMap;
use std::ops::Range;

use super::command::{Runs, SimpleCommand};
use super::echoes::{self, Statuses};
use super::ending::{Ending, ending, exits_with_a_variable, exits_with_last_status};
use super::script::{Operator, Script, Simple};
use super::state::Shell;
use crate::limits;

/// `None` if functions call each other past the limit.
pub fn commands(script: &Script) -> Option<Vec<SimpleCommand>> {
    let mut flow = Flow::default();
    flow.follow(script)?;
    // Whatever the variable holds was most likely saved from one of them.
    if script.last_simple().is_some_and(exits_with_a_variable) {
        flow.mark(0..flow.commands.len(), |command| {
            command.status_shown = true
        });
    }
    Some(flow.commands)
}

type Part = Range<usize>;

#[derive(Default)]
struct Flow<'s> {
    commands: Vec<SimpleCommand>,
    shell: Shell,
    statuses: Statuses,
    functions: HashMap<&'s str, &'s Script>,
    /// The arguments of each function that has been called and has not returned.
    calls: Vec<Vec<String>>,
    /// How many parts have been followed inside functions.
    parts_in_calls: usize,
    /// How many parts are open.
    depth: usize,
}

impl<'s> Flow<'s> {
    fn follow(&mut self, script: &'s Script) -> Option<Part> {
        self.parts_in_calls += usize::from(!self.calls.is_empty());
        if self.parts_in_calls > limits::COMMAND_PARTS || self.depth > 4 * limits::COMMAND_DEPTH {
            return None;
        }
        let start = self.commands.len();
        self.depth += 1;
        match script {
            Script::Simple(simple) => self.simple(simple)?,
            Script::Sequence(parts) => self.sequence(parts)?,
            Script::AndOr(first, rest) => self.and_or(first, rest)?,
            Script::Pipeline(stages) => self.pipeline(stages)?,
            Script::Not(inner) => self.negation(inner)?,
            Script::Subshell(inner) => {
                let part = self.in_a_subshell(inner)?;
                self.stop_on_failure(part);
            }
            Script::Background(inner) => {
                let part = self.in_a_subshell(inner)?;
                self.hide(part, "&");
            }
            Script::Redirected(inner, file) => {
                let part = self.follow(inner)?;
                self.keep_output(part, file);
            }
            Script::If {
                condition,
                then,
                otherwise,
            } => self.branches(condition, then, otherwise)?,
            Script::Loop {
                condition,
                body,
                is_entered,
            } => self.repetition(condition, body, *is_entered)?,
            Script::Case(branches) => {
                for branch in branches {
                    let part = self.perhaps(branch)?;
                    self.hide(part, "case");
                }
            }
            Script::Function(name, body) => _ = self.functions.insert(name, body),
        }
        self.depth -= 1;
        Some(start..self.commands.len())
    }

    fn mark(&mut self, part: Part, change: impl Fn(&mut SimpleCommand)) {
        self.commands[part].iter_mut().for_each(change);
    }

    fn keep_output(&mut self, part: Part, name: &str) {
        self.mark(part, |command| {
            command
                .course
                .kept_in
                .get_or_insert_with(|| name.to_owned());
        });
    }

    /// The part's status is dropped. The innermost operator is the one to name.
    fn hide(&mut self, part: Part, operator: &'static str) {
        self.mark(part, |command| {
            if !command.is_fatal {
                command.hidden_by.get_or_insert(operator);
            }
            if command.course.runs == Runs::IfAllPasses {
                command.course.runs = Runs::Perhaps;
            }
        });
    }

    /// The shell ends if the part fails.
    fn make_fatal(&mut self, part: Part) {
        self.mark(part, |command| {
            command.is_fatal = command.hidden_by.is_none();
            if command.course.runs == Runs::IfAllPasses {
                command.course.runs = Runs::Always;
            }
        });
    }

    fn stop_on_failure(&mut self, part: Part) {
        if self.shell.errexit && !self.shell.is_tested {
            self.make_fatal(part);
        }
    }

    fn tested(&mut self, script: &'s Script) -> Option<Part> {
        let was_tested = std::mem::replace(&mut self.shell.is_tested, true);
        let part = self.follow(script);
        self.shell.is_tested = was_tested;
        part
    }

    /// An option that only one branch sets cannot be relied on afterwards.
    fn perhaps(&mut self, script: &'s Script) -> Option<Part> {
        let (errexit, pipefail) = (self.shell.errexit, self.shell.pipefail);
        let part = self.follow(script)?;
        self.shell.errexit &= errexit;
        self.shell.pipefail &= pipefail;
        self.mark(part.clone(), |command| command.course.runs = Runs::Perhaps);
        Some(part)
    }

    /// What ends a subshell only gives it a status.
    fn in_a_subshell(&mut self, script: &'s Script) -> Option<Part> {
        let outer = self.shell.clone();
        let part = self.follow(script)?;
        self.shell = outer;
        self.mark(part.clone(), |command| {
            command.is_fatal = false;
            command.course.runs = command.course.runs.max(Runs::IfAllPasses);
        });
        Some(part)
    }

    fn sequence(&mut self, parts: &'s [Script]) -> Option<()> {
        let mut previous = 0..0;
        let mut previous_script = None;
        for script in parts {
            if let Some(ended) = previous_script
                && script.first_simple().is_some_and(echoes::uses_last_status)
            {
                self.statuses
                    .note_end(&self.commands, previous.clone(), ended);
                self.mark(previous.clone(), |command| command.status_shown = true);
            }
            match script {
                Script::Simple(simple) if exits_with_last_status(simple) => {
                    self.make_fatal(previous)
                }
                _ => self.hide(previous, ";"),
            }
            previous = self.follow(script)?;
            previous_script = Some(script);
        }
        Some(())
    }

    fn and_or(&mut self, first: &'s Script, rest: &'s [(Operator, Script)]) -> Option<()> {
        // Those of the commands so far whose status may still count.
        let mut open = self.tested(first)?;
        let mut follows_or = false;
        for (position, (operator, script)) in rest.iter().enumerate() {
            let (errexit, pipefail) = (self.shell.errexit, self.shell.pipefail);
            let part = if position + 1 == rest.len() {
                self.follow(script)?
            } else {
                self.tested(script)?
            };
            // An option is only set if what stands before it passes, which a `cd` is taken to do.
            if *operator == Operator::Or
                || follows_or
                || !self.commands[open.clone()]
                    .iter()
                    .all(SimpleCommand::is_setup)
            {
                self.shell.errexit &= errexit;
                self.shell.pipefail &= pipefail;
            }
            if !follows_or && script.first_simple().is_some_and(Simple::is_echo) && part.len() == 1
            {
                echoes::note_branch(&mut self.commands, open.clone(), *operator);
            }
            let runs = match operator {
                Operator::And => Runs::IfAllPasses,
                Operator::Or => Runs::Perhaps,
            };
            self.mark(part.clone(), |command| {
                command.course.runs = command.course.runs.max(runs)
            });
            if *operator == Operator::Or {
                follows_or = true;
                if script.first_simple().is_some_and(echoes::uses_last_status) {
                    self.mark(open.clone(), |command| command.status_shown = true);
                }
                let passes_it_on =
                    matches!(script, Script::Simple(simple) if exits_with_last_status(simple));
                match ending(script) {
                    _ if passes_it_on => self.make_fatal(open.clone()),
                    Ending::Exits => self.make_fatal(open.clone()),
                    Ending::Fails => {
                        open.end = part.end;
                        continue;
                    }
                    Ending::Other => self.hide(open.clone(), "||"),
                }
                open.start = part.start;
            }
            open.end = part.end;
        }
        Some(())
    }

    fn pipeline(&mut self, stages: &'s [Script]) -> Option<()> {
        let start = self.commands.len();
        for (position, stage) in stages.iter().enumerate() {
            let part = self.in_a_subshell(stage)?;
            self.mark(part.clone(), |command| {
                command.is_piped_into |= position > 0
            });
            if position + 1 < stages.len() {
                self.mark(part.clone(), |command| command.course.is_piped = true);
                if !self.shell.pipefail {
                    self.hide(part, "|");
                }
            }
        }
        self.stop_on_failure(start..self.commands.len());
        Some(())
    }

    fn negation(&mut self, inner: &'s Script) -> Option<()> {
        let part = self.tested(inner)?;
        match &mut self.commands[part.clone()] {
            [only] if inner.last_simple().is_some() && !only.is_fatal => only.is_negated ^= true,
            _ => self.hide(part, "!"),
        }
        Some(())
    }

    fn branches(
        &mut self,
        condition: &'s Script,
        then: &'s Script,
        otherwise: &'s Script,
    ) -> Option<()> {
        let (tested, on_failure) = match condition {
            Script::Not(inner) => (self.tested(inner)?, then),
            _ => (self.tested(condition)?, otherwise),
        };
        match ending(on_failure) {
            Ending::Exits => self.make_fatal(tested),
            Ending::Fails => {}
            Ending::Other => self.hide(tested, "if"),
        }
        let options = (self.shell.errexit, self.shell.pipefail);
        self.perhaps(then)?;
        let after_then = (self.shell.errexit, self.shell.pipefail);
        (self.shell.errexit, self.shell.pipefail) = options;
        self.perhaps(otherwise)?;
        self.shell.errexit &= after_then.0;
        self.shell.pipefail &= after_then.1;
        Some(())
    }

    /// Only the last round gives a loop its status.
    fn repetition(
        &mut self,
        condition: &'s Script,
        body: &'s Script,
        is_entered: bool,
    ) -> Option<()> {
        let start = self.tested(condition)?.start;
        let end = if is_entered {
            self.follow(body)?
        } else {
            self.perhaps(body)?
        }
        .end;
        self.hide(start..end, "loop");
        self.mark(start..end, |command| command.course.is_in_a_loop = true);
        Some(())
    }

    fn simple(&mut self, simple: &'s Simple) -> Option<()> {
        let start = self.commands.len();
        for (position, script) in simple.substitutions.iter().enumerate() {
            let errexit = std::mem::take(&mut self.shell.errexit);
            let part = self.in_a_subshell(script)?;
            self.shell.errexit = errexit;
            let variable = simple.variables.first().and_then(|set| set.split_once('='));
            self.keep_output(part.clone(), variable.map_or("", |(name, _)| name));
            // An assignment by itself has the status of its last substitution.
            if !simple.words.is_empty() || position + 1 < simple.substitutions.len() {
                let is_tested = simple
                    .words
                    .first()
                    .is_some_and(|program| ["test", "[", "[["].contains(&program.as_str()));
                self.mark(part.clone(), |command| command.status_shown |= is_tested);
                self.hide(part, "$(");
            }
        }
        let words = self.with_arguments(&simple.words);
        let function = words
            .first()
            .and_then(|name| self.functions.get(name.as_str()));
        if let Some(body) = function.copied() {
            self.calls.push(words[1..].to_vec());
            self.follow(body)?;
            self.calls.pop();
        } else {
            self.add(words, &simple.variables);
            self.statuses.note_command(&mut self.commands, simple);
        }
        self.stop_on_failure(start..self.commands.len());
        Some(())
    }

    /// With a function's own arguments in place of `$@`.
    fn with_arguments(&self, words: &[String]) -> Vec<String> {
        let expanded = words.iter().flat_map(|word| match self.calls.last() {
            Some(arguments) if word == "$@" => arguments.as_slice(),
            _ => std::slice::from_ref(word),
        });
        expanded.take(limits::COMMAND_PARTS).cloned().collect()
    }

    fn add(&mut self, words: Vec<String>, variables: &[String]) {
        if words.is_empty() {
            return;
        }
        let mut command = SimpleCommand {
            words,
            folder: self.shell.folder.clone(),
            variables: variables.to_vec(),
            ..SimpleCommand::default()
        };
        if self.shell.may_have_left {
            command.course.runs = Runs::Perhaps;
        }
        command.hidden_by = self.shell.traps_the_end.then_some("trap");
        self.shell.run(&command.words);
        self.commands.push(command);
    }
}
