//! Functions that read a run: its command, its output, and an account of it.

use super::{Arguments, Function, of_texts};
use crate::facts::reading::Reading;
use crate::facts::view::{ToView, Type, Value, View};
use crate::syntax::runs::RunReader;
use crate::syntax::runs::facts::Step;

/// Comparing two commands costs as much as visiting this many items.
const COMPARISON_STEPS: usize = 4;

pub static FUNCTIONS: &[Function] = &[
    Function {
        usage: "command.steps()",
        doc: "Each [Step](#step) of a shell command. Absent if its syntax is too hard.",
        result: |types| of_texts(types, 1, Type::list_of(Step::ty())),
        call: steps,
    },
    Function {
        usage: "step.coverage(commands)",
        doc: "How much of a step the commands do together: the `same`, a `wider` run, a `narrower` one, or `none`.",
        result: |types| (types == [Step::ty(), Type::list_of(Type::Text)]).then_some(Type::Text),
        call: coverage,
    },
    Function {
        usage: "text.readOutput(command)",
        doc: "The [Reading](#reading) of a command's output, placed at the line that decides it.",
        result: |types| of_texts(types, 2, Reading::ty()),
        call: read_output,
    },
    Function {
        usage: "text.readProse()",
        doc: "The [Reading](#reading) of an account of a run, such as a gate's evidence.",
        result: |types| of_texts(types, 1, Reading::ty()),
        call: read_prose,
    },
];

fn steps_of<'a>(arguments: Arguments<'a>, command: Option<&'a str>) -> Option<&'a Vec<Step>> {
    let command = command?;
    let read = || arguments.runs.steps(command);
    let steps = arguments.workspace.steps.get_or_make(command, read);
    steps.as_ref()
}

fn steps(arguments: Arguments<'_>) -> View<'_> {
    steps_of(arguments, arguments.text()).map_or(View::ABSENT, ToView::to_view)
}

fn coverage(arguments: Arguments<'_>) -> View<'_> {
    let Value::Record(record) = arguments.first.value else {
        return View::ABSENT;
    };
    let Some(wanted) = (record as &dyn std::any::Any).downcast_ref::<Step>() else {
        return View::ABSENT;
    };
    let steps = arguments.second.len() * COMPARISON_STEPS;
    if let Err(cause) = arguments.workspace.budget.spend(steps) {
        return Value::Unknown(cause).into();
    }
    let mut commands = Vec::new();
    for command in arguments.second.items() {
        match command.value {
            Value::Unknown(_) => return command,
            Value::Text(text) => {
                commands.push((text, steps_of(arguments, Some(text)).map(Vec::as_slice)))
            }
            _ => {}
        }
    }
    Value::Text(RunReader::coverage(wanted, commands).name()).into()
}

fn read_output(arguments: Arguments<'_>) -> View<'_> {
    let Some(output) = arguments.text() else {
        return View::ABSENT;
    };
    let workspace = arguments.workspace;
    let command = arguments.second.text().unwrap_or_default();
    let steps = steps_of(arguments, Some(command)).map(Vec::as_slice);
    let (mut reading, line) = arguments
        .runs
        .read_output(output, steps.unwrap_or_default());
    let place = line.and_then(|line| workspace.part_of(arguments.first, line.trim()).span);
    reading.span = place.cloned();
    workspace.outputs.alloc(reading).to_view()
}

fn read_prose(arguments: Arguments<'_>) -> View<'_> {
    let Some(account) = arguments.text() else {
        return View::ABSENT;
    };
    let read = || arguments.runs.read_prose(account);
    let readings = &arguments.workspace.readings;
    readings.get_or_make(account, read).to_view()
}
