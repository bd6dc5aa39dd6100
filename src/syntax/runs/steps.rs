//! Reads a command line as steps: which tool each starts, and on what.

use super::conventions::{CONVENTIONS, Words};
use super::facts::{CHECKS, INERT, OTHER, Step, TESTS};
use super::runner::{Kind, Runner};
use super::{strictness, variables};
use crate::limits;
use crate::syntax::scan::before;
use crate::syntax::shell::{self, SimpleCommand};

/// `None` for a line that is too hard to read.
pub fn read(runners: &[Runner], line: &str) -> Option<Vec<Step>> {
    read_with(runners, line, Vec::new(), 0)
}

/// A command as a person lists it, such as `pytest + ruff check . — all green`, in the shell's own syntax.
pub fn as_shell(written: &str) -> String {
    if written.contains(['"', '\'']) {
        return written.to_owned();
    }
    let remarks = CONVENTIONS.remark_marks.iter();
    let end = remarks.filter_map(|mark| written.find(mark)).min();
    let commands = written[..end.unwrap_or(written.len())].to_owned();
    let marks = CONVENTIONS.listing_marks.iter();
    marks.fold(commands, |commands, mark| commands.replace(mark, " && "))
}

/// `exported` are the variables that the line's commands inherit, and `depth` counts the shells around it.
fn read_with(
    runners: &[Runner],
    line: &str,
    mut exported: Vec<String>,
    depth: usize,
) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    // For each command, the positions of its steps.
    let mut places = Vec::new();
    let mut commands = shell::parse(line).filter(|_| depth < limits::SHELLS_IN_SHELLS)?;
    for command in &mut commands {
        let words = unwrapped(runners, command.words.clone());
        let wrappers = &command.words[..command.words.len() - words.len()];
        if is_detached(wrappers) {
            command.hidden_by = Some("&");
        }
        let mut variables = [exported.as_slice(), &command.variables].concat();
        variables.extend(variables::among(wrappers));
        if words.first().is_some_and(|program| program == "export") {
            exported.extend(variables::among(&words));
            exported.truncate(limits::EXPORTED_VARIABLES);
        }
        let start = steps.len();
        match inline_script(&words) {
            Some(script) => {
                let inner = read_with(runners, &script, variables, depth + 1)?;
                steps.extend(inner.into_iter().map(|inner| nested(inner, command, start)));
            }
            None => steps.push(step(runners, command, words, variables)),
        }
        places.push(start..steps.len());
    }
    // An `echo` is known by its place among the commands, and now by its place among the steps.
    for (command, place) in commands.iter().zip(&places) {
        if let [only] = &mut steps[place.clone()] {
            let echoes = command.course.echoes.iter();
            only.course.echoes = echoes
                .map(|(echo, tells)| (places[*echo].start, tells.clone()))
                .collect();
        }
    }
    Some(steps)
}

/// A step of the script that a command runs. `start` is the position of the script's first step.
fn nested(mut inner: Step, command: &SimpleCommand, start: usize) -> Step {
    inner.hidden_by = inner.hidden_by.or(command.hidden_by);
    inner.status_shown |= command.status_shown;
    inner.negated ^= command.is_negated;
    inner.folder = shell::join_folders(&command.folder, &inner.folder);
    inner.course.nest_in(&command.course);
    for (echo, _) in &mut inner.course.echoes {
        *echo += start;
    }
    inner
}

/// `docker run -d` starts a command and does not wait for it.
fn is_detached(wrappers: &[String]) -> bool {
    wrappers.iter().any(|word| CONVENTIONS.hosts.has(word))
        && wrappers
            .iter()
            .any(|word| CONVENTIONS.detaching_flags.has(word))
}

/// The words of the command that does the work.
fn unwrapped(runners: &[Runner], mut words: Vec<String>) -> Vec<String> {
    loop {
        // `cargo +stable test` only picks a toolchain.
        if words.get(1).is_some_and(|word| word.starts_with('+')) && words[0] == "cargo" {
            words.remove(1);
        }
        if let Some(program) = words.first_mut() {
            *program = program_name(program).to_owned();
        }
        // Node takes its flags in any order.
        let test_flag = words.iter().position(|word| word == "--test");
        if let Some(position) = test_flag.filter(|_| words[0] == "node") {
            words[1..=position].rotate_right(1);
        }
        match wrapper_length(runners, &words) {
            Some(length) if length < words.len() => words.drain(..length),
            _ => return words,
        };
    }
}

/// `python` for `.venv/bin/python3.12`.
fn program_name(word: &str) -> &str {
    let name = shell::file_name(word)
        .trim_end_matches(".exe")
        .trim_end_matches(".bat");
    let unversioned =
        name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
    if unversioned == "python" {
        unversioned
    } else {
        name
    }
}

