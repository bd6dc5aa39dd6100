//! Reads a repository's agent harness.

pub mod facts;

use std::path::Path;
use std::rc::Rc;

use super::dwp::classic::facts::Version;
use super::dwp::classic::find_version;
use super::folder::Folder;
use super::{Context, Environment, dwp};
use crate::facts::{Dialect, Fact, Facts, Problem};
use crate::source::{Kind, Source, Tree, io_cause, paths};
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::scan::strip_prefix_ignoring_case;
use facts::{AgentsFile, Module, Repo, RepoLink, RepoPart};

pub static DIALECT: Dialect = Dialect {
    name: "repo",
    generations: &[],
    parts: &[RepoPart::SHAPE],
    loops: &[],
};

const ROLE: &str = "harness";

/// The folders whose entries rules can ask about.
const LISTED: [&str; 7] = [
    "",
    "docs/",
    ".agents/",
    ".agents/skills/ai-diff-reviewer/",
    ".review/",
    ".github/ai-diff-reviewer/",
    ".github/ai-pr-reviewer/",
];

pub fn read(context: &Context<'_>, root: &Path, environment: &Environment) -> Facts {
    let mut facts = context.blank_facts(paths::file_name(root), root, root);
    let mut folder = Folder::unlisted(context.tree, root);
    let repo = harness(context, &mut folder, &dwp::plans_folder(environment, root));
    facts.plan.format = DIALECT.name;
    facts.add(RepoPart {
        span: None,
        repo: Fact::known(repo),
    });
    facts.problems = folder.into_problems();
    facts
}

fn harness(context: &Context<'_>, folder: &mut Folder<'_>, plans: &Path) -> Repo {
    let tree = context.tree;
    let root = folder.path.clone();
    let mut load = |name: &str| folder.load_path(&root.join(name), &root, name, ROLE);
    let agents = load("AGENTS.md");
    let claude = load("CLAUDE.md");
    let testing_guide = load("docs/TESTING_GUIDE.md");
    let recon = load(".dwp/onboard/RECON.md");
    Repo {
        span: None,
        paths: list(folder),
        agents: agents.map(|source| agents_file(context, &root, source)),
        claude,
        claude_is_agents: is_same_file(tree, &root.join("CLAUDE.md"), &root.join("AGENTS.md")),
        testing_guide,
        plans_path: paths::relative(plans, &root),
        has_plans_folder: tree.is_folder(plans),
        plans_ignored: plans_ignored(context, folder, plans),
        modules: recon.map(|source| modules(context, &root, source)),
    }
}

fn is_same_file(tree: &dyn Tree, one: &Path, other: &Path) -> bool {
    match (tree.resolve(one), tree.resolve(other)) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}

fn list(folder: &mut Folder<'_>) -> Fact<Vec<String>> {
    let tree = folder.tree;
    let mut found = Vec::new();
    for prefix in LISTED {
        let path = folder.path.join(prefix);
        if !tree.is_folder(&path) {
            continue;
        }
        let entries = match tree.list(&path) {
            Ok(entries) => entries,
            Err(error) => return folder.unreadable(prefix, ROLE, &io_cause(&error)),
        };
        for (name, kind) in entries {
            let target_kind = match kind {
                Kind::Link => tree.kind(&path.join(&name)),
                _ => Some(kind),
            };
            let name = name.to_string_lossy();
            match target_kind {
                Some(Kind::Folder) => found.push(format!("{prefix}{name}/")),
                Some(_) => found.push(format!("{prefix}{name}")),
                None => {}
            }
        }
    }
    found.sort();
    Fact::known(found)
}

fn agents_file(context: &Context<'_>, root: &Path, source: &Rc<Source>) -> AgentsFile {
    let markdown = Markdown::parse(context.vocabulary, source);
    let headings = markdown
        .lines
        .iter()
        .filter(|line| line.is_heading())
        .map(|line| line.text.clone())
        .collect();
    AgentsFile {
        span: Some(source.whole()),
        text: source.clone(),
        lines: source.text().lines().count(),
        headings,
        links: relative_links(context.tree, root, &markdown),
        standard: declared_standard(source),
    }
}

