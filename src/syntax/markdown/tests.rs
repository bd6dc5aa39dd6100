use super::*;

fn parse(text: &str) -> Markdown {
    Markdown::parse(&Vocabulary::built_in(), &Source::of_text("plan.md", text))
}

/// The number, block and text of each line.
fn outline(markdown: &Markdown) -> Vec<(usize, Block, &str)> {
    let mut outline = Vec::new();
    for line in &markdown.lines {
        outline.push((line.number, line.block, line.text.as_str()));
    }
    outline
}

/// The bytes of the saved file that `words` of the last line's plain text lead back to.
fn saved_form<'a>(saved: &'a str, words: &str) -> &'a str {
    let markdown = parse(saved);
    let line = markdown.lines.last().unwrap();
    let start = line.text.rfind(words).unwrap();
    let span = markdown.span_of(line, start..start + words.len());
    &saved[markdown.source.saved_range(span.range())]
}

#[test]
fn reads_blocks() {
    let markdown = parse("# Plan\n\nOne *line*\nand more.\n\n> Quoted\n\nGoal\n----\n");
    assert_eq!(
        outline(&markdown),
        [
            (1, Block::Heading(1), "Plan"),
            (3, Block::Prose, "One line and more."),
            (6, Block::Quote, "Quoted"),
            (8, Block::Heading(2), "Goal"),
        ]
    );
    assert_eq!(plain_text(&markdown.lines[..2]), "Plan\nOne line and more.");
}

#[test]
fn prose_over_a_rule_is_no_heading() {
    let markdown = parse("Status: done\n---\n");
    assert_eq!(outline(&markdown), [(1, Block::Prose, "Status: done")]);
}

#[test]
fn skips_front_matter_and_comments() {
    let markdown = parse("---\ntitle: x\n---\n<!-- Status: done -->\n\nText<!-- aside -->\n");
    assert_eq!(outline(&markdown), [(6, Block::Prose, "Text")]);
}

#[test]
fn reads_lists() {
    let markdown = parse("3. [x] One\n   - [ ] Inner\n4. Two\n\n> - [x] Quoted\n");
    let mut items = Vec::new();
    for line in &markdown.lines {
        let ordinal = line.item.and_then(|item| item.ordinal);
        items.push((line.depth, line.ticked(), ordinal));
    }
    assert_eq!(
        items,
        [
            (1, Some(true), Some(3)),
            (2, Some(false), None),
            (1, None, Some(4)),
            (1, None, None),
        ]
    );
}

#[test]
fn reads_tables() {
    let markdown = parse("| A | B |\n|---|---|\n| **x** | y |\n");
    assert_eq!(
        outline(&markdown),
        [
            (1, Block::Row { header: true }, "A | B"),
            (3, Block::Row { header: false }, "x | y"),
        ]
    );
    let cells: Vec<&str> = markdown.lines[1].styled_text(Style::Cell).collect();
    assert_eq!(cells, ["x", "y"]);
}

#[test]
fn code_and_html_are_examples() {
    let markdown = parse("```\n# one\n\n- [x] two\n```\n\n<div id=\"task-1\">three</div>\n");
    assert_eq!(
        outline(&markdown),
        [
            (2, Block::Code, "# one"),
            (4, Block::Code, "- [x] two"),
            (7, Block::Quote, "three"),
        ]
    );
    assert_eq!(markdown.anchors, ["task-1"]);
}

#[test]
fn a_section_ends_at_a_heading_of_its_level() {
    let markdown = parse("## A\n### B\ntext\n## C\n");
    assert_eq!(markdown.section_end(0), 3);
    assert_eq!(markdown.section_end(3), 4);
}

#[test]
fn a_word_leads_back_to_the_saved_file() {
    for saved in [
        "Status: done",
        "# Plan\r\n\r\n**Status:** done\r\n",
        "\u{feff}Café 😀 **状态：**\u{a0}done, today",
        "- [x] Status: `done`",
        "1. One\n\t- Status: *done*",
        "First line\n    Status: done",
        "> Status: done",
        "## Status: done ##",
        "| A | B |\n|---|---|\n| Статус | done |",
        "| A | B |\n|---|---|\n| a \\| b | done |",
        "R&amp;D \\* &copy; Status: done",
        "Status: [done](log.md)",
    ] {
        assert_eq!(saved_form(saved, "done"), "done", "{saved}");
    }
}

