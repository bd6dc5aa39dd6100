//! What a make target or a script of `package.json` runs. The recipes are only read, as text.

mod make;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde::Deserialize;

use super::runs::RunReader;
use super::runs::facts::{INERT, Step};
use super::shell::{join_folders, quoted};
use crate::limits;
use make::Makefile;

const MAKEFILES: [&str; 3] = ["GNUmakefile", "Makefile", "makefile"];
const PACKAGE: &str = "package.json";

/// Gives the text of a file, by its path from the project's root.
type Read<'a> = Box<dyn Fn(&str) -> Option<String> + 'a>;

/// What has been looked for, with what was found.
type Known<K, V> = RefCell<HashMap<K, Option<Rc<V>>>>;

/// The recipes of one version of a project.
pub struct Recipes<'a> {
    reader: &'a RunReader,
    read: Read<'a>,
    /// By folder, and by whether they are make's.
    books: Known<(String, bool), Book>,
    /// By the folder and the words of a step.
    followed: Known<(String, String), Recipe>,
}

enum Book {
    Make(String, Makefile),
    Package(Package),
}

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    scripts: HashMap<String, String>,
}

/// A command line that has a shell to itself.
struct Line {
    script: String,
    /// A `-` tells make to go on if it fails.
    is_ignored: bool,
}

/// All that a step leads to.
#[derive(Default)]
pub struct Recipe {
    /// The file that the step's own recipe is in, from the project's root.
    pub path: String,
    /// In order. One that has a recipe of its own is followed by that recipe's.
    pub steps: Vec<Rc<Step>>,
    /// Its lines, for telling whether it has changed.
    pub text: String,
    /// A line is not shell, or there are too many.
    has_gap: bool,
}

impl Line {
    fn new(script: String) -> Self {
        Self {
            script,
            is_ignored: false,
        }
    }
}

impl Recipe {
    /// The steps that do the work, and not through a further recipe.
    pub fn leaves(&self) -> impl Iterator<Item = &Step> {
        let steps = self.steps.iter().map(AsRef::as_ref);
        steps.filter(|step| !step.is_followed && step.role != INERT)
    }

    /// Something in it may run anything.
    pub fn is_open(&self) -> bool {
        self.has_gap || self.leaves().any(Step::may_run_anything)
    }

    pub fn checks_nothing(&self) -> bool {
        !self.has_gap && self.leaves().all(Step::checks_nothing)
    }
}

impl<'a> Recipes<'a> {
    pub fn new(reader: &'a RunReader, read: impl Fn(&str) -> Option<String> + 'a) -> Self {
        Self {
            reader,
            read: Box::new(read),
            books: RefCell::default(),
            followed: RefCell::default(),
        }
    }

    pub fn is_held_by(file_name: &str) -> bool {
        file_name == PACKAGE || MAKEFILES.contains(&file_name)
    }

    /// `None` for a step that has no recipe, or whose recipe is not where it is looked for.
    pub fn of(&self, step: &Step) -> Option<Rc<Recipe>> {
        if !step.takes_a_recipe() {
            return None;
        }
        let follow = || {
            let mut recipe = Recipe::default();
            let (path, lines) = self.lines_of(step)?;
            self.add_lines(step, lines, &mut HashSet::new(), &mut recipe);
            Some(Rc::new(Recipe { path, ..recipe }))
        };
        let key = (
            step.folder.clone(),
            format!("{} {}", step.variables.join(" "), step.text),
        );
        self.followed
            .borrow_mut()
            .entry(key)
            .or_insert_with(follow)
            .clone()
    }

    /// `open` holds the steps that led here.
    fn add_lines(
        &self,
        owner: &Step,
        lines: Vec<Line>,
        open: &mut HashSet<String>,
        recipe: &mut Recipe,
    ) {
        for line in lines {
            let steps = self
                .reader
                .steps(&line.script)
                .filter(|_| recipe.steps.len() < limits::RECIPE_STEPS);
            recipe.has_gap |= steps.is_none();
            recipe.text += &format!(
                "{}{}\n",
                if line.is_ignored { "-" } else { "" },
                crate::text::squeeze(&line.script)
            );
            for mut step in steps.unwrap_or_default() {
                step.folder = join_folders(&owner.folder, &step.folder);
                step.recipe_of = Some(owner.text.clone());
                step.hidden_by = step.hidden_by.or(line.is_ignored.then_some("-"));
                if owner.recipe_of.is_some() {
                    step.hidden_by = step.hidden_by.or(owner.hidden_by);
                    step.status_shown |= owner.status_shown;
                    step.course.nest_in(&owner.course);
                }
                let name = format!("{} {}", step.folder, step.text);
                let may_follow = step.takes_a_recipe()
                    && open.len() < limits::RECIPE_DEPTH
                    && !open.contains(&name);
                let inner = may_follow.then(|| self.lines_of(&step)).flatten();
                step.is_followed = inner.is_some();
                let step = Rc::new(step);
                recipe.steps.push(step.clone());
                if let Some((_, lines)) = inner {
                    open.insert(name.clone());
                    self.add_lines(&step, lines, open, recipe);
                    open.remove(&name);
                }
            }
        }
    }

    /// Also gives the file that they are in.
    fn lines_of(&self, step: &Step) -> Option<(String, Vec<Line>)> {
        let (name, lines) =
            match &*self.book(&step.folder, step.runner.as_deref() == Some("make"))? {
                Book::Make(name, makefile) => {
                    let each = step
                        .tasks
                        .iter()
                        .map(|target| makefile.lines(target, &step.variables));
                    (
                        name.clone(),
                        each.collect::<Option<Vec<_>>>()?
                            .into_iter()
                            .flatten()
                            .collect(),
                    )
                }
                Book::Package(package) => (PACKAGE.to_owned(), package.lines(step)?),
            };
        Some((join_folders(&step.folder, &name), lines))
    }

    fn book(&self, folder: &str, is_make: bool) -> Option<Rc<Book>> {
        let is_inside = !folder.starts_with(['/', '~', '.']) && !folder.contains(['$', ':']);
        let read = |name: &str| (self.read)(&join_folders(folder, name)).filter(|_| is_inside);
        let open = || match is_make {
            true => MAKEFILES.iter().find_map(|name| {
                Some(Book::Make(
                    (*name).to_owned(),
                    Makefile::parse(&read(name)?),
                ))
            }),
            false => serde_json::from_str(&read(PACKAGE)?)
                .ok()
                .map(Book::Package),
        };
        let mut books = self.books.borrow_mut();
        books
            .entry((folder.to_owned(), is_make))
            .or_insert_with(|| is_inside.then(open).flatten().map(Rc::new))
            .clone()
    }
}

impl Package {
    /// The script, with the step's own paths after it, between its `pre` and `post` scripts.
    fn lines(&self, step: &Step) -> Option<Vec<Line>> {
        let name = step.tasks.first()?;
        let given = step
            .targets
            .iter()
            .map(|path| quoted(path))
            .chain(step.filters.iter().cloned());
        let own = given.fold(self.scripts.get(name)?.clone(), |script, word| {
            format!("{script} {word}")
        });
        let hook = |prefix: &str| self.scripts.get(&format!("{prefix}{name}")).cloned();
        let scripts = hook("pre").into_iter().chain([own]).chain(hook("post"));
        Some(scripts.map(Line::new).collect())
    }
}
