//! The named sections of a task or a plan, whether a heading or a label opens them.

use std::borrow::Cow;

use super::facts::Section;
use crate::facts::Fact;
use crate::syntax::labels::{key, opens_with};
use crate::syntax::markdown::{Block, Line, Markdown, Style, plain_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Context,
    Reading,
    Goal,
    Surface,
    Instructions,
    Criteria,
    Outputs,
    Validation,
    Checklist,
    Log,
}

/// For each section: the words that its heading may start with, and those that it may consist of.
const SPELLINGS: [(Name, &[&str], &[&str]); 10] = [
    (
        Name::Context,
        &["context", "background", "contexto", "contexte", "kontext"],
        &["背景", "上下文"],
    ),
    (
        Name::Reading,
        &[
            "read before starting",
            "read before",
            "read first",
            "required reading",
        ],
        &[],
    ),
    (
        Name::Goal,
        &[
            "goal",
            "goals",
            "objective",
            "objectives",
            "objetivo",
            "objectif",
            "ziel",
        ],
        &["purpose", "目标"],
    ),
    (
        Name::Surface,
        &["touched surface", "touched surfaces"],
        &["surface", "surface touched"],
    ),
    (
        Name::Instructions,
        &["instructions", "instrucciones", "instruções"],
        &["steps", "implementation steps"],
    ),
    (
        Name::Criteria,
        &[
            "acceptance criteria",
            "criterios de aceptación",
            "critérios de aceitação",
        ],
        &["acceptance", "definition of done", "验收标准"],
    ),
    (Name::Outputs, &["outputs"], &["output", "deliverables"]),
    (
        Name::Validation,
        &["validation", "validations", "validación", "validação"],
        &["verification", "gate", "gates", "验证"],
    ),
    (Name::Checklist, &["execution checklist"], &["checklist"]),
    (
        Name::Log,
        &[
            "completion log",
            "completion notes",
            "execution log",
            "log completion",
        ],
        &["log", "completion", "work log"],
    ),
];

fn name_of(key: &str, longer_allowed: bool) -> Option<Name> {
    let key = ["task ", "plan ", "the ", "project ", "overall "]
        .iter()
        .find_map(|word| key.strip_prefix(word))
        .unwrap_or(key);
    let starts = |words: &&str| {
        if longer_allowed {
            opens_with(key, words)
        } else {
            key == *words
        }
    };
    SPELLINGS
        .iter()
        .find(|(_, starts_with, is)| starts_with.iter().any(starts) || is.contains(&key))
        .map(|(name, ..)| *name)
}

/// `Goal & Context` opens two sections.
fn names_of_heading(text: &str) -> Vec<Name> {
    let first = name_of(&key(text), true)
        .or_else(|| name_of(&key(text.split([':', '—', '–']).next()?), false));
    let joined = text
        .split(['&', '/', '+'])
        .flat_map(|part| part.split(" and "))
        .skip(1);
    let mut names: Vec<Name> = first
        .into_iter()
        .chain(joined.filter_map(|part| name_of(&key(part), false)))
        .collect();
    names.dedup();
    names
}

fn name_of_label(key: &str) -> Option<Name> {
    name_of(key, false).or_else(|| {
        name_of(
            key.strip_suffix(" commands")
                .or(key.strip_suffix(" gate"))
                .or(key.strip_suffix(" command"))?,
            false,
        )
    })
}

struct Part<'m> {
    names: Vec<Name>,
    opener: &'m Line,
    /// The heading's level; `None` after a label.
    level: Option<u8>,
    lines: Vec<Cow<'m, Line>>,
}

pub struct Sections<'m>(Vec<Part<'m>>);

impl<'m> Sections<'m> {
    pub fn of_task(lines: &'m [Line]) -> Self {
        Self::read(&lines.iter().collect::<Vec<_>>(), |_| true)
    }

