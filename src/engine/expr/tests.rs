use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::*;
use crate::facts::view::{Value, Values, View, records};
use crate::facts::{Catalog, Fact, Facts, Problem, VersionNumber};
use crate::source::Disk;

records! {
    /// A format made up for these tests.
    Sample {
        /// 2.
        two: Fact<i64>,
        /// Absent.
        nothing: Fact<i64>,
        /// Unknown.
        broken: Fact<i64>,
        /// `open`.
        #[values(Values::OneOf(&["open", "closed"]))]
        door: &'static str,
        /// 2.10.
        standard: VersionNumber,
        /// A record with `two` and `nothing`.
        inner: Option<Rc<Sample>>,
    }
}

fn facts() -> Facts {
    let inner = || Sample {
        two: Fact::known(2),
        ..Sample::default()
    };
    let mut facts = Facts::default();
    facts.add(Sample {
        broken: Fact::unknown(&Rc::new(Problem::new("syntax", "it is broken"))),
        door: "open",
        standard: VersionNumber::new(2, 10),
        inner: Some(Rc::new(inner())),
        ..inner()
    });
    facts
}

/// Evaluates an expression for a plan in `folder`, and hands over the result.
pub(super) fn evaluate<T>(
    source: &str,
    folder: &Path,
    read: fn(View<'_>) -> T,
) -> Result<T, String> {
    let library = Library::new(
        Catalog::new(Vec::new(), &[Sample::SHAPE]),
        Default::default(),
        crate::syntax::vocabulary::Vocabulary::built_in(),
        Vec::new(),
    );
    let definitions = BTreeMap::from([
        Term::from_let("minus(left, right)", "left - right"),
        Term::from_let("doubled", "[record.two, record.two]"),
        Term::from_let("is_shut(state)", "state == 'shut'"),
    ]);
    let mut compiler = Compiler::new(&library, &definitions, true);
    let (node, _) = compiler.expression(source).map_err(|error| error.message)?;
    let facts = facts();
    let workspace = Workspace::new(Surroundings {
        tree: &Disk,
        folder,
        root: folder.parent().unwrap_or(folder),
    });
    let mut evaluator = Evaluator::new(&facts, &workspace);
    evaluator.start_rule();
    Ok(read(evaluator.view(&node)))
}

fn shown(source: &str) -> String {
    evaluate(source, Path::new("/"), display).unwrap_or_else(|message| message)
}

#[track_caller]
fn assert_values(table: &[(&str, &str)]) {
    for (source, wanted) in table {
        assert_eq!(shown(source), *wanted, "{source}");
    }
}

#[test]
fn follows_cel_where_a_value_is_an_error() {
    assert_values(&[
        ("[1][5] != 1", "unknown"),
        ("[1][-1]", "unknown"),
        ("size([1 / 0])", "unknown"),
        ("1 in [1, 1 / 0]", "unknown"),
        ("size([0, 1].map(n, 1 / n))", "unknown"),
        ("[1, 2.5].max()", "2.5"),
        (
            "duration('1h') + timestamp('2026-01-01T00:00:00Z')",
            "2026-01-01T01:00:00Z",
        ),
        ("duration('-1h') == -duration('60m')", "true"),
    ]);
}

#[test]
fn an_unknown_fact_spoils_only_what_depends_on_it() {
    assert_values(&[
        ("[broken, two].exists(n, n == 2)", "true"),
        ("[broken, two].all(n, n == 2)", "unknown"),
        ("broken == 1 && false", "false"),
        ("nothing < 1 || nothing >= 1", "false"),
        ("inner.inner.two == null", "true"),
    ]);
}

#[test]
fn a_version_is_no_float() {
    assert_values(&[
        ("standard > '2.9'", "true"),
        ("version('2.10.3') == standard", "true"),
    ]);
    assert!(shown("standard >= 2.4").contains("write a version in quotes"));
    assert!(shown("standard >= 'new'").contains("is not a version"));
}

#[test]
fn a_text_outside_a_closed_set_is_refused() {
    for source in [
        "door == 'shut'",
        "'shut' != door",
        "door in ['open', 'shut']",
        "is_shut(door)",
    ] {
        let message = shown(source);
        assert_eq!(
            message, "this fact is never 'shut'; it is one of open, closed",
            "{source}"
        );
    }
    assert!(shown("door == 'close'").ends_with("did you mean `closed`?"));
}

#[test]
fn a_term_takes_its_arguments_from_outside_itself() {
    assert_values(&[
        ("minus(5, two)", "3"),
        ("[1].map(left, minus(10, left))", "9"),
        ("[1, 2].map(n, minus(minus(n, 5), minus(two, n)))", "-5, -3"),
        (
            "minus(1)",
            "`minus` takes 2 arguments; it is written `minus(left, right)`",
        ),
    ]);
}

#[test]
fn a_term_is_evaluated_once_for_a_record() {
    let shares_its_list = |view: View<'_>| match (view.item(0).value, view.item(1).value) {
        (Value::Items(one), Value::Items(other)) => std::ptr::eq(one, other),
        _ => panic!("these are no lists"),
    };
    for (records, is_shared) in [("[inner, inner]", true), ("[inner, inner.inner]", false)] {
        let source = format!("{records}.map(record, doubled)");
        assert_eq!(
            evaluate(&source, Path::new("/"), shares_its_list),
            Ok(is_shared)
        );
    }
}

#[test]
fn takes_numbers_out_of_text() {
    assert_values(&[
        ("int('ran 1,204 tests')", "1204"),
        ("double('Coverage: 87.5%')", "87.5"),
        ("int('exit -1') + int('T-3')", "2"),
        (
            "int('3 failed, 40 passed'.capture('([0-9]+) passed'))",
            "40",
        ),
        ("int('none')", "none"),
    ]);
}

/// A result as `value@line`.
fn with_line(view: View<'_>) -> String {
    match view.value {
        Value::Unknown(cause) => cause.detail.clone(),
        _ => format!(
            "{}@{}",
            display(view),
            view.span.map_or(0, |span| span.line())
        ),
    }
}

#[test]
fn reads_sections_json_and_paths_of_the_plan() {
    let project = tempfile::tempdir().unwrap();
    let plan = project.path().join("plan");
    std::fs::create_dir(&plan).unwrap();
    let markdown = "# Plan\r\n\r\n## Risks\r\n\r\nFire.\r\n\r\n## Task\r\n\r\n**Rollback:** revert\r\n\r\n**Owner:** me\r\n";
    std::fs::write(plan.join("README.md"), markdown).unwrap();
    std::fs::write(
        plan.join("data.json"),
        "{\n\"runs\": [\n{\"n\": 1},\n{\"n\": \"two\"}]}",
    )
    .unwrap();
    std::fs::write(project.path().join("secret.txt"), "hidden").unwrap();
    for (source, wanted) in [
        ("file('README.md').section('risks')", "Fire.@5"),
        (
            "file('README.md').section('Task').section('Rollback')",
            "revert@9",
        ),
        ("file('README.md').section('Budget')", "none@1"),
        ("file('data.json').json('/runs/1/n')", "two@4"),
        (
            "file('data.json').jsonItems('/runs').map(run, run.json('/n')).first()",
            "1@3",
        ),
        ("file('README.md').json('/n')", "it is not JSON"),
        ("file('../secret.txt')", "it lies outside the plan's folder"),
        (
            "[planHas('data.json'), planHas('../secret.txt'), projectHas('secret.txt')]",
            "true, false, true@0",
        ),
    ] {
        assert_eq!(
            evaluate(source, &plan, with_line).unwrap(),
            wanted,
            "{source}"
        );
    }
}
