//! Keeps the open files, checks the plans that they belong to, and answers from the findings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Notification, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Notification as Method,
    PublishDiagnostics,
};
use lsp_types::request::{CodeActionRequest, HoverRequest, Request as _};
use lsp_types::{
    CodeAction, CodeActionParams, Diagnostic, Hover, HoverContents, HoverParams, MarkupContent,
    MarkupKind, PublishDiagnosticsParams, Url,
};
use serde_json::{from_value, json};

use super::convert::{self, Shown};
use super::positions::Positions;
use crate::formats::{Location, holding};
use crate::limits;
use crate::session::{Request, Scope, Session};
use crate::source::{Disk, Tree, decode, paths};

struct Document {
    uri: Url,
    text: String,
}

pub struct Server {
    session: Session,
    request: Request,
    open: BTreeMap<PathBuf, Document>,
    shown: Vec<Shown>,
    published: BTreeMap<Url, Vec<Diagnostic>>,
}

impl Server {
    pub fn new(request: Request) -> Self {
        Self {
            session: Session::default(),
            request,
            open: BTreeMap::new(),
            shown: Vec::new(),
            published: BTreeMap::new(),
        }
    }

    /// Any other notification, such as of a file that was saved, only leads to a new check.
    pub fn follow(&mut self, notification: Notification) {
        if let Some(opened) = parameters::<DidOpenTextDocument>(&notification) {
            self.set_text(opened.text_document.uri, Some(opened.text_document.text));
        } else if let Some(mut changed) = parameters::<DidChangeTextDocument>(&notification)
            && let Some(change) = changed.content_changes.pop()
        {
            self.set_text(changed.text_document.uri, Some(change.text));
        } else if let Some(closed) = parameters::<DidCloseTextDocument>(&notification) {
            self.set_text(closed.text_document.uri, None);
        }
    }

    fn set_text(&mut self, uri: Url, text: Option<String>) {
        let Some(path) = path_of(&uri) else {
            return;
        };
        match text {
            Some(text) => self.open.insert(path, Document { uri, text }),
            None => {
                self.session.set_unsaved(path.clone(), None);
                self.open.remove(&path)
            }
        };
    }

    /// Checks each plan that has an open file. Gives the diagnostics that have changed.
    pub fn check(&mut self) -> Vec<Notification> {
        self.hand_over_unsaved_text();
        let plans: BTreeSet<Location> = self
            .open
            .keys()
            .filter_map(|path| holding(self.session.tree(), path))
            .collect();
        self.shown = plans
            .iter()
            .flat_map(|plan| self.check_plan(plan))
            .collect();
        self.publish(&plans)
    }

    fn hand_over_unsaved_text(&mut self) {
        for (path, document) in &self.open {
            let is_unsaved = !is_saved(path, &document.text);
            let text = is_unsaved.then(|| document.text.clone().into_bytes());
            self.session.set_unsaved(path.clone(), text);
        }
    }

    fn publish(&mut self, plans: &BTreeSet<Location>) -> Vec<Notification> {
        let mut now: BTreeMap<Url, Vec<Diagnostic>> = BTreeMap::new();
        // An open file of a plan is told that it is clean, and so is one that had findings.
        for (path, document) in &self.open {
            if plans.iter().any(|plan| plan.owns(path)) {
                now.insert(document.uri.clone(), Vec::new());
            }
        }
        for uri in self.published.keys() {
            now.insert(uri.clone(), Vec::new());
        }
        for shown in &self.shown {
            if let Some(uri) = self.address(&shown.path) {
                now.entry(uri).or_default().push(shown.diagnostic.clone());
            }
        }
        let mut notifications = Vec::new();
        // Empty lists go first, since on Windows two addresses can name one file.
        let mut in_order: Vec<_> = now.iter().collect();
        in_order.sort_by_key(|(_, diagnostics)| !diagnostics.is_empty());
        for (uri, diagnostics) in in_order {
            if self.published.get(uri) != Some(diagnostics) {
                let parameters =
                    PublishDiagnosticsParams::new(uri.clone(), diagnostics.clone(), None);
                notifications.push(Notification::new(
                    PublishDiagnostics::METHOD.to_owned(),
                    parameters,
                ));
            }
        }
        self.published = now;
        notifications
    }