/// How many words come before the wrapped command.
fn wrapper_length(runners: &[Runner], words: &[String]) -> Option<usize> {
    if CONVENTIONS.lookups.longest_start(words).is_some() {
        return None;
    }
    for wrapper in &CONVENTIONS.wrappers {
        if let Some(length) = wrapper.commands.longest_start(words) {
            return Some(skip_flags(words, length, &wrapper.with_value) + wrapper.operands);
        }
    }
    let [program, next, ..] = words else {
        return None;
    };
    // As in `$PYTHON -m pytest`.
    if program.starts_with('$') && next == "-m" {
        return Some(2);
    }
    if CONVENTIONS.shells.has(program) && !next.starts_with('-') {
        return Some(1);
    }
    if CONVENTIONS.interpreters.has(program) && find_runner(runners, words).is_none() {
        let start = skip_flags(words, 1, &CONVENTIONS.interpreter_flags_with_value);
        let script = [program_name(words.get(start)?).to_owned()];
        return find_runner(runners, &script).map(|_| start);
    }
    if CONVENTIONS.hosts.has(program) {
        let starts_a_command = |start: &usize| {
            let rest = &words[*start..];
            let mut wrappers = CONVENTIONS.wrappers.iter();
            let is_wrapper = wrappers.any(|one| one.commands.longest_start(rest).is_some());
            let is_shell = CONVENTIONS.shells.has(&rest[0]);
            // `exec` and `run` are the host's own words.
            is_shell
                || find_runner(runners, rest).is_some()
                || (is_wrapper && *start > 2 && rest[0] != "exec")
        };
        return (2..words.len()).find(starts_a_command);
    }
    // `yarn jest` starts the tool, as `yarn exec jest` does.
    let (outer, length) = find_runner(runners, words)?;
    let (inner, _) = find_runner(runners, &words[length..])?;
    (outer.kind == Kind::Scripts && matches!(inner.kind, Kind::Tests | Kind::Checks))
        .then_some(length)
}

/// The position of the first word from `start` on that is no flag and sets no variable.
fn skip_flags(words: &[String], start: usize, with_value: &Words) -> usize {
    let mut position = start;
    while let Some(word) = words.get(position)
        && (word.starts_with('-') || word.contains('='))
    {
        position += if with_value.has(word) { 2 } else { 1 };
    }
    position
}

/// The script of `bash -ec '…'`, with the shell's options set in it.
fn inline_script(words: &[String]) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    if program == "eval" && !arguments.iter().any(|word| word.contains('$')) {
        return Some(arguments.join(" "));
    }
    if !CONVENTIONS.shells.has(program) {
        return None;
    }
    let is_script_flag =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let flag = arguments.iter().position(is_script_flag)?;
    let script = arguments.get(flag + 1)?;
    // With `-n` the shell only reads it.
    if arguments[..=flag]
        .iter()
        .any(|word| !word.starts_with("--") && word.starts_with('-') && word.contains('n'))
    {
        return Some(":".to_owned());
    }
    Some(format!("set {}; {script}", arguments[..=flag].join(" ")))
}

/// The runner whose command matches the most words, and how many those are.
fn find_runner<'r>(runners: &'r [Runner], words: &[String]) -> Option<(&'r Runner, usize)> {
    let matches = runners
        .iter()
        .filter_map(|runner| Some((runner, runner.commands.longest_start(words)?)));
    matches.max_by_key(|(_, length)| *length)
}

fn step(
    runners: &[Runner],
    command: &SimpleCommand,
    words: Vec<String>,
    variables: Vec<String>,
) -> Step {
    let arguments = words.get(1..).unwrap_or_default();
    let first_of = |flags: &Words| arguments.iter().find(|word| flags.has(word)).cloned();
    let mut step = Step {
        text: words.join(" "),
        program: words.first().cloned().unwrap_or_default(),
        arguments: arguments.to_vec(),
        variables,
        folder: command.folder.clone(),
        hidden_by: command.hidden_by,
        piped_into: command.is_piped_into,
        negated: command.is_negated,
        status_shown: command.status_shown,
        idle_flag: first_of(&CONVENTIONS.idle_flags),
        lenient_flag: first_of(&CONVENTIONS.lenient_flags),
        written: command.words.join(" "),
        course: command.course.clone(),
        ..Step::default()
    };
    let only_filters = command.is_piped_into && CONVENTIONS.filters.has(&step.program);
    let runner = find_runner(runners, &words);
    if let Some((runner, length)) = runner {
        read_arguments(runner, &words[length..], &mut step);
    } else if words.is_empty() || only_filters || CONVENTIONS.inert.has(&step.program) {
        step.role = INERT;
        return step;
    } else {
        step.role = match CONVENTIONS.linters.longest_start(&words) {
            Some(_) => CHECKS,
            None => role_of_unknown_program(&step),
        };
        if step.role == TESTS {
            step.filters = filters_among(arguments);
        }
    }
    variables::apply(runner.map(|(runner, _)| runner), &mut step);
    step.demands = strictness::demands(&step);
    step
}

