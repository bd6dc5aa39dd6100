//! A log in Markdown: a task's Completion & Log, or a plan's progress notes.

pub mod claims;
mod doubts;
mod entries;
pub mod facts;
mod mends;

use crate::facts::Fact;
use crate::source::Span;
use crate::syntax::dates::find_date;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style};
use crate::syntax::scan::{first_clause, is_digit, is_unspaced};
use crate::syntax::vocabulary::Vocabulary;
pub use entries::Entries;
use facts::{Log, LogStatus};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Status,
    /// A status, unless a sentence follows, as in `State: pending orders are now exported`.
    State,
    Skills,
    Documentation,
    Validation,
    /// It stands over what is no account of this task's checks.
    Aside,
    /// Any other label that ends the value before it.
    Other,
}

const LABELS: [(&str, Label); 7] = [
    ("log-labels.state", Label::State),
    ("log-labels.status", Label::Status),
    ("log-labels.skills", Label::Skills),
    ("log-labels.documentation", Label::Documentation),
    ("log-labels.validation", Label::Validation),
    ("log-labels.aside", Label::Aside),
    ("log-labels.other", Label::Other),
];

/// A status among a template's choices is no longer than this.
const OPTION_WORDS: usize = 3;
const OPTION_UNSPACED_LETTERS: usize = 5;

struct Field {
    label: Label,
    /// Its label starts with a capital.
    is_capitalised: bool,
    value: String,
    span: Span,
}

pub fn read(vocabulary: &Vocabulary, markdown: &Markdown, opener: &Line, lines: &[&Line]) -> Log {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.trim()).collect();
    let entries = Entries::read(vocabulary, markdown, lines);
    let mut log = Log {
        entries: entries.all,
        span: Some(markdown.span(opener)),
        text: texts.join("\n"),
        ..Log::default()
    };
    let mut paragraph_has_status = false;
    for (position, line) in lines.iter().enumerate() {
        paragraph_has_status &= line.continues;
        let fields = fields(vocabulary, markdown, line);
        add_values(line, &fields, &mut log.values);

        for mut field in fields {
            // It is the status of a gate or of a follow-up.
            if field.label == Label::Status && entries.nested.contains(&position) {
                continue;
            }
            if field.label == Label::Status {
                // After `Status: completed`, a `status: failed` in the same paragraph is of something else.
                if paragraph_has_status && !field.is_capitalised {
                    continue;
                }
                paragraph_has_status = field.is_capitalised;
            }
            if field.value.is_empty() {
                match lines.get(position + 1) {
                    Some(next) if holds_value(next, line, field.label) => {
                        field.value = next.text.trim().to_owned();
                    }
                    _ => continue,
                }
            }
            add_field(vocabulary, field, position == 0, &mut log);
        }
    }
    log.values.retain(|value| !value.is_empty());
    if log.statuses.is_empty() {
        log.statuses = unlabelled_statuses(vocabulary, markdown, lines);
    }
    log
}

/// The labelled values of a line. A heading can be a label with no value.
fn fields(vocabulary: &Vocabulary, markdown: &Markdown, line: &Line) -> Vec<Field> {
    let mut fields = Vec::new();
    let opens_with_code = line.styled(Style::Code).any(|code| code.start == 0);
    let mut follows_validation = false;
    for mut labelled in line.labels(|key| vocabulary.lookup(&LABELS, key)) {
        if labelled.label == Label::State {
            let words = first_clause(&line.text[labelled.value.clone()])
                .split_whitespace()
                .count();
            labelled.label = if words <= OPTION_WORDS {
                Label::Status
            } else {
                Label::Other
            };
        }
        // In `Gate: make test, status: failed` the status is a part of the gate's record.
        let before = line.text[..labelled.start].trim_end();
        let is_set_apart = labelled.bold || before.ends_with(['·', '•', '|', '.']);
        let is_of_a_gate = follows_validation || opens_with_code;
        if labelled.label == Label::Status && is_of_a_gate && !is_set_apart {
            if let Some(Field { value, .. }) = fields.last_mut() {
                *value += &format!(" {}", line.words(labelled.value));
            }
            continue;
        }
        follows_validation = labelled.label == Label::Validation;
        fields.push(Field {
            label: labelled.label,
            is_capitalised: line.text[labelled.start..].starts_with(char::is_uppercase),
            value: line.words(labelled.value.clone()),
            span: markdown.span_of(line, labelled.value),
        });
    }
    if fields.is_empty()
        && line.is_heading()
        && let Some(label) = vocabulary.lookup(&LABELS, &key(&line.text))
    {
        fields.push(Field {
            label,
            is_capitalised: true,
            value: String::new(),
            span: markdown.span(line),
        });
    }
    fields
}

