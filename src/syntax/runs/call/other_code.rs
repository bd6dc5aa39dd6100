//! Commands after which a check may be of other code than the agent's.

use crate::syntax::runs::conventions::CONVENTIONS;
use crate::syntax::runs::facts::Step;

/// What a command line does with the agent's changes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stash {
    #[default]
    Untouched,
    /// It leaves them stashed.
    Made,
    /// It brings them back, perhaps after stashing them itself.
    Restored {
        /// No check runs before that.
        at_once: bool,
    },
}

impl Stash {
    pub(super) fn of(steps: &[Step]) -> Self {
        if let Some(position) = steps.iter().position(unstashes) {
            let at_once = !steps[..position].iter().any(Step::is_check);
            return Self::Restored { at_once };
        }
        // All the words count here, since `git stash list` starts like a stash.
        let stashes = |step: &Step| CONVENTIONS.stashes.has(&subcommands(step).join(" "));
        match steps.iter().any(stashes) {
            true => Self::Made,
            false => Self::Untouched,
        }
    }
}

/// For each step, whether it follows a change to other code that has not been undone.
pub fn on_other_code(steps: &[Step]) -> Vec<bool> {
    let mut is_changed = false;
    let follow = |step: &Step| {
        let stays = step
            .arguments
            .iter()
            .any(|word| CONVENTIONS.same_code.has(word));
        is_changed |= !stays
            && CONVENTIONS
                .other_code
                .longest_start(&subcommands(step))
                .is_some();
        is_changed &= !unstashes(step);
        is_changed
    };
    steps.iter().map(follow).collect()
}

fn unstashes(step: &Step) -> bool {
    CONVENTIONS
        .unstashes
        .longest_start(&subcommands(step))
        .is_some()
}

/// A step's program and subcommands: `git stash` for `git -C app stash -m draft`.
fn subcommands(step: &Step) -> Vec<String> {
    let mut arguments = step.arguments.as_slice();
    while let [flag, _value, rest @ ..] = arguments
        && CONVENTIONS.flags_before_subcommand.has(flag)
    {
        arguments = rest;
    }
    let names = arguments.iter().take_while(|word| !word.starts_with('-'));
    let mut words = vec![step.program.clone()];
    words.extend(names.take(2).cloned());
    words
}
