//! Reads a repository's agent harness.

pub mod facts;

use std::path::Path;
use std::rc::Rc;

use super::dwp::classic::find_version;
use super::folder::Folder;
use super::{Context, Environment, dwp};
use crate::facts::{Dialect, Fact, Facts, Problem};
use crate::source::{Kind, Source, Tree, io_cause, paths};
use crate::syntax::labels::strip_prefix_ignoring_case;
use crate::syntax::markdown::Markdown;
use facts::{AgentsFile, Module, Repo, RepoLink, RepoPart};

pub static DIALECT: Dialect = Dialect {
    name: "repo",
    generations: &[],
    parts: &[RepoPart::SHAPE],
    loops: &[],
};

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
    let (tree, root) = (context.tree, folder.path.clone());
    let mut load = |name: &str| folder.load_path(&root.join(name), &root, name, "harness");
    let (agents, claude) = (load("AGENTS.md"), load("CLAUDE.md"));
    let (testing_guide, recon) = (load("docs/TESTING_GUIDE.md"), load(".dwp/onboard/RECON.md"));
    let resolved = |name| tree.resolve(&root.join(name)).ok();
    Repo {
        span: None,
        paths: list(folder),
        agents: agents.map(|source| agents_file(tree, &root, source)),
        claude_is_agents: resolved("CLAUDE.md")
            .is_some_and(|claude| Some(claude) == resolved("AGENTS.md")),
        claude,
        testing_guide,
        plans_path: paths::relative(plans, &root),
        has_plans_folder: tree.kind(plans) == Some(Kind::Folder),
        plans_ignored: plans_ignored(context, folder, plans),
        modules: recon.map(|source| modules(tree, &root, source)),
    }
}

fn list(folder: &mut Folder<'_>) -> Fact<Vec<String>> {
    let (tree, root, mut found) = (folder.tree, folder.path.clone(), Vec::new());
    for prefix in LISTED
        .into_iter()
        .filter(|prefix| tree.kind(&root.join(prefix)) == Some(Kind::Folder))
    {
        let entries = match tree.list(&root.join(prefix)) {
            Ok(entries) => entries,
            Err(error) => {
                return Fact::unknown(&folder.report_on(
                    prefix,
                    "unreadable",
                    "harness",
                    io_cause(&error),
                ));
            }
        };
        found.extend(entries.into_iter().filter_map(|(name, kind)| {
            let kind = if kind == Kind::Link {
                tree.kind(&root.join(prefix).join(&name))?
            } else {
                kind
            };
            Some(format!(
                "{prefix}{}{}",
                name.to_string_lossy(),
                if kind == Kind::Folder { "/" } else { "" }
            ))
        }));
    }
    found.sort();
    Fact::known(found)
}

fn agents_file(tree: &dyn Tree, root: &Path, source: &Rc<Source>) -> AgentsFile {
    let markdown = Markdown::parse(source);
    let mut links = Vec::new();
    for line in markdown.lines.iter().filter(|line| !line.is_example()) {
        for link in line
            .links
            .iter()
            .filter(|link| !link.url.contains(':') && !link.url.starts_with(['/', '#', '~']))
        {
            let written = link.url.split(['#', '?']).next().unwrap_or_default();
            let path = percent_encoding::percent_decode_str(written)
                .decode_utf8_lossy()
                .into_owned();
            let exists = tree.kind(&root.join(&path)).is_some();
            links.push(RepoLink {
                span: Some(markdown.link_span(line, link)),
                path,
                exists,
            });
        }
    }
    // The line is often kept out of sight, in a comment or a quote, so the raw text is searched.
    let standard = source.lines().find_map(|(line, span)| {
        let at = line.to_ascii_lowercase().find("dwp standard")?;
        let value = line[at + "dwp standard".len()..]
            .trim_start_matches('*')
            .strip_prefix(':')?;
        find_version(
            value
                .trim_start_matches(['*', '`', ' '])
                .split(' ')
                .next()?,
            Some(span),
        )
    });
    let headings = markdown
        .lines
        .iter()
        .filter(|line| line.heading_level().is_some())
        .map(|line| line.text.clone())
        .collect();
    AgentsFile {
        span: Some(source.whole()),
        text: source.clone(),
        lines: source.text().lines().count(),
        headings,
        links,
        standard,
    }
}

fn plans_ignored(context: &Context<'_>, folder: &mut Folder<'_>, plans: &Path) -> Fact<bool> {
    let plans = context
        .tree
        .resolve(plans)
        .unwrap_or_else(|_| plans.to_owned());
    let Some(repository) = context
        .repository(&plans)
        .filter(|_| !context.tree.is_revision())
    else {
        return Fact::absent();
    };
    // A plan that does not exist is asked about, since git never calls a tracked file ignored.
    match repository.ignored(&[plans.join("PLAN_to_come/README.md")]) {
        Ok(ignored) => Fact::known(!ignored.is_empty()),
        Err(detail) => Fact::unknown(&folder.report(Problem::new("git", detail))),
    }
}

fn modules(tree: &dyn Tree, root: &Path, source: &Rc<Source>) -> Vec<Module> {
    let markdown = Markdown::parse(source);
    let modules = markdown.lines.iter().filter_map(|line| {
        let labelled = |kind: &'static str| {
            Some((
                kind,
                strip_prefix_ignoring_case(line.text.trim(), kind)?.strip_prefix(':')?,
            ))
        };
        let (kind, value) = labelled("module")
            .or_else(|| labelled("feature-area"))
            .filter(|_| !line.is_example())?;
        let end = [" (", " — ", " - "]
            .iter()
            .filter_map(|mark| value.find(mark))
            .min()
            .unwrap_or(value.len());
        let (path, note) = (
            value[..end].trim().trim_end_matches('/'),
            value[end..].trim(),
        );
        let place = root.join(path);
        let children = tree.list(&place).unwrap_or_default();
        (!path.is_empty()).then(|| Module {
            span: Some(markdown.span(line)),
            kind,
            path: path.to_owned(),
            note: note.to_owned(),
            exists: tree.kind(&place).is_some(),
            is_folder: tree.kind(&place) == Some(Kind::Folder),
            has_readme: children.iter().any(|(name, _)| {
                strip_prefix_ignoring_case(&name.to_string_lossy(), "readme").is_some()
            }),
            has_docs: tree.kind(&place.join("docs")) == Some(Kind::Folder),
        })
    });
    modules.collect()
}
