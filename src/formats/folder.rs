//! A plan's folder: lists it once, reads each file once, and keeps account of what went wrong.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::facts::{Cause, Fact, File, Plan, Problem, Problems, Secret};
use crate::limits;
use crate::source::{Kind, Oddity, Source, Span, Stamp, Tree, io_cause, paths};

/// A file that rules have no use for but to look for credentials in it.
const ATTACHMENT: &str = "attachment";
/// A command's output, which is read as text whatever bytes it holds.
const LOG: &str = "log";

enum Entry {
    File(PathBuf),
    /// Something that cannot be read, which matters only if a reader asks for it.
    Unusable(String),
    /// Already reported, with all that lies under it.
    Refused(Cause),
}

pub struct Folder<'t> {
    pub tree: &'t dyn Tree,
    pub path: PathBuf,
    entries: BTreeMap<String, Entry>,
    folders: Vec<String>,
    loaded: BTreeMap<String, Fact<Rc<Source>>>,
    pub problems: Problems,
    secrets: Vec<Secret>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    vanished: bool,
}

impl<'t> Folder<'t> {
    /// A folder of which nothing is listed.
    pub fn unlisted(tree: &'t dyn Tree, path: &Path) -> Self {
        let (entries, loaded) = (BTreeMap::new(), BTreeMap::new());
        let (folders, problems, secrets, stamps) = Default::default();
        Self {
            tree,
            path: path.to_owned(),
            entries,
            folders,
            loaded,
            problems,
            secrets,
            stamps,
            vanished: false,
        }
    }

    /// Lists those of the folder's own entries that `belongs` accepts, and all that is under them.
    pub fn list(tree: &'t dyn Tree, path: &Path, belongs: fn(&str) -> bool) -> Self {
        let mut folder = Self::unlisted(tree, path);
        folder.stamps.push((path.to_owned(), tree.stamp(path)));
        folder.walk(path, "", belongs);
        folder.folders.sort();
        folder
    }

    fn walk(&mut self, folder: &Path, prefix: &str, belongs: fn(&str) -> bool) {
        let mut children = match self.tree.list(folder) {
            Ok(_) if prefix.matches('/').count() > limits::FOLDER_DEPTH => {
                return self.refuse(
                    prefix,
                    "unreadable",
                    format!(
                        "it is nested past the limit of {} folders",
                        limits::FOLDER_DEPTH
                    ),
                );
            }
            Ok(children) => children,
            Err(error) if error.kind() == ErrorKind::NotFound && !prefix.is_empty() => {
                return self.vanished = true;
            }
            Err(error) => return self.refuse(prefix, "unreadable", io_cause(&error)),
        };
        children.sort();
        for (name, kind) in children {
            let (path, name) = (folder.join(&name), name.to_string_lossy());
            if !belongs(&name) || paths::SKIPPED_FOLDERS.contains(&&*name) {
                continue;
            }
            let name = format!("{prefix}{name}");
            match if kind == Kind::Link {
                self.follow(&path, &name)
            } else {
                Some(kind)
            } {
                Some(Kind::File) => drop(self.entries.insert(name, Entry::File(path))),
                Some(Kind::Folder) => {
                    // Only a link at the top is entered, so a loop of links ends.
                    if kind == Kind::Folder || prefix.is_empty() {
                        self.walk(&path, &format!("{name}/"), |_| true);
                    }
                    self.folders.push(name);
                }
                Some(_) => drop(
                    self.entries
                        .insert(name, Entry::Unusable("it is not a regular file".into())),
                ),
                None => {}
            }
        }
    }

    /// What a link leads to, if that is inside the plan.
    fn follow(&mut self, link: &Path, name: &str) -> Option<Kind> {
        let inside = |target: &Path| {
            self.tree
                .resolve(&self.path)
                .is_ok_and(|plan| target.starts_with(plan))
        };
        match self.tree.resolve(link) {
            Ok(target) if inside(&target) => return self.tree.kind(&target),
            Ok(_) => self.refuse(
                name,
                "escaping",
                "it is a link that leads out of the plan's folder".into(),
            ),
            Err(error) => {
                let cause = format!(
                    "it is a link that cannot be followed ({})",
                    io_cause(&error)
                );
                self.entries.insert(name.to_owned(), Entry::Unusable(cause));
            }
        }
        None
    }

