//! Owns what expressions make and read while one plan is judged.

use std::path::Path;
use std::rc::Rc;

use bumpalo::Bump;
use elsa::FrozenMap;
use typed_arena::Arena;

use super::budget::Budget;
use crate::facts::reading::Reading;
use crate::facts::view::{ToView, Value, View};
use crate::facts::{Fact, Problem};
use crate::limits;
use crate::source::{Source, Span, Tree, io_cause, paths};
use crate::syntax::runs::facts::Step;

/// Where the facts were read, for the rules that read more.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub tree: &'a dyn Tree,
    /// The plan's folder.
    pub folder: &'a Path,
    /// The project that it belongs to.
    pub root: &'a Path,
}

/// The kind of problem that an expression with no value has.
const UNDEFINED: &str = "rule";

pub struct Workspace<'t> {
    pub surroundings: Surroundings<'t>,
    /// Texts and lists, which need no dropping.
    pub bump: Bump,
    pub steps: Cache<Option<Vec<Step>>>,
    pub readings: Cache<Reading>,
    pub outputs: Arena<Reading>,
    pub budget: Budget,
    undefined: Problem,
    spans: Arena<Span>,
    problems: Arena<Problem>,
    /// Each file is read once, so that one that cannot be read is one cause.
    files: Cache<Fact<Rc<Source>>>,
}

/// Keeps what was made from a text, so that each rule that asks for it gets it at once.
#[derive(Default)]
pub struct Cache<T>(FrozenMap<String, Box<T>>);

impl<T> Cache<T> {
    pub fn get_or_make(&self, text: &str, make: impl FnOnce() -> T) -> &T {
        let known = self.0.get(text);
        known.unwrap_or_else(|| self.0.insert(text.to_owned(), Box::new(make())))
    }
}

impl<'t> Workspace<'t> {
    pub fn new(surroundings: Surroundings<'t>) -> Self {
        let detail = "an expression of the rule has no value, as in a division by zero or an index out of range";
        Self {
            surroundings,
            bump: Bump::new(),
            steps: Cache::default(),
            readings: Cache::default(),
            outputs: Arena::new(),
            budget: Budget::default(),
            undefined: Problem::new(UNDEFINED, detail),
            spans: Arena::new(),
            problems: Arena::new(),
            files: Cache::default(),
        }
    }

    /// The cause of an expression that has no value.
    pub fn undefined(&self) -> &Problem {
        &self.undefined
    }

    pub fn is_undefined(&self, view: View<'_>) -> bool {
        matches!(view.value, Value::Unknown(cause) if cause.kind == UNDEFINED)
    }

    pub fn text(&self, text: &str) -> Value<'_> {
        Value::Text(self.bump.alloc_str(text))
    }

    pub fn list<'a>(&'a self, items: &[View<'a>]) -> Value<'a> {
        // As in CEL, an error in an item is an error of the list. A fact that is unknown spoils only its own item.
        if let Some(error) = items.iter().find(|item| self.is_undefined(**item)) {
            return error.value;
        }
        if let Err(cause) = self.budget.spend(items.len()) {
            return Value::Unknown(cause);
        }
        Value::Items(self.bump.alloc_slice_copy(items))
    }

    /// What a function gives for a value that it cannot read.
    pub fn unreadable<'a>(&'a self, value: View<'a>, detail: &str) -> View<'a> {
        let path = value
            .span
            .map(|span| paths::relative(&span.source.path, self.surroundings.folder));
        let problem = Problem {
            span: value.span.cloned(),
            path: path.unwrap_or_default(),
            ..Problem::new("unreadable", detail)
        };
        Value::Unknown(self.problems.alloc(problem)).into()
    }

    /// A part of a text. It has a place of its own if the text is a file's, and else the whole's.
    pub fn part_of<'a>(&'a self, whole: View<'a>, part: &'a str) -> View<'a> {
        let own_span = whole.span.and_then(|span| {
            let file = span.source.text();
            let start = part.as_ptr().addr().checked_sub(file.as_ptr().addr())?;
            let end = start + part.len();
            (end <= file.len()).then(|| &*self.spans.alloc(span.source.span(start..end)))
        });
        View {
            value: Value::Text(part),
            span: own_span.or(whole.span),
        }
    }

    /// The text of a file of the plan.
    pub fn file(&self, name: &str) -> View<'_> {
        self.files.get_or_make(name, || self.read(name)).to_view()
    }

    fn read(&self, name: &str) -> Fact<Rc<Source>> {
        let Surroundings { tree, folder, .. } = self.surroundings;
        let path = paths::tidy(&folder.join(name));
        let place = Span::of_path(path.clone());
        let unreadable = |detail: String| {
            let problem = Problem {
                span: Some(place.clone()),
                path: name.to_owned(),
                ..Problem::new("unreadable", detail)
            };
            Fact::unknown(&Rc::new(problem))
        };
        match self.exists_in(folder, name) {
            Some(true) => {}
            Some(false) => return Fact::absent().at(place),
            None => return unreadable("it lies outside the plan's folder".to_owned()),
        }
        let contents = match tree.read(&path, limits::FILE_BYTES) {
            Ok(contents) if contents.whole => contents,
            Ok(_) => return unreadable(limits::too_large(limits::FILE_BYTES)),
            Err(error) => return unreadable(io_cause(&error)),
        };
        let source = Rc::new(Source::new(path, contents.bytes, tree.is_revision()));
        if source.has_nul() {
            return unreadable("it is not text".to_owned());
        }
        Fact::known(source.clone()).at(source.whole())
    }

    /// Whether a folder holds a path. `None` if the path leads out of it, since a plan must not make a report show
    /// what lies elsewhere.
    pub fn exists_in(&self, folder: &Path, relative: &str) -> Option<bool> {
        let tree = self.surroundings.tree;
        let path = paths::tidy(&folder.join(relative));
        if !path.starts_with(folder) {
            return None;
        }
        if !tree.exists_as_written(folder, &path) {
            return Some(false);
        }
        let is_inside = tree
            .resolve(&path)
            .ok()?
            .starts_with(tree.resolve(folder).ok()?);
        is_inside.then_some(true)
    }
}