    fn check_plan(&self, plan: &Location) -> Vec<Shown> {
        let mut request = Request {
            plans: vec![plan.clone()],
            scope: Scope::NoPlans,
            ..self.request.clone()
        };
        request.options.force_exclude = true;
        match self.session.check(&request) {
            Ok(report) => {
                let positions = Positions::new(self.session.tree());
                let address = |path: &Path| self.address(path);
                report
                    .findings()
                    .map(|finding| convert::finding(finding, &positions, &address))
                    .collect()
            }
            Err(error) => {
                let files = self.open.keys().filter(|path| plan.owns(path));
                files.map(|path| convert::failure(path, &error)).collect()
            }
        }
    }

    fn address(&self, path: &Path) -> Option<Url> {
        match self.open.get(path) {
            Some(document) => Some(document.uri.clone()),
            None => Url::from_file_path(path).ok(),
        }
    }

    pub fn answer(&self, request: lsp_server::Request) -> Response {
        let lsp_server::Request { id, method, params } = request;
        let result = match method.as_str() {
            HoverRequest::METHOD => from_value(params).map(|asked| json!(self.hover(asked))),
            CodeActionRequest::METHOD => from_value(params).map(|asked| json!(self.actions(asked))),
            other => {
                let message = format!("plancheck does not answer {other}");
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
            }
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    fn hover(&self, asked: HoverParams) -> Option<Hover> {
        let asked = asked.text_document_position_params;
        let mut explanations = Vec::new();
        for shown in self.shown_in(&asked.text_document.uri) {
            let range = shown.diagnostic.range;
            if (range.start..=range.end).contains(&asked.position) && !shown.explanation.is_empty()
            {
                explanations.push(shown.explanation.as_str());
            }
        }
        explanations.dedup();
        (!explanations.is_empty()).then(|| Hover {
            contents: HoverContents::Markup(MarkupContent {
                kind: MarkupKind::Markdown,
                value: explanations.join("\n\n---\n\n"),
            }),
            range: None,
        })
    }

    /// A fix is offered on the lines of its finding, and on each line that it would change.
    fn actions(&self, asked: CodeActionParams) -> Vec<&CodeAction> {
        let uri = &asked.text_document.uri;
        let is_asked = |range: lsp_types::Range| {
            range.start.line <= asked.range.end.line && asked.range.start.line <= range.end.line
        };
        let mut actions = Vec::new();
        for shown in self.shown_in(uri) {
            let Some(action) = &shown.action else {
                continue;
            };
            let edits = action
                .edit
                .iter()
                .filter_map(|edit| edit.changes.as_ref()?.get(uri));
            if is_asked(shown.diagnostic.range) || edits.flatten().any(|edit| is_asked(edit.range))
            {
                actions.push(action);
            }
        }
        actions
    }

    fn shown_in(&self, uri: &Url) -> impl Iterator<Item = &Shown> {
        let path = path_of(uri);
        self.shown
            .iter()
            .filter(move |shown| Some(&shown.path) == path.as_ref())
    }
}

fn parameters<M: Method>(notification: &Notification) -> Option<M::Params> {
    if notification.method != M::METHOD {
        return None;
    }
    from_value(notification.params.clone()).ok()
}

/// An address of another scheme, such as `git:`, has some other version of the file.
fn path_of(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" {
        return None;
    }
    Some(paths::tidy(&uri.to_file_path().ok()?))
}

/// An editor drops a byte-order mark, and may change or add line ends. A digest needs the bytes as they are saved.
fn is_saved(path: &Path, text: &str) -> bool {
    let saved = Disk.read(path, limits::JOURNAL_BYTES);
    saved.is_ok_and(|saved| decode(&saved.bytes).text.lines().eq(text.lines()))
}
