//! Notes the credentials in a plan's files, those that are no text and those that are not listed included.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::{Folder, role};
use crate::facts::Secret;
use crate::limits;
use crate::source::{Kind, Source, Span, secrets};

impl Folder<'_> {
    pub(super) fn note_credentials(&mut self, source: &Rc<Source>, name: &str) {
        for credential in source.credentials.iter().take(limits::PROBLEMS_PER_FILE) {
            self.secrets.push(Secret {
                span: Some(source.span(credential.range.clone())),
                kind: credential.kind,
                path: name.to_owned(),
            });
        }
    }

    pub(super) fn is_searchable(&self, path: &Path) -> bool {
        self.tree
            .size(path)
            .is_some_and(|size| size <= limits::SEARCHED_BYTES)
    }

    /// For a file that is not decoded, and so has no lines to point to.
    pub(super) fn search_bytes(&mut self, path: &Path, name: &str, is_text: bool) {
        if !self.is_searchable(path) {
            return;
        }
        match self
            .tree
            .open(path)
            .and_then(|file| secrets::first_in(file, is_text))
        {
            Ok(Some(kind)) => self.secrets.push(Secret {
                span: Some(Span::of_path(path.to_owned())),
                kind,
                path: name.to_owned(),
            }),
            Ok(None) => {}
            // A build may be at work in its folder.
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => {
                self.report_io(name, role::ATTACHMENT, &error);
            }
        }
    }

    /// Nothing in a folder such as `target` is a record or is at fault, unless it holds a credential.
    pub(super) fn search_skipped_folders(&mut self) {
        let mut pending = std::mem::take(&mut self.listing.skipped);
        while let Some(folder) = pending.pop() {
            for (name, kind) in self.tree.list(&self.path.join(&folder)).unwrap_or_default() {
                let name = format!("{folder}/{}", name.to_string_lossy());
                match kind {
                    Kind::Folder => pending.push(name),
                    Kind::File => self.search_bytes(&self.path.join(&name), &name, true),
                    Kind::Link | Kind::Special => {}
                }
            }
        }
    }
}
