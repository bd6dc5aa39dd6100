//! Finds the `echo` that tells how a command ended, where its exit status does not reach the caller.

use std::collections::HashMap;
use std::ops::Range;

use super::command::{SimpleCommand, Tells};
use super::script::{Operator, Script, Simple};

const LAST_STATUS: &str = "$?";
const FIRST_STAGE_STATUS: [&str; 2] = ["${PIPESTATUS[0]}", "${pipestatus[1]}"];

/// For each expansion that holds a status now, the position of the command that it is of.
#[derive(Default)]
pub struct Statuses(HashMap<String, usize>);

impl Statuses {
    /// `part` has just ended, and `script` is its syntax.
    pub fn note_end(&mut self, commands: &[SimpleCommand], part: Range<usize>, script: &Script) {
        let only = sole_cause(commands, part.clone());
        self.0
            .extend(only.map(|only| (LAST_STATUS.to_owned(), only)));
        if let Some(stages) = script.last_pipeline()
            && stages.iter().all(Script::is_simple)
            && let Some(first) = part.end.checked_sub(stages.len())
            && commands[part.start.min(first)..first]
                .iter()
                .all(SimpleCommand::is_setup)
        {
            self.0
                .extend(FIRST_STAGE_STATUS.map(|name| (name.to_owned(), first)));
        }
    }

    /// `simple` has just been added to the commands, if it has words.
    pub fn note_command(&mut self, commands: &mut [SimpleCommand], simple: &Simple) {
        if simple.is_echo() {
            let text = simple.words.join(" ");
            let expansion = first_expansion(&text);
            if let Some(owner) = self.0.get(expansion) {
                let echo = (commands.len() - 1, Tells::Status(expansion.to_owned()));
                commands[*owner].course.echoes.push(echo);
            }
        }
        for (name, value) in simple
            .variables
            .iter()
            .filter_map(|set| set.split_once('='))
        {
            let owner = self.0.get(value).copied();
            for expansion in [format!("${name}"), format!("${{{name}}}")] {
                self.0.remove(&expansion);
                self.0.extend(owner.map(|owner| (expansion, owner)));
            }
        }
        for passing in FIRST_STAGE_STATUS.into_iter().chain([LAST_STATUS]) {
            self.0.remove(passing);
        }
    }
}

/// The last command is an `echo`, which the operator joins to `before`.
pub fn note_branch(commands: &mut [SimpleCommand], before: Range<usize>, operator: Operator) {
    let echo = commands.len() - 1;
    if operator == Operator::Or {
        if let Some(only) = sole_cause(commands, before) {
            commands[only].course.echoes.push((echo, Tells::Failure));
        }
        return;
    }
    // Those before an earlier `echo` have that one.
    let latest = commands[before].iter_mut().rev();
    for command in latest.take_while(|command| command.program() != "echo") {
        if command.is_needed() {
            command.course.echoes.push((echo, Tells::Pass));
        }
    }
}

pub fn uses_last_status(simple: &Simple) -> bool {
    let mut words = simple.words.iter().chain(&simple.variables);
    simple.words == ["wait", "$!"]
        || words
            .any(|word| word.contains(LAST_STATUS) || word.to_uppercase().contains("PIPESTATUS"))
}

/// The one command that gives a part its status.
fn sole_cause(commands: &[SimpleCommand], part: Range<usize>) -> Option<usize> {
    let mut counted = part.filter(|position| {
        let command = &commands[*position];
        command.hidden_by.is_none() && !command.is_setup() && command.program() != "echo"
    });
    let only = counted.next()?;
    (counted.next().is_none() && commands[only].is_needed()).then_some(only)
}

/// `$?`, `$code` or `${code}`.
fn first_expansion(text: &str) -> &str {
    let rest = &text[text.find('$').unwrap_or(text.len())..];
    let is_of_a_name = |one: char| one.is_ascii_alphanumeric() || one == '_' || one == '$';
    let length = match rest.as_bytes().get(1) {
        Some(b'?') => Some(LAST_STATUS.len()),
        Some(b'{') => rest.find('}').map(|end| end + 1),
        _ => rest.find(|one| !is_of_a_name(one)),
    };
    &rest[..length.unwrap_or(rest.len())]
}
