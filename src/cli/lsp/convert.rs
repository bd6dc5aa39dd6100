//! A finding as an editor shows it: a diagnostic, words for a hover, and a code action.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lsp_types::{
    CodeAction, CodeActionKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    Location, NumberOrString, Range, TextEdit, Url, WorkspaceEdit,
};

use super::positions::Positions;
use crate::finding::{Finding, Fix, Severity};
use crate::output::safe;
use crate::source::secrets::masked;

#[derive(PartialEq)]
pub struct Shown {
    pub path: PathBuf,
    pub diagnostic: Diagnostic,
    /// Markdown.
    pub explanation: String,
    pub action: Option<CodeAction>,
}

/// Gives a file's address, in the editor's own spelling if the file is open.
pub type Address<'a> = &'a dyn Fn(&Path) -> Option<Url>;

pub fn finding(finding: &Finding, positions: &Positions<'_>, address: Address<'_>) -> Shown {
    let (path, range) = match &finding.anchor {
        Some(file) => (file, Range::default()),
        None => (&finding.place.path, positions.of_place(&finding.place)),
    };
    let mut related = Vec::new();
    for other in finding.related.iter().filter(|other| !other.place.at_base) {
        if let Some(uri) = address(&other.place.path) {
            related.push(DiagnosticRelatedInformation {
                location: Location::new(uri, positions.of_place(&other.place)),
                message: text(if other.message.is_empty() {
                    "here too"
                } else {
                    &other.message
                }),
            });
        }
    }
    let diagnostic = Diagnostic {
        range,
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: Some(NumberOrString::String(finding.rule.id.clone())),
        related_information: Some(related),
        ..plain_error(&finding.full_text())
    };
    Shown {
        path: path.clone(),
        explanation: explanation(finding),
        action: finding
            .offered_fix()
            .and_then(|fix| action(fix, &diagnostic, positions, address)),
        diagnostic,
    }
}

/// For a file whose plan could not be checked at all, as with a broken configuration.
pub fn failure(path: &Path, error: &anyhow::Error) -> Shown {
    Shown {
        path: path.to_owned(),
        diagnostic: plain_error(&format!(
            "UNVERIFIED: this plan cannot be checked: {error:#}"
        )),
        explanation: String::new(),
        action: None,
    }
}

fn plain_error(message: &str) -> Diagnostic {
    Diagnostic {
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("plancheck".to_owned()),
        message: text(message),
        ..Diagnostic::default()
    }
}

/// The protocol's messages do not leave through `writing`, so they are masked here.
fn text(words: &str) -> String {
    safe::inert(&masked(words))
}

/// It holds the rule's own words and none of the plan's, so it can be Markdown.
fn explanation(finding: &Finding) -> String {
    let rule = &finding.rule;
    let mut words = format!(
        "**{}**: {}\n\n{}",
        rule.id,
        rule.summary,
        rule.explanation.trim()
    );
    if !rule.spec.is_empty() {
        words += &format!("\n\nSee {}.", safe::markdown(&rule.spec.join(", ")));
    }
    words
}

fn action(
    fix: &Fix,
    diagnostic: &Diagnostic,
    positions: &Positions<'_>,
    address: Address<'_>,
) -> Option<CodeAction> {
    let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
    for edit in &fix.edits {
        let edits = changes.entry(address(&edit.path)?).or_default();
        edits.push(TextEdit::new(positions.of_edit(edit), edit.text.clone()));
    }
    Some(CodeAction {
        title: text(&fix.title),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic.clone()]),
        edit: Some(WorkspaceEdit::new(changes)),
        is_preferred: Some(true),
        ..CodeAction::default()
    })
}