#[test]
fn a_span_takes_in_the_markup_between_its_words() {
    assert_eq!(
        saved_form("Is: in\\_progress", "in_progress"),
        "in\\_progress"
    );
    assert_eq!(saved_form("Is: **2**/7 done", "2/7"), "2**/7");
}

#[test]
fn a_part_keeps_its_places() {
    let markdown = parse("**Goal:** ship `it` now");
    let part = markdown.lines[0].part(6..13);
    assert_eq!(part.text, "ship it");
    assert_eq!(markdown.span_of(&part, 5..7).text(), "it");
}

#[test]
fn the_line_stands_in_for_an_empty_range() {
    let markdown = parse("  Status:  ");
    assert_eq!(markdown.span_of(&markdown.lines[0], 7..7).text(), "Status:");
}

#[test]
fn finds_checkboxes_and_link_targets() {
    let markdown = parse("- [X] [a.md](a.md) é [b][b]\n\n[b]: b.md\n");
    let line = &markdown.lines[0];
    assert_eq!(markdown.checkbox_span(line).range(), 2..5);
    assert_eq!(markdown.link_span(line, &line.links[0]).range(), 13..17);
    assert_eq!(markdown.link_span(line, &line.links[1]).text(), "[b][b]");
}

#[test]
fn a_paragraph_has_the_same_statements_at_every_width() {
    let paragraphs: [&[&str]; 17] = [
        &["Date: 2026-09-13 10:00 UTC", "Status: pending"],
        &["Date: 2026-09-13 4:30 PM EST", "Status: pending"],
        &["Date: 13 September", "Status: pending"],
        &["Summary: went with plan A", "Status: blocked"],
        &["Summary: dry run", "Status: pending"],
        &["Branch: feat/sign-in", "Plan Status: 1/3 completed"],
        &["Reason: the suite cannot be run", "Authority: user"],
        &["Skills disposition: n/a", "Documentation decision: none"],
        &[
            "Plan Status: 1/3 completed",
            "Parent plan status: 4/9 completed",
        ],
        &["Notes: if status: pending, skip."],
        &["Date: 2026-09-13", "Agent: main", "Status: pending"],
        &[
            "Status: completed",
            "Skills disposition: none",
            "Documentation decision: not applicable, no change",
        ],
        &[
            "Status: completed",
            "Summary: a new order now shows Status: Pending on its page.",
        ],
        &["Status: completed", "Deploy status: pending"],
        &["status: completed", "validation: 5 passed"],
        &["High Findings: 2", "Critical Findings: 0"],
        &["Gate: make test, status: failed"],
    ];
    for statements in paragraphs {
        let paragraph = statements.join(" ");
        let one_break = paragraph
            .match_indices(' ')
            .map(|(at, _)| format!("{}\n{}", &paragraph[..at], &paragraph[at + 1..]));
        for text in one_break.chain([
            paragraph.clone(),
            statements.join("\n"),
            statements.join("<br>"),
        ]) {
            let markdown = parse(&text);
            let found: Vec<&str> = markdown
                .lines
                .iter()
                .map(|line| line.text.as_str())
                .collect();
            assert_eq!(found[0], statements[0], "{text:?}");
            assert_eq!(found.len(), statements.len(), "{text:?}");
        }
    }
}

#[test]
fn the_end_of_a_date_is_no_part_of_the_next_label() {
    for date in ["Date: 10:00 UTC", "Date: 13 September"] {
        for gap in [" ", "\n"] {
            let markdown = parse(&format!("{date}{gap}Build Status: pending"));
            let found: Vec<&str> = markdown.lines.iter().map(|line| &*line.text).collect();
            assert_eq!(found, [date, "Build Status: pending"]);
        }
    }
}

#[test]
fn struck_words_are_left_out_across_lines_and_blocks() {
    for text in [
        "Keep ~~this\nand that~~",
        "Keep <del>this\nand that</del>",
        "Keep\n\n<del>\n\nthis\n\n</del>",
        "Keep\n\n<del>\nthis\n</del>",
    ] {
        let markdown = parse(text);
        let words: String = markdown
            .lines
            .iter()
            .map(|line| line.words(0..line.text.len()))
            .collect();
        assert_eq!(words, "Keep", "{text:?}");
    }
}