/// For a script that hands its arguments on to some test runner.
fn filters_among(arguments: &[String]) -> Vec<String> {
    let is_filter = |word: &&String| CONVENTIONS.filter_flags.has(before(word, &['=']));
    arguments.iter().filter(is_filter).cloned().collect()
}

fn read_arguments(runner: &Runner, arguments: &[String], step: &mut Step) {
    let flags = &runner.flags;
    let mut words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let Some(task) = arguments.first().and_then(|word| runner.aliases.get(word)) {
        words[0] = task;
    }
    let mut words = words.into_iter();
    let mut follows_unknown_flag = false;
    while let Some(word) = words.next() {
        if runner.also_test.has(word) {
            step.tasks.push("test".to_owned());
        }
        if !word.starts_with('-') && !flags.run_none.has(word) {
            add_operand(runner.kind, word, follows_unknown_flag, step);
            follows_unknown_flag = false;
            continue;
        }
        if CONVENTIONS
            .bare_flags
            .has(&format!("{} {word}", step.program))
        {
            continue;
        }
        let (name, value) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None if flags.with_value.has(word) => (word, words.next()),
            None => (word, None),
        };
        let flag = match value {
            Some(value) => format!("{name} {value}"),
            None => name.to_owned(),
        };
        let is_in = |list: &Words| list.has(name) || list.has(&flag);
        follows_unknown_flag = value.is_none() && word != "--";
        let excludes_no_test = runner.kind == Kind::Targets
            && CONVENTIONS.target_exclusions.has(name)
            && role_of_names(&[value.unwrap_or_default().to_owned()]) != TESTS;
        if value == Some("false") || excludes_no_test {
            continue;
        }
        if is_in(&flags.run_none) {
            step.idle_flag = Some(flag);
        } else if is_in(&flags.lenient) {
            step.lenient_flag = Some(word.to_owned());
        } else if is_in(&flags.folder) {
            // Cargo names a folder by its manifest.
            let folder = value.unwrap_or_default().trim_end_matches("Cargo.toml");
            step.folder = shell::join_folders(&step.folder, folder);
        } else if is_in(&flags.select)
            || (runner.kind == Kind::Scripts && is_in(&CONVENTIONS.filter_flags))
        {
            step.filters.push(flag);
        } else if is_in(&flags.widen) {
            step.additions.push(flag);
        }
    }
    step.runner = Some(runner.name.clone());
    step.role = match runner.kind {
        Kind::Tests => TESTS,
        Kind::Checks => CHECKS,
        Kind::Targets | Kind::Scripts => role_of_names(&step.tasks),
    };
}

fn add_operand(kind: Kind, word: &str, follows_unknown_flag: bool, step: &mut Step) {
    let is_task = match kind {
        Kind::Targets => true,
        Kind::Scripts => step.tasks.is_empty(),
        Kind::Tests | Kind::Checks => false,
    };
    // After a flag that is not known, a word that is no path may be that flag's value.
    let may_be_value = follows_unknown_flag && !word.contains(['/', '.', ':']);
    let sets_variable = word.contains('=') && !word.contains("::");
    if sets_variable && kind == Kind::Targets {
        step.variables.push(word.to_owned());
    }
    if sets_variable || word.parse::<f64>().is_ok() {
        return;
    }
    if is_task {
        if !["run", "exec"].contains(&word) || kind != Kind::Scripts {
            step.tasks.push(word.to_owned());
        }
    } else if !may_be_value {
        step.targets.push(word.to_owned());
    }
}

/// `./run-tests.sh`, `node test/api.js` and `manage.py test` run tests. The shell's own `test` does not.
fn role_of_unknown_program(step: &Step) -> &'static str {
    if step.program == "test" {
        return OTHER;
    }
    let mut names = vec![step.program.clone()];
    let is_operand = |word: &&String| !word.starts_with('-');
    let operands = step.arguments.iter().take_while(is_operand).take(2);
    names.extend(operands.filter(|word| *word == "test").cloned());
    if CONVENTIONS.interpreters.has(&step.program) || step.program == "python" {
        let is_script = |word: &&String| {
            CONVENTIONS
                .script_endings
                .iter()
                .any(|ending| word.ends_with(ending))
                && !word.contains(' ')
        };
        let script = step.arguments.iter().find(is_operand).filter(is_script);
        names.extend(
            script
                .filter(|name| role_of_names(&[(*name).clone()]) == TESTS)
                .cloned(),
        );
    }
    role_of_names(&names)
}

pub fn role_of_names(names: &[String]) -> &'static str {
    let mut role = OTHER;
    for name in names {
        let has_word = |list: &Words| {
            name.split(|character: char| !character.is_alphanumeric())
                .any(|word| list.has(word))
        };
        if has_word(&CONVENTIONS.other_words) {
            continue;
        }
        if has_word(&CONVENTIONS.test_words)
            || CONVENTIONS.umbrellas.has(name)
            || name.ends_with("Test")
        {
            return TESTS;
        }
        if has_word(&CONVENTIONS.check_words) {
            role = CHECKS;
        }
    }
    role
}
