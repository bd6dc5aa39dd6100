//! Reads a folder's files as text, and reports those that cannot be read.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::listing::Entry;
use super::role::{self, Role};
use super::{Folder, conflicts};
use crate::facts::{Fact, Problem};
use crate::limits;
use crate::source::{Kind, Oddity, Source, Span, is_binary};
use crate::syntax::markdown;

const NOT_TEXT: &str =
    "it is not text: it holds NUL bytes, as binary data and UTF-16 without a byte-order mark do";

impl Folder<'_> {
    /// Absent for a file that is missing. The first role that a file is loaded in is the one that it keeps.
    pub fn load(&mut self, name: &str, role: Role) -> Fact<Rc<Source>> {
        if let Some(loaded) = self.loaded.get(name) {
            return loaded.clone();
        }
        let loaded = self.read_listed(name, role);
        let loaded = self.within_allowance(loaded, role);
        self.keep(name, loaded)
    }

    /// Loads a file that every plan has, so that its absence is one problem and not many.
    pub fn require(&mut self, name: &str, role: Role) -> Fact<Rc<Source>> {
        let loaded = self.load(name, role);
        loaded.or(|| self.missing(name, role))
    }

    /// Loads a file that a plan may do without, unless it has one whose name differs only in letter case.
    pub fn load_unless_misnamed(&mut self, name: &str, role: Role) -> Fact<Rc<Source>> {
        match self.other_case(name) {
            Some(_) => self.require(name, role),
            None => self.load(name, role),
        }
    }

    fn other_case(&self, name: &str) -> Option<&str> {
        self.file_names()
            .find(|other| other.eq_ignore_ascii_case(name))
    }

    fn missing(&mut self, name: &str, role: Role) -> Fact<Rc<Source>> {
        let other_case = self.other_case(name).map(str::to_owned);
        let detail = match &other_case {
            Some(other) => format!("it is missing; {other} differs from it in letter case"),
            None => "it is missing".to_owned(),
        };
        let cause = self.report(Problem {
            span: Some(self.place(name)),
            role,
            path: name.to_owned(),
            other_case,
            ..Problem::new("missing", detail)
        });
        Fact::unknown(&cause).at(self.place(name))
    }

    /// Loads a file that is only evidence: binary data is absent, and its encoding is no fault.
    pub fn load_attachment(&mut self, name: &str) -> Fact<Rc<Source>> {
        match self.listing.entries.get(name) {
            Some(Entry::File(_)) => self.load(name, role::ATTACHMENT),
            _ => Fact::absent(),
        }
    }

    pub fn load_log(&mut self, name: &str) -> Fact<Rc<Source>> {
        if self.has_folder(name) {
            return Fact::absent();
        }
        self.load(name, role::LOG)
    }

    /// Loads a file that was not listed. It may not lead out of `boundary`.
    pub fn load_path(
        &mut self,
        path: &Path,
        boundary: &Path,
        name: &str,
        role: Role,
    ) -> Fact<Rc<Source>> {
        let tree = self.tree;
        let stays_inside = || {
            tree.resolve(path)
                .is_ok_and(|target| tree.holds(boundary, &target))
        };
        let loaded = match tree.kind(path) {
            None => Fact::absent().at(Span::of_path(path.to_owned())),
            Some(Kind::File) if stays_inside() => self.read(path, name, role),
            Some(Kind::File) => {
                self.unreadable(name, role, "it is a link that leads out of the project")
            }
            Some(_) => self.unreadable(name, role, "it is not a regular file"),
        };
        self.keep(name, loaded)
    }

    fn keep(&mut self, name: &str, mut loaded: Fact<Rc<Source>>) -> Fact<Rc<Source>> {
        if loaded.span.is_none() {
            loaded.span = Some(self.place(name));
        }
        self.loaded.insert(name.to_owned(), loaded.clone());
        loaded
    }

    fn read_listed(&mut self, name: &str, role: Role) -> Fact<Rc<Source>> {
        if let Some(cause) = self.listing.reported(name) {
            return Fact::unknown(cause);
        }
        match self.listing.entries.get(name).cloned() {
            Some(Entry::File(path)) => self.read(&path, name, role),
            Some(Entry::Unusable(detail)) => self.unreadable(name, role, &detail),
            _ if self.has_folder(name) => {
                self.unreadable(name, role, "it is a folder, not a regular file")
            }
            _ => Fact::absent(),
        }
    }

    pub(super) fn read(&mut self, path: &Path, name: &str, role: Role) -> Fact<Rc<Source>> {
        let limit = role::byte_limit(role);
        let is_record = role::is_record(role);
        let contents = match self.tree.read(path, limit) {
            Ok(contents) => contents,
            Err(error) => {
                if error.kind() == ErrorKind::NotFound {
                    self.has_lost_an_entry = true;
                }
                return Fact::unknown(&self.report_io(name, role, &error));
            }
        };
        let is_binary = !is_record && is_binary(&contents.bytes);
        let is_passed_over = role == role::ATTACHMENT
            && (is_binary || (!contents.whole && contents.bytes.contains(&0)));
        if is_passed_over || (!is_record && !contents.whole) {
            self.search_bytes(path, name, !is_binary);
        }
        if is_passed_over {
            return Fact::absent();
        }
        if role == role::LOG && !contents.whole {
            return self.read_end(path, name);
        }
        if is_record {
            self.stamps.push((path.to_owned(), contents.stamp));
        }

        let at_base = self.tree.is_revision();
        let source = Rc::new(Source::new(path.to_owned(), contents.bytes, at_base));
        if !contents.whole {
            return self.unreadable(name, role, &limits::too_large(limit));
        }
        self.note_credentials(&source, name);
        if is_record && let Some(detail) = why_no_record(&source, name) {
            return self.unreadable(name, role, &detail);
        }
        if is_record && let Some(conflict) = self.conflict_in(&source, name, role) {
            return conflict;
        }

        if role == role::ATTACHMENT && source.has_nul() {
            return Fact::absent();
        }
        if is_record && let Some(problem) = encoding_problem(&source, name, role) {
            self.report(problem);
        }
        Fact::known(source.clone()).at(source.whole())
    }

    fn read_end(&mut self, path: &Path, name: &str) -> Fact<Rc<Source>> {
        let detail = limits::too_large(limits::FILE_BYTES);
        let Ok(bytes) = self.tree.read_end(path, limits::LOG_END_BYTES as u64 + 1) else {
            return self.unreadable(name, role::LOG, &detail);
        };
        self.report_on(name, "end-only", role::LOG, detail);
        let source = Rc::new(Source::of_end(path.to_owned(), bytes));
        if !self.is_searchable(path) {
            self.note_credentials(&source, name);
        }
        Fact::known(source.clone()).at(source.whole())
    }

    /// An attachment that is to be parsed. One that cannot be is absent, or a problem if it `is_needed`.
    pub fn load_notes(&mut self, name: &str, is_needed: bool) -> Fact<Rc<Source>> {
        let notes = self.load_attachment(name);
        let fault = match notes.get() {
            Some(source) => why_no_record(source, name),
            None => (notes.is_absent() && self.has(name)).then(|| NOT_TEXT.to_owned()),
        };
        match fault {
            Some(detail) if is_needed => self.unreadable(name, role::ATTACHMENT, &detail),
            Some(_) => Fact::absent(),
            None => {
                let conflict = notes
                    .get()
                    .and_then(|source| self.conflict_in(source, name, role::ATTACHMENT));
                conflict.unwrap_or(notes)
            }
        }
    }

    /// Nobody can tell which side of a conflict is meant, so nothing is read from such a file.
    fn conflict_in<T>(&mut self, source: &Rc<Source>, name: &str, role: Role) -> Option<Fact<T>> {
        let cause = self.report(Problem {
            span: Some(conflicts::find(source)?),
            role,
            path: name.to_owned(),
            ..Problem::new("conflict", "it holds the markers of a merge conflict")
        });
        Some(Fact::unknown(&cause))
    }

    pub fn unreadable<T>(&mut self, name: &str, role: Role, detail: &str) -> Fact<T> {
        Fact::unknown(&self.report_on(name, "unreadable", role, detail))
    }
}

/// Why a file cannot be parsed as a record, if it cannot.
fn why_no_record(source: &Source, name: &str) -> Option<String> {
    if source.has_nul() {
        return Some(NOT_TEXT.to_owned());
    }
    if name.ends_with(".md") {
        return markdown::past_limit(source.text());
    }
    None
}

/// What a stricter reader would refuse. Only JSON may not start with a byte-order mark.
fn encoding_problem(source: &Rc<Source>, name: &str, role: Role) -> Option<Problem> {
    let is_json = name.ends_with("json") || name.ends_with(".jsonl");
    let (detail, offset) = match source.oddity? {
        Oddity::OtherEncoding(encoding) => (format!("it is saved as {encoding}"), 0),
        Oddity::StrayBytes => {
            let first = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            ("it has bytes that are not UTF-8".to_owned(), first)
        }
        Oddity::ByteOrderMark if is_json => ("it starts with a byte-order mark".to_owned(), 0),
        Oddity::ByteOrderMark => return None,
    };
    Some(Problem {
        span: Some(source.span(offset..offset)),
        role,
        path: name.to_owned(),
        ..Problem::new("encoding", detail)
    })
}
