//! Holds the reading of generated commands against bash, with a stub for each program.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use super::parse;

const SCRIPTS: usize = 500;
const TRIES: usize = 4;

/// `_` stands for a smaller script.
const FORMS: &[&str] = &[
    "_; _",
    "_\n_",
    "_ && _",
    "_ || _",
    "_ && _ || _",
    "_ | _",
    "_ 2>&1 | _ | _\n_ 2>&1",
    "_ && _ 2>&1 | _",
    "_ || exit 1",
    "_ || exit",
    "_ || { _; false; }",
    "_ || ( _; exit 1 )",
    "_ && exit 0",
    "_; exit $?",
    "( _ )",
    "{ _; }",
    "{ ! ( _ ); }",
    "{ set -e; _; }",
    "{ set +e; _; }",
    "{ set -o pipefail; _; }",
    "if _; then _; fi",
    "if _; then _; else exit 1; fi",
    "if ! ( _ ); then false; elif _; then _; fi",
    "for n in 1 2; do _; done",
    "for n in 1 2; do _ && break; _; done",
    "{ w@=; while [ -z \"$w@\" ] && ( _ ); do w@=1; _; done; }",
    "case a in a) _;; *) _;; esac",
    "{ f@() { _; }; f@; }",
    "{ f@() { _ || return 0; _; }; f@; }",
    "out=$( _ )",
    "echo \"$( _ )\"",
    "{ cat <<EOF\nfor (x) in $HOME; do\nEOF\n_; }",
];

fn generate(random: &mut Rng, depth: usize, count: &mut usize) -> String {
    *count += 1;
    if depth == 0 || random.u8(..4) == 0 {
        return format!("stub {count}");
    }
    let form = FORMS[random.usize(..FORMS.len())].replace('@', &count.to_string());
    let mut pieces = form.split('_');
    let mut script = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        script += &generate(random, depth - 1, count);
        script += piece;
    }
    script
}

#[test]
fn exit_0_means_that_each_command_whose_status_counts_ran_and_passed() {
    let mut random = Rng::with_seed(1);
    let mut trials = Vec::new();
    // A stub says that it ran, and fails if it is listed.
    let mut program =
        "exec 3>&1\nstub() { echo \"ran $1\" >&3; [[ $failing != *\" $1 \"* ]]; }\n".to_owned();
    for _ in 0..SCRIPTS {
        let mut count = 0;
        let script = generate(&mut random, 3, &mut count);
        for _ in 0..TRIES {
            let failing: Vec<String> = (1..=count)
                .filter(|_| random.u8(..4) == 0)
                .map(|stub| stub.to_string())
                .collect();
            let list = failing.join(" ");
            writeln!(
                program,
                "failing=' {list} '\n(\n{script}\n) >/dev/null </dev/null\necho \"end $?\""
            )
            .unwrap();
            trials.push((script.clone(), failing));
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, program).unwrap();
    let output = Command::new("bash").arg(file.path()).output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();

    let mut lines = output.lines();
    let (mut held, mut unread) = (0, 0);
    for (script, failing) in trials {
        let mut ran = Vec::new();
        let status = loop {
            match lines.next().unwrap().split_once(' ').unwrap() {
                ("ran", stub) => ran.push(stub),
                (_, status) => break status,
            }
        };
        let Some(commands) = parse(&script) else {
            unread += 1;
            continue;
        };
        let stubs = commands.iter().filter(|command| command.words[0] == "stub");
        for stub in stubs.filter(|stub| status == "0" && stub.hidden_by.is_none()) {
            let name = &stub.words[1];
            let has_run = ran.contains(&name.as_str());
            let has_failed = has_run && failing.contains(name) != stub.is_negated;
            assert!(
                !has_failed,
                "stub {name} failed unseen, with {failing:?} failing:\n{script}"
            );
            assert!(
                has_run || stub.course.may_be_skipped(),
                "stub {name} did not run, with {failing:?} failing:\n{script}"
            );
            held += usize::from(!stub.course.may_be_skipped());
        }
    }
    // Calling every status hidden would pass the checks above.
    assert!(held > SCRIPTS * TRIES / 3, "{held}");
    // The grammar lacks a few odd forms, such as an assignment with a redirection.
    assert!(unread <= SCRIPTS * TRIES / 100, "{unread}");
}