    pub fn of_plan(lines: &[&'m Line]) -> Self {
        let untitled: Vec<&Line> = lines
            .iter()
            .copied()
            .filter(|line| {
                line.heading_level() != Some(1) || key(&line.text).split(' ').count() == 1
            })
            .collect();
        Self::read(&untitled, |name| matches!(name, Name::Goal | Name::Context))
    }

    fn read(lines: &[&'m Line], wanted: fn(Name) -> bool) -> Self {
        let named = |line: &Line| {
            names_of_heading(&line.text)
                .into_iter()
                .filter(|name| wanted(*name))
                .collect::<Vec<_>>()
        };
        let headings: Vec<Vec<Name>> = lines
            .iter()
            .map(|line| {
                line.heading_level()
                    .map(|_| named(line))
                    .unwrap_or_default()
            })
            .collect();
        let has_heading =
            SPELLINGS.map(|(name, ..)| headings.iter().any(|names| names.contains(&name)));
        let (mut sections, mut is_open, mut seen) =
            (Self(Vec::new()), false, [false; SPELLINGS.len()]);
        for (line, names) in lines.iter().copied().zip(headings) {
            let open = sections.0.last().filter(|_| is_open);
            let in_log = open.is_some_and(|open| open.names.contains(&Name::Log));
            if let Some(level) = line.heading_level() {
                let is_under = open.is_some_and(|open| {
                    open.level
                        .map_or(names.is_empty() && level > 2, |open| level > open)
                });
                let adds_to_log = in_log && opens_with(&key(&line.text), "amendment");
                let is_new = !in_log && names.iter().any(|name| !seen[*name as usize]);
                if (is_under && !is_new) || adds_to_log {
                    sections.add(Cow::Borrowed(line));
                    continue;
                }
                is_open = !names.is_empty();
                names.iter().for_each(|name| seen[*name as usize] = true);
                // In `Goal: ship it`, the heading holds its own content.
                let rest = line
                    .text
                    .split_once(": ")
                    .map(|(name, _)| Cow::Owned(line.part(name.len() + 2..line.text.len())));
                sections.0.extend(is_open.then(|| Part {
                    names,
                    opener: line,
                    level: Some(level),
                    lines: rest.into_iter().collect(),
                }));
                continue;
            }
            // Once the log has begun, `Validation: passed` is a line of it.
            let may_open = |name: &Name| {
                wanted(*name) && !has_heading[*name as usize] && !seen[*name as usize]
            };
            let under_heading = line.depth > 0 && open.is_some_and(|open| open.level.is_some());
            let possible = !in_log
                && line.ticked().is_none()
                && SPELLINGS.iter().any(|(name, ..)| may_open(name));
            let mut labels = if possible {
                line.labels(|key| name_of_label(key).filter(may_open))
            } else {
                Vec::new()
            };
            labels.retain(|it| {
                (it.bold || (it.start == 0 && !under_heading))
                    && !std::mem::replace(&mut seen[it.label as usize], true)
            });
            match labels.first() {
                None if is_open => sections.add(Cow::Borrowed(line)),
                Some(first) if is_open && first.start > 0 => {
                    sections.add(Cow::Owned(line.part(0..first.start)))
                }
                _ => {}
            }
            for (index, label) in labels.iter().enumerate() {
                let end = labels
                    .get(index + 1)
                    .map_or(line.text.len(), |next| next.start);
                let lines = vec![Cow::Owned(
                    line.part(label.value.start..end.max(label.value.start)),
                )];
                sections.0.push(Part {
                    names: vec![label.label],
                    opener: line,
                    level: None,
                    lines,
                });
                is_open = true;
            }
        }
        sections
    }

    fn add(&mut self, line: Cow<'m, Line>) {
        self.0
            .last_mut()
            .into_iter()
            .for_each(|open| open.lines.push(line.clone()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The line that opens a section, and its content.
    pub fn lines(&self, name: Name) -> Option<(&Line, Vec<&Line>)> {
        let parts = self.0.iter().filter(|part| part.names.contains(&name));
        let opener = if name == Name::Log {
            parts.clone().next_back()
        } else {
            parts.clone().next()
        }?
        .opener;
        Some((
            opener,
            parts
                .flat_map(|part| &part.lines)
                .map(AsRef::as_ref)
                .collect(),
        ))
    }

    pub fn section(&self, markdown: &Markdown, name: Name) -> Option<Section> {
        let (opener, lines) = self.lines(name)?;
        let mut code = Vec::new();
        for line in &lines {
            let whole = Some(line.text.trim())
                .filter(|text| line.block == Block::Code && !text.starts_with('#'));
            code.extend(
                whole
                    .into_iter()
                    .chain(line.styled_text(Style::Code))
                    .map(str::to_owned),
            );
        }
        let text = plain_text(lines.iter().copied());
        let has_content = lines.iter().any(|line| {
            line.heading_level().is_none()
                && line
                    .text
                    .contains(|it: char| !it.is_whitespace() && it != '·')
        });
        let unticked = lines.iter().filter(|line| line.ticked() == Some(false));
        Some(Section {
            span: Some(markdown.span(opener)),
            text: if has_content {
                text.trim_end_matches([' ', '·']).to_owned()
            } else {
                String::new()
            },
            code,
            ticked: lines
                .iter()
                .filter(|line| line.ticked() == Some(true))
                .count(),
            unticked: unticked
                .map(|line| Fact::known(line.text.clone()).at(markdown.span(line)))
                .collect(),
        })
    }
}
