//! The facts that every plan has of its files: their names, their Markdown and their credentials.

use std::rc::Rc;

use super::listing::Entry;
use super::{Folder, role};
use crate::facts::{Fact, File, Plan};
use crate::source::{Source, paths};

impl Folder<'_> {
    /// Keeps the inventory from reading the files of a subfolder that comes and goes, such as a writer's lock.
    pub fn mark_transient(&mut self, subfolder: &'static str) {
        self.transient.push(subfolder);
    }

    /// Scans the files that no reader asked for, and fills in what every plan has.
    pub fn inventory(&mut self, plan: &mut Plan) {
        for name in self.names_where(|_| true) {
            let mut text = self.scan(&name);
            if !name.ends_with(".md") {
                text = Fact::absent();
            }
            let span = text.span.clone().unwrap_or_else(|| self.place(&name));
            plan.files.push(File {
                span: Some(span),
                name: paths::last_part(&name).to_owned(),
                path: name,
                text,
            });
        }
        self.search_skipped_folders();
        plan.folders = self.listing.folders.iter().cloned().collect();
        plan.secrets = std::mem::take(&mut self.secrets);
    }

    /// Unlike `load`, this keeps only Markdown, so that large attachments are not all held at once.
    fn scan(&mut self, name: &str) -> Fact<Rc<Source>> {
        if let Some(loaded) = self.loaded.get(name) {
            return loaded.clone();
        }
        if self.is_transient(name) {
            return Fact::absent();
        }
        match self.listing.entries.get(name).cloned() {
            Some(Entry::File(_)) if name.ends_with(".md") => self.load(name, role::ATTACHMENT),
            Some(Entry::File(path)) => self.read(&path, name, role::ATTACHMENT),
            _ => Fact::absent(),
        }
    }

    fn is_transient(&self, name: &str) -> bool {
        name.split_once('/')
            .is_some_and(|(subfolder, _)| self.transient.contains(&subfolder))
    }
}
