//! Draws one finding with miette.

use std::fmt::{self, Display};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::safe::{inert, plain, without_commands};
use crate::finding::{Finding, Place, Report, Verdict};

const RELATED_SHOWN: usize = 2;

pub fn draw(report: &Report, finding: &Finding, colour: bool) -> Result<String, fmt::Error> {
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
    let mut drawing = String::new();
    handler.render_report(&mut drawing, &Drawn::new(report, finding))?;
    Ok(without_commands(&drawing))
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

impl Snippet {
    fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    fn holds(&self, span: &SourceSpan) -> bool {
        self.offset <= span.offset() && span.offset() + span.len() <= self.end()
    }
}

impl Drawn {
    fn new(report: &Report, finding: &Finding) -> Self {
        let mut drawn = Self {
            code: plain(&format!("{}[{}]", finding.level(), finding.rule.id)),
            verdict: finding.verdict(),
            message: plain(&finding.headline()),
            help: plain(&finding.help),
            snippets: Vec::new(),
        };
        drawn.add_snippet(report, &finding.place, finding.label.as_deref());
        // With no line to show, the message says where.
        if drawn.snippets.is_empty() && finding.place.path != report.directory {
            let place = plain(&finding.place.under(&report.directory));
            drawn.message = format!("{} [{place}]", drawn.message);
        }
        for related in finding.related_worth_showing().take(RELATED_SHOWN) {
            drawn.add_snippet(report, &related.place, Some(&related.message));
        }
        drawn
    }

    fn add_snippet(&mut self, report: &Report, place: &Place, label: Option<&str>) {
        let Some(position) = &place.position else {
            return;
        };
        if position.excerpt.trim().is_empty() {
            return;
        }
        let offset = self.snippets.last().map_or(0, |last| last.end() + 1);
        let start = inert(&position.excerpt[..position.marked.start]).len();
        let end = inert(&position.excerpt[..position.marked.end]).len();
        let label = label.filter(|label| !label.is_empty()).map(plain);
        let at_base = if place.at_base { "as it was: " } else { "" };
        self.snippets.push(Snippet {
            name: plain(&format!("{at_base}{}", report.shown(&place.path))),
            text: inert(&position.excerpt) + "\n",
            offset,
            line: position.line - 1,
            column: position.column - 1,
            label: LabeledSpan::new(label, offset + start, end - start),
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
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let Some(snippet) = self.snippets.iter().find(|snippet| snippet.holds(span)) else {
            return Err(MietteError::OutOfBounds);
        };
        Ok(Box::new(MietteSpanContents::new_named(
            snippet.name.clone(),
            snippet.text.as_bytes(),
            (snippet.offset..snippet.end()).into(),
            snippet.line,
            snippet.column,
            1,
        )))
    }
}
