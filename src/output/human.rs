//! Diagnostics for a person, drawn by miette.

use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::safe::{inert, plain, without_commands};
use super::{paint, tally};
use crate::finding::{Finding, Place, PlanReport, Report, Subject, Verdict};

const REPEATS_SHOWN: usize = 20;
const RELATED_SHOWN: usize = 2;

pub fn write(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let theme = if colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    // A wrapped line could start with any of a plan's words.
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .with_links(false)
        .with_context_lines(0);
    for subject in report.subjects() {
        let title = match subject {
            Subject::Repository(_) => Some("Repository".to_owned()),
            Subject::Plan(plan) => Some(title(plan)),
            Subject::Run(_) => None,
        };
        if let Some(title) = title {
            writeln!(
                out,
                "{}: {}",
                plain(&title),
                paint(subject.verdict(), colour)
            )?;
        }
        let groups = groups(&subject.results().findings);
        for group in &groups {
            write_group(report, group, &handler, out)?;
        }
        if !groups.is_empty() {
            writeln!(out)?;
        }
    }
    for note in &report.notes {
        writeln!(out, "Note: {}", plain(note))?;
    }
    if let Some((_, first)) = report.gravest_first().first() {
        writeln!(
            out,
            "Run `plancheck explain {}` for the reason behind a rule.",
            plain(&first.rule.id)
        )?;
    }
    writeln!(
        out,
        "{} ({})",
        paint(report.verdict(), colour),
        tally(report)
    )
}

fn title(plan: &PlanReport) -> String {
    match plan.progress {
        _ if plan.removed => format!("{} (deleted)", plan.name),
        Some(_) => format!(
            "{} ({}, {} done)",
            plan.name,
            plan.generation,
            plan.progress_text()
        ),
        None => format!("{} ({})", plan.name, plan.generation),
    }
}

/// Findings of one rule with one remedy are shown together.
fn groups(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let (mut groups, mut by_key) = (
        Vec::<Vec<&Finding>>::new(),
        std::collections::HashMap::new(),
    );
    for finding in findings {
        let index = *by_key
            .entry((&finding.rule.id, finding.verdict(), &finding.help))
            .or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(finding);
    }
    groups
}

fn write_group(
    report: &Report,
    group: &[&Finding],
    handler: &GraphicalReportHandler,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [first, repeats @ ..] = group else {
        return Ok(());
    };
    let mut drawn = String::from("\n");
    handler
        .render_report(&mut drawn, &Drawn::new(report, first))
        .map_err(io::Error::other)?;
    for line in without_commands(&drawn)
        .lines()
        .enumerate()
        .filter(|(index, line)| *index == 0 || !line.trim().is_empty())
    {
        writeln!(out, "{}", line.1.trim_end())?;
    }
    for repeat in repeats.iter().take(REPEATS_SHOWN) {
        writeln!(
            out,
            "  also: {}",
            plain(&format!(
                "{}: {}",
                repeat.place.under(&report.directory),
                repeat.headline()
            ))
        )?;
    }
    match repeats.len().saturating_sub(REPEATS_SHOWN) {
        0 => Ok(()),
        more => writeln!(
            out,
            "  and {more} more; `--format checklist` lists them all"
        ),
    }
}

/// One finding, with a snippet for each of its places.
#[derive(Debug)]
struct Drawn {
    code: String,
    verdict: Verdict,
    message: String,
    help: String,
    snippets: Vec<Snippet>,
}

/// One line of one file. The snippets lie end to end in a made-up range of offsets.
#[derive(Debug)]
struct Snippet {
    name: String,
    offset: usize,
    text: String,
    line: usize,
    column: usize,
    label: LabeledSpan,
}

impl Drawn {
    fn new(report: &Report, finding: &Finding) -> Self {
        let mut message = finding.headline();
        if finding.place.position.is_none() && finding.place.path != report.directory {
            message = format!("{message} [{}]", finding.place.under(&report.directory));
        }
        let code = plain(&format!("{}[{}]", finding.level(), finding.rule.id));
        let mut drawn = Self {
            code,
            verdict: finding.verdict(),
            message: plain(&message),
            help: plain(&finding.help),
            snippets: Vec::new(),
        };
        drawn.add(report, &finding.place, finding.label.as_deref());
        // A place with nothing to say is a repeat, which the message counts.
        for related in finding
            .related
            .iter()
            .filter(|it| !it.message.is_empty() || it.place.at_base)
            .take(RELATED_SHOWN)
        {
            drawn.add(report, &related.place, Some(&related.message));
        }
        drawn
    }

    fn add(&mut self, report: &Report, place: &Place, label: Option<&str>) {
        let Some(position) = place
            .position
            .as_ref()
            .filter(|position| !position.excerpt.trim().is_empty())
        else {
            return;
        };
        let offset = self
            .snippets
            .last()
            .map_or(0, |last| last.offset + last.text.len() + 1);
        let [start, end] = [position.marked.start, position.marked.end]
            .map(|at| inert(&position.excerpt[..at]).len());
        let at_base = if place.at_base { "at the base: " } else { "" };
        self.snippets.push(Snippet {
            name: plain(&format!("{at_base}{}", report.shown(&place.path))),
            text: inert(&crate::source::secrets::masked(&position.excerpt)) + "\n",
            offset,
            line: position.line - 1,
            column: position.column - 1,
            label: LabeledSpan::new(
                label.filter(|label| !label.is_empty()).map(plain),
                offset + start,
                end - start,
            ),
        });
    }
}

impl Display for Drawn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Drawn {}

impl Diagnostic for Drawn {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.code))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.verdict {
            Verdict::NotConformant => miette::Severity::Error,
            Verdict::Unverified => miette::Severity::Advice,
            Verdict::Conformant => miette::Severity::Warning,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(
            self.snippets.iter().map(|snippet| snippet.label.clone()),
        ))
    }
}

impl SourceCode for Drawn {
    /// A span over two snippets is refused, which keeps miette from drawing them as one file.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |it: &&Snippet| {
            it.offset <= span.offset() && span.offset() + span.len() <= it.offset + it.text.len()
        };
        let it = self
            .snippets
            .iter()
            .find(holds)
            .ok_or(MietteError::OutOfBounds)?;
        let span = (it.offset, it.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            it.name.clone(),
            it.text.as_bytes(),
            span,
            it.line,
            it.column,
            1,
        )))
    }
}