fn relative_links(tree: &dyn Tree, root: &Path, markdown: &Markdown) -> Vec<RepoLink> {
    let mut links = Vec::new();
    for line in &markdown.lines {
        for link in &line.links {
            let Some(path) = relative_path(&link.url) else {
                continue;
            };
            links.push(RepoLink {
                span: Some(markdown.link_span(line, link)),
                exists: tree.exists_as_written(root, &paths::named_from(root, &path)),
                path,
            });
        }
    }
    links
}

/// The path of a relative link, decoded and without its fragment.
fn relative_path(url: &str) -> Option<String> {
    if url.contains(':') || url.starts_with(['/', '#', '~']) {
        return None;
    }
    let encoded = url.split(['#', '?']).next()?;
    let decoded = percent_encoding::percent_decode_str(encoded).decode_utf8_lossy();
    Some(decoded.into_owned())
}

/// The line is often kept out of sight, in a comment or a quote, so the raw text is searched.
fn declared_standard(source: &Rc<Source>) -> Option<Version> {
    const LABEL: &str = "dwp standard";
    source.lines().find_map(|(line, span)| {
        let label_end = line.to_ascii_lowercase().find(LABEL)? + LABEL.len();
        let after_label = line[label_end..].trim_start_matches('*');
        let value = after_label.strip_prefix(':')?;
        let first_word = value
            .trim_start_matches(['*', '`', ' '])
            .split(' ')
            .next()?;
        find_version(first_word, Some(span))
    })
}

fn plans_ignored(context: &Context<'_>, folder: &mut Folder<'_>, plans: &Path) -> Fact<bool> {
    let tree = context.tree;
    if tree.is_revision() {
        return Fact::absent();
    }
    let plans = tree.resolve(plans).unwrap_or_else(|_| plans.to_owned());
    let Some(repository) = context.repository(&folder.path) else {
        return Fact::absent();
    };
    // The repository may be reached through a link, as every temporary folder is on macOS.
    let real_top = tree.resolve(&repository.top).unwrap_or_default();
    let Ok(inside) = plans.strip_prefix(real_top) else {
        return Fact::absent();
    };
    let plans = repository.top.join(inside);
    // A plan that does not exist is asked about, since git never calls a tracked file ignored.
    match repository.ignored(&[plans.join("PLAN_to_come/README.md")]) {
        Ok(ignored) => Fact::known(!ignored.is_empty()),
        Err(detail) => Fact::unknown(&folder.report(Problem::new("git", detail))),
    }
}

fn modules(context: &Context<'_>, root: &Path, source: &Rc<Source>) -> Vec<Module> {
    let tree = context.tree;
    let markdown = Markdown::parse(context.vocabulary, source);
    let mut modules = Vec::new();
    for line in markdown.lines.iter().filter(|line| !line.is_example()) {
        let Some((kind, value)) = module_entry(line) else {
            continue;
        };
        let (path, note) = split_off_note(value);
        if path.is_empty() {
            continue;
        }
        let place = paths::named_from(root, path);
        modules.push(Module {
            span: Some(markdown.span(line)),
            kind,
            path: path.to_owned(),
            note: note.to_owned(),
            exists: tree.exists_as_written(root, &place),
            is_folder: tree.is_folder(&place),
            has_readme: has_readme(tree, &place),
            has_docs: tree.is_folder(&place.join("docs")),
        });
    }
    modules
}

/// The kind and the value of a line such as `module: src/api (the routes)`.
fn module_entry(line: &Line) -> Option<(&'static str, &str)> {
    ["module", "feature-area"].into_iter().find_map(|kind| {
        let after_label = strip_prefix_ignoring_case(line.text.trim(), kind)?;
        Some((kind, after_label.strip_prefix(':')?))
    })
}

/// A module's path, and the words after it.
fn split_off_note(value: &str) -> (&str, &str) {
    let marks = [" (", " — ", " - "];
    let first_mark = marks.iter().filter_map(|mark| value.find(mark)).min();
    let (path, note) = value.split_at(first_mark.unwrap_or(value.len()));
    (path.trim().trim_end_matches('/'), note.trim())
}

fn has_readme(tree: &dyn Tree, folder: &Path) -> bool {
    let children = tree.list(folder).unwrap_or_default();
    children
        .iter()
        .any(|(name, _)| strip_prefix_ignoring_case(&name.to_string_lossy(), "readme").is_some())
}