/// Adds what a line says once its labels are set aside.
fn add_values(line: &Line, fields: &[Field], values: &mut Vec<String>) {
    if fields.len() > 1 {
        for field in fields {
            values.push(field.value.clone());
        }
        return;
    }
    if line.is_heading() || line.block == (Block::Row { header: true }) {
        return;
    }
    let value = match line.leading_label() {
        Some((_, value)) => value,
        None => line.text.trim(),
    };
    values.push(value.to_owned());
}

/// The next line holds the value of a label that has none on its own line.
fn holds_value(next: &Line, line: &Line, label: Label) -> bool {
    if next.is_heading() {
        return false;
    }
    let has_own_label = next.leading_label().is_some();
    if next.depth > line.depth {
        return label != Label::Status || !has_own_label;
    }
    next.item.is_none() && !has_own_label
}

fn add_field(vocabulary: &Vocabulary, field: Field, opening: bool, log: &mut Log) {
    let Field {
        label, value, span, ..
    } = field;
    match label {
        Label::Status => log.statuses.push(LogStatus {
            span: Some(span),
            labelled: true,
            opening,
            choices: offers_choices(vocabulary, &value),
            text: value,
        }),
        Label::Skills => log.skills_disposition = Fact::known(value).at(span),
        Label::Documentation => log.documentation_decision = Fact::known(value).at(span),
        Label::State | Label::Validation | Label::Aside | Label::Other => {}
    }
}

fn unlabelled_statuses(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    lines: &[&Line],
) -> Vec<LogStatus> {
    let mut statuses = Vec::new();
    let filled = lines.iter().filter(|line| !line.text.trim().is_empty());
    for (position, line) in filled.enumerate() {
        if line.block != Block::Prose {
            continue;
        }
        let whole = 0..line.text.len();
        let words = line.words(whole.clone());
        let clause = undated_clause(vocabulary, &words);
        statuses.push(LogStatus {
            span: Some(markdown.span_of(line, line.narrow(whole, clause))),
            text: clause.to_owned(),
            labelled: false,
            opening: position == 0,
            choices: offers_choices(vocabulary, clause),
        });
    }
    statuses
}

/// The first clause, without a time before it or a date after it.
fn undated_clause<'t>(vocabulary: &Vocabulary, mut words: &'t str) -> &'t str {
    match find_date(vocabulary, words) {
        Some(date) if date.range.start == 0 => words = &words[date.range.end..],
        Some(date) => words = &words[..date.range.start],
        None => {}
    }
    if !words.starts_with(char::is_alphabetic) {
        let is_in_time = |character| is_digit(character) || " -:—–TZ".contains(character);
        words = words.trim_start_matches(is_in_time);
    }
    let is_in_date = |character| is_digit(character) || " -:".contains(character);
    let clause = first_clause(words).trim_end_matches(is_in_date);
    match vocabulary.strip_last_words("words.on", clause) {
        Some(before) if !before.is_empty() && !before.ends_with('-') => before,
        _ => clause,
    }
}

/// The value is a template's list of statuses, such as `(completed / blocked)`.
fn offers_choices(vocabulary: &Vocabulary, value: &str) -> bool {
    let list = match value.split_once('(') {
        Some((before, inner)) if !before.contains(char::is_alphanumeric) => inner,
        _ => value,
    };
    let mut options = Vec::new();
    for part in list.split(['/', '|']) {
        options.extend(vocabulary.split("words.or", part));
    }
    options.len() > 1 && options.into_iter().all(is_short_option)
}

fn is_short_option(option: &str) -> bool {
    let words = option.split_whitespace().count();
    let is_short = (1..=OPTION_WORDS).contains(&words)
        && option.matches(is_unspaced).count() <= OPTION_UNSPACED_LETTERS;
    is_short && !option.contains(is_digit) && !option.contains(['(', '（', '，', '、', '。'])
}