    fn refuse(&mut self, name: &str, kind: &'static str, detail: String) {
        let name = name.trim_end_matches('/');
        let cause = self.report_on(name, kind, ATTACHMENT, detail);
        self.entries.insert(name.to_owned(), Entry::Refused(cause));
    }

    pub fn report(&mut self, problem: Problem) -> Cause {
        self.problems.report(problem)
    }

    /// Reports a problem with a file as a whole.
    pub fn report_on(
        &mut self,
        name: &str,
        kind: &'static str,
        role: &'static str,
        detail: impl Into<String>,
    ) -> Cause {
        let span = self
            .loaded
            .get(name)
            .and_then(|it| it.span.clone())
            .unwrap_or_else(|| self.place(name));
        let path = if name.is_empty() {
            paths::file_name(&self.path)
        } else {
            name.to_owned()
        };
        self.report(Problem {
            span: Some(span),
            role,
            path,
            ..Problem::new(kind, detail)
        })
    }

    pub fn place(&self, name: &str) -> Span {
        Span::of_path(paths::tidy(&self.path.join(name)))
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders
            .binary_search_by(|folder| folder.as_str().cmp(name))
            .is_ok()
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name) || self.has_folder(name)
    }

    /// Why the folder itself could not be listed.
    pub fn refusal(&self) -> Option<&Cause> {
        if let Some(Entry::Refused(cause)) = self.entries.get("") {
            Some(cause)
        } else {
            None
        }
    }

    pub fn load(&mut self, name: &str, role: &'static str) -> Fact<Rc<Source>> {
        if let Some(loaded) = self.loaded.get(name) {
            return loaded.clone();
        }
        let above = name.match_indices('/').map(|(end, _)| &name[..end]);
        let refused = above
            .chain([name])
            .find_map(|name| match self.entries.get(name) {
                Some(Entry::Refused(cause)) => Some(cause.clone()),
                _ => None,
            });
        let loaded = match (refused, self.entries.get(name)) {
            (Some(cause), _) => Fact::unknown(&cause),
            (_, Some(Entry::File(path))) => self.read(&path.clone(), name, role),
            (_, Some(Entry::Unusable(detail))) => self.unreadable(name, role, detail.clone()),
            _ if self.has_folder(name) => {
                self.unreadable(name, role, "it is a folder, not a regular file".into())
            }
            _ => Fact::absent(),
        };
        self.keep(name, loaded)
    }

    /// Loads a file that every plan has, so that its absence is one problem and not many.
    pub fn require(&mut self, name: &str, role: &'static str) -> Fact<Rc<Source>> {
        self.load(name, role).or(|| {
            let other_case = self
                .file_names()
                .find(|other| other.eq_ignore_ascii_case(name))
                .map(str::to_owned);
            let detail = match &other_case {
                Some(other) => format!("it is missing; {other} differs from it in letter case"),
                None => "it is missing".to_owned(),
            };
            let problem = Problem {
                span: Some(self.place(name)),
                role,
                path: name.to_owned(),
                other_case,
                ..Problem::new("missing", detail)
            };
            Fact::unknown(&self.report(problem)).at(self.place(name))
        })
    }

    /// Loads a file that was not listed. It may not lead out of `boundary`.
    pub fn load_path(
        &mut self,
        path: &Path,
        boundary: &Path,
        name: &str,
        role: &'static str,
    ) -> Fact<Rc<Source>> {
        let inside = |target: PathBuf| {
            self.tree
                .resolve(boundary)
                .is_ok_and(|boundary| target.starts_with(boundary))
        };
        let loaded = match self.tree.kind(path) {
            None => Fact::absent().at(Span::of_path(path.to_owned())),
            Some(Kind::File) if self.tree.resolve(path).is_ok_and(inside) => {
                self.read(path, name, role)
            }
            Some(Kind::File) => self.unreadable(
                name,
                role,
                "it is a link that leads out of the project".into(),
            ),
            Some(_) => self.unreadable(name, role, "it is not a regular file".into()),
        };
        self.keep(name, loaded)
    }

    fn keep(&mut self, name: &str, mut loaded: Fact<Rc<Source>>) -> Fact<Rc<Source>> {
        loaded.span.get_or_insert_with(|| self.place(name));
        self.loaded.insert(name.to_owned(), loaded.clone());
        loaded
    }

    fn unreadable<T>(&mut self, name: &str, role: &'static str, detail: String) -> Fact<T> {
        Fact::unknown(&self.report_on(name, "unreadable", role, detail))
    }

    fn read(&mut self, path: &Path, name: &str, role: &'static str) -> Fact<Rc<Source>> {
        let limit = if matches!(role, "journal" | "ledger") {
            limits::JOURNAL_BYTES
        } else {
            limits::FILE_BYTES
        };
        let is_record = !matches!(role, ATTACHMENT | LOG);
        let contents = match self.tree.read(path, limit) {
            Ok(contents) => contents,
            Err(error) => {
                self.vanished |= error.kind() == ErrorKind::NotFound;
                return self.unreadable(name, role, io_cause(&error));
            }
        };
        if is_record {
            self.stamps.push((path.to_owned(), contents.stamp));
        }
        let source = Rc::new(Source::new(
            path.to_owned(),
            contents.bytes,
            self.tree.is_revision(),
        ));
        let is_binary = role != LOG && source.is_binary();
        if is_binary && role == ATTACHMENT {
            return Fact::absent();
        }
        if !contents.whole {
            return self.unreadable(name, role, limits::too_large(limit));
        }
        if is_binary {
            let detail = "it is not text: it holds NUL bytes, as binary data and UTF-16 without a byte-order mark do";
            return self.unreadable(name, role, detail.to_owned());
        }
        let is_parsed = is_record && name.ends_with(".md");
        if is_parsed
            && memchr::memchr_iter(b'\n', source.text().as_bytes()).count() > limits::MARKDOWN_LINES
        {
            let detail = format!(
                "it has more lines than the limit of {}",
                limits::MARKDOWN_LINES
            );
            return self.unreadable(name, role, detail);
        }
        for found in &source.credentials {
            let span = Some(source.span(found.range.clone()));
            self.secrets.push(Secret {
                span,
                kind: found.kind,
                path: name.to_owned(),
            });
        }
        if is_record && let Some(problem) = encoding_problem(&source, name) {
            self.report(Problem {
                role,
                path: name.to_owned(),
                ..problem
            });
        }
        Fact::known(source.clone()).at(source.whole())
    }

    /// Loads a file that is only evidence: binary data is absent, and its encoding is no fault.
    pub fn load_attachment(&mut self, name: &str) -> Fact<Rc<Source>> {
        if matches!(self.entries.get(name), Some(Entry::File(_))) {
            self.load(name, ATTACHMENT)
        } else {
            Fact::absent()
        }
    }

    pub fn load_log(&mut self, name: &str) -> Fact<Rc<Source>> {
        if self.has_folder(name) {
            Fact::absent()
        } else {
            self.load(name, LOG)
        }
    }

    /// Scans the files that no reader asked for, and fills in what every plan has.
    pub fn inventory(&mut self, plan: &mut Plan) {
        for name in self.entries.keys().cloned().collect::<Vec<_>>() {
            let is_markdown = name.ends_with(".md");
            let text = match (self.loaded.get(&name), self.entries.get(&name)) {
                (Some(loaded), _) => loaded.clone(),
                (None, Some(Entry::File(path))) if !is_writers_own(&name) => {
                    self.read(&path.clone(), &name, ATTACHMENT)
                }
                _ => Fact::absent(),
            };
            let span = text
                .span
                .clone()
                .filter(|_| is_markdown)
                .unwrap_or_else(|| self.place(&name));
            let text = if is_markdown { text } else { Fact::absent() };
            plan.files.push(File {
                span: Some(span),
                name: paths::last_part(&name).to_owned(),
                path: name,
                text,
            });
        }
        plan.folders.clone_from(&self.folders);
        plan.secrets = std::mem::take(&mut self.secrets);
    }

    /// Something that was read has been written to, replaced or removed since.
    pub fn has_changed(&self) -> bool {
        self.vanished
            || self
                .stamps
                .iter()
                .any(|(path, stamp)| self.tree.stamp(path) != *stamp)
    }

    pub fn into_problems(self) -> Vec<Cause> {
        self.problems.into_list()
    }
}

/// A lock's contents come and go with the writer.
fn is_writers_own(name: &str) -> bool {
    name.starts_with("state.json.lock/") || name.starts_with(".ledger.lock/")
}

/// What a stricter reader would refuse. Only JSON may not start with a byte-order mark.
fn encoding_problem(source: &Rc<Source>, name: &str) -> Option<Problem> {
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
        ..Problem::new("encoding", detail)
    })
}
