//! Seeded properties of the whole binary.

mod support;

use comrak::nodes::NodeValue;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use support::{FORMATS, PLAN, Project};

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

fn compliant() -> impl Strategy<Value = &'static str> {
    select(
        &[
            "v5-lite",
            "v5-published",
            "v1-finished",
            "md-finished",
            "untidy-running",
            "v8-running",
            "pwf-named",
        ][..],
    )
}

fn project_with(case: &str) -> (Project, Vec<std::path::PathBuf>) {
    let project = Project::empty();
    project.add(
        case,
        if case.starts_with("pwf") {
            ".planning/work"
        } else {
            PLAN
        },
    );
    let files = project
        .contents()
        .into_iter()
        .map(|(path, ..)| path)
        .filter(|path| path.is_file())
        .collect();
    (project, files)
}

/// Text that tries to be more than text.
fn hostile() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "\n::error::x",
        "\r::stop-commands::x",
        "::",
        "##[",
        "##vso[",
        "#",
        "[error]",
        "\x1b[2J",
        "\u{9b}",
        "\u{202e}",
        "\u{2028}",
        "\x07",
        "<img src=x>",
        "</failure>",
        "]]>",
        "&amp;",
        "\"",
        "`",
        "**",
        "|",
        "[a](http://b.invalid)",
        "www.b.invalid",
        "a@b.invalid",
        "\n\n# ",
        "%0A",
        "\\",
        "é",
        " ",
        "x",
        "\u{ffff}",
    ];
    prop::collection::vec(select(PIECES), 1..8).prop_map(|pieces| pieces.concat())
}

fn is_active(character: char) -> bool {
    (character.is_control() && character != '\n') || matches!(character, '\u{2028}' | '\u{202e}')
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn damage_never_crashes_it(case in compliant(), file: Index, edits in edits()) {
        check_damaged(case, file, edits);
    }

    #[test]
    fn an_unreadable_record_is_never_conformant(case in compliant(), file: Index, too_large: bool) {
        check_unreadable(case, file, too_large);
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn output_is_the_same_for_any_thread_count(cuts in prop::collection::vec(0..3000_usize, 12), threads in 2..9_u8) {
        compare_thread_counts(&cuts, threads);
    }
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn plan_text_stays_text(text in hostile()) {
        check_every_output(&text);
    }
}

/// Where, how many bytes to remove, and what to put there.
type Edit = (Index, usize, Vec<u8>);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let inserted = prop::collection::vec(any::<u8>(), 0..4);
    prop::collection::vec((any::<Index>(), 0..40_usize, inserted), 1..5)
}

fn check_damaged(case: &str, file: Index, edits: Vec<Edit>) {
    let (project, files) = project_with(case);
    let mut bytes = std::fs::read(file.get(&files)).unwrap();
    for (at, length, insert) in edits {
        let start = at.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + length), insert);
    }
    std::fs::write(file.get(&files), bytes).unwrap();
    let run = project.check(&["--git=yes"]);
    assert!(
        run.err.is_empty() && run.out.contains("(1 plan: ") && !run.out.contains("crashed"),
        "{run:?}"
    );
}

fn check_unreadable(case: &str, file: Index, too_large: bool) {
    let (project, mut files) = project_with(case);
    let is_record = |name: &str| {
        [
            "README.md",
            "PROMPTS.md",
            "SECURITY_REVIEW.md",
            "task_plan.md",
        ]
        .contains(&name)
            || name.ends_with("json")
            || name.contains(".task_")
    };
    files.retain(|path| is_record(&path.file_name().unwrap().to_string_lossy()));
    let record = std::fs::File::create(file.get(&files)).unwrap();
    record
        .set_len(if too_large { 300 << 20 } else { 64 })
        .unwrap();
    let run = project.check(&["--git=yes"]);
    assert!(
        run.code == 2 && run.out.contains("input/unreadable"),
        "{run:?}"
    );
}

fn compare_thread_counts(cuts: &[usize], threads: u8) {
    let project = Project::empty();
    for (number, cut) in cuts.iter().enumerate() {
        project.add_named("v5-finished", &format!("PLAN_copy_{number}"));
        let state = format!(".dwp/plans/PLAN_copy_{number}/state.json");
        project.write(
            &state,
            project.read(&state).chars().take(*cut).collect::<String>(),
        );
    }
    assert_eq!(
        project.check(&["--jobs=1"]).out,
        project.check(&[&format!("--jobs={threads}")]).out
    );
}

fn check_every_output(text: &str) {
    let project = Project::empty();
    let folder = format!(".planning/{}", text.replace('/', "").trim_matches('.'));
    project.add("v5-lite", PLAN);
    project.write(
        &format!("{folder}x/task_plan.md"),
        format!("### Phase 1: {text}\n**Status:** {text}\n"),
    );
    let mut state: Value =
        serde_json::from_str(&project.read(&format!("{PLAN}/state.json"))).unwrap();
    state["tasks"][0]["gates"] =
        json!([{ "command": text, "passes": false, "last_run": text, text: 1 }]);
    project.write(&format!("{PLAN}/state.json"), state.to_string());
    let reports: Vec<String> = FORMATS
        .iter()
        .map(|format| format!("--report={format}={format}.out"))
        .collect();
    project
        .check(&reports.iter().map(String::as_str).collect::<Vec<_>>())
        .expect(1, "");
    project.write("status.out", project.run(&["status"]).out);

    for format in FORMATS.into_iter().chain(["status"]) {
        let output = project.read(&format!("{format}.out"));
        assert!(
            !output.contains(is_active) && !output.contains("##[") && !output.contains("##vso["),
            "{format}: {output}"
        );
        let is_ours = |line: &str| {
            format == "github"
                && (line.starts_with("::error file=")
                    || line.starts_with("::warning file=")
                    || line.starts_with("::notice title="))
        };
        assert!(
            output
                .lines()
                .all(|line| !line.trim_start().starts_with("::") || is_ours(line)),
            "{format}: {output}"
        );
    }
    let report: Value = serde_json::from_str(&project.read("json.out")).unwrap();
    let findings = report["plans"]
        .as_array()
        .unwrap()
        .iter()
        .map(|plan| plan["findings"].as_array().unwrap().len())
        .sum::<usize>();

    let xml = project.read("junit.out");
    let elements: Vec<String> = roxmltree::Document::parse(&xml)
        .unwrap()
        .descendants()
        .map(|node| node.tag_name().name().to_owned())
        .collect();
    assert_eq!(
        elements.iter().filter(|name| *name == "testcase").count(),
        findings
    );
    assert!(!elements.contains(&"img".to_owned()));

    let arena = comrak::Arena::new();
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.extension.autolink = true;
    options.extension.strikethrough = true;
    let mut rows = 0;
    for node in
        comrak::parse_document(&arena, &project.read("markdown.out"), &options).descendants()
    {
        use NodeValue::{Document, Escaped, Heading, Paragraph, Table, TableCell, TableRow, Text};
        let value = &node.data().value;
        rows += usize::from(matches!(value, TableRow(_)));
        assert!(
            matches!(
                value,
                Document
                    | Heading(_)
                    | Paragraph
                    | Table(_)
                    | TableRow(_)
                    | TableCell
                    | Text(_)
                    | Escaped
            ),
            "{value:?}"
        );
    }
    assert_eq!(rows, 2 + 2 + findings);
}
