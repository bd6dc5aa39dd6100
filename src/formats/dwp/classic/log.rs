//! A task's Completion & Log.

use super::facts::{Log, LogStatus};
use crate::facts::Fact;
use crate::syntax::labels::{first_clause, key};
use crate::syntax::markdown::{Block, Line, Markdown};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Status,
    Skills,
    Documentation,
    /// Any other label that ends the value before it.
    Other,
}

fn label_of(key: &str) -> Option<Label> {
    Some(match key {
        "status" | "final status" | "task status" | "current status" | "new status" | "estado"
        | "statut" | "статус" | "状态" => Label::Status,
        "skills disposition" | "skill disposition" | "skills decision" | "skills" => Label::Skills,
        "documentation decision" | "docs decision" | "documentation disposition" => {
            Label::Documentation
        }
        "timestamp" | "summary" | "date" | "notes" | "commit" | "completed" => Label::Other,
        _ => return None,
    })
}

pub fn read(markdown: &Markdown, opener: &Line, lines: &[&Line]) -> Log {
    let text = lines
        .iter()
        .map(|line| line.text.trim())
        .collect::<Vec<_>>()
        .join("\n");
    let mut log = Log {
        span: Some(markdown.span(opener)),
        text,
        ..Log::default()
    };
    for (index, line) in lines.iter().enumerate() {
        let mut labelled: Vec<(Label, String)> = line
            .labels(label_of)
            .into_iter()
            .map(|it| (it.label, line.words(it.value)))
            .collect();
        if line.heading_level().is_some() && labelled.is_empty() {
            labelled.extend(label_of(&key(&line.text)).map(|label| (label, String::new())));
        }
        if labelled.len() > 1 {
            log.values
                .extend(labelled.iter().map(|(_, value)| value.clone()));
        } else if line.heading_level().is_none() && line.block != (Block::Row { header: true }) {
            log.values.push(
                line.leading_label()
                    .map_or(line.text.trim(), |(_, value)| value)
                    .to_owned(),
            );
        }
        for (label, value) in labelled {
            // A value can stand on the line under its label.
            let below = lines.get(index + 1).filter(|next| {
                next.heading_level().is_none() && (next.depth > line.depth || next.item.is_none())
            });
            let below =
                below.filter(|next| label != Label::Status || next.leading_label().is_none());
            let value = Some(value).filter(|value| !value.is_empty());
            let Some(value) = value.or_else(|| {
                Some(
                    below
                        .filter(|next| next.depth > line.depth || next.leading_label().is_none())?
                        .text
                        .trim()
                        .to_owned(),
                )
            }) else {
                continue;
            };
            let span = Some(markdown.span(line));
            match label {
                Label::Status => log.statuses.push(LogStatus {
                    span,
                    labelled: true,
                    opening: index == 0,
                    choices: offers_choices(&value),
                    text: value,
                }),
                Label::Skills => log.skills_disposition = Fact::known(value).at(span),
                Label::Documentation => log.documentation_decision = Fact::known(value).at(span),
                Label::Other => {}
            }
        }
    }
    log.values.retain(|value| !value.is_empty());
    if log.statuses.is_empty() {
        log.statuses = unlabelled_statuses(markdown, lines);
    }
    log
}

fn unlabelled_statuses(markdown: &Markdown, lines: &[&Line]) -> Vec<LogStatus> {
    let prose = lines
        .iter()
        .filter(|line| !line.text.trim().is_empty())
        .enumerate()
        .filter(|(_, line)| line.block == Block::Prose);
    let status = |(index, line): (usize, &&Line)| {
        let words = line.words(0..line.text.len());
        let undated =
            words.trim_start_matches(|it: char| it.is_ascii_digit() || " -:—–TZ".contains(it));
        let undated = if words.starts_with(|it: char| it.is_ascii_digit()) {
            undated
        } else {
            &words
        };
        let clause = first_clause(undated)
            .trim_end_matches(|it: char| it.is_ascii_digit() || " -:".contains(it))
            .trim_end_matches(" on");
        let choices = offers_choices(clause);
        LogStatus {
            span: Some(markdown.span(line)),
            text: clause.to_owned(),
            labelled: false,
            opening: index == 0,
            choices,
        }
    };
    prose.map(status).collect()
}

fn offers_choices(value: &str) -> bool {
    let inner = value
        .split_once('(')
        .filter(|(before, _)| !before.contains(char::is_alphanumeric))
        .map_or(value, |(_, inner)| inner);
    let options: Vec<&str> = inner
        .split(['/', '|'])
        .flat_map(|option| option.split(" or "))
        .collect();
    let is_short = |option: &&str| {
        (1..=3).contains(&option.split_whitespace().count())
            && !option.contains(|it: char| it.is_ascii_digit() || it == '(')
    };
    options.len() > 1 && options.iter().all(is_short)
}
