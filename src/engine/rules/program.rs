//! Compiles a rule file into checks.

use std::collections::BTreeMap;

use super::file::{CheckFile, Level, RuleFile};
use crate::engine::expr::{Compiler, Library, Mistake, Node, Template, Term};
use crate::facts::{Catalog, Dialect};
use crate::text::did_you_mean;

pub struct Program {
    pub needs: Option<Node>,
    pub groups: Vec<Group>,
    pub memos: usize,
}

/// Checks over the same subjects. For each subject, the first that fires gives the finding.
pub struct Group {
    pub loops: Vec<Node>,
    pub when: Option<Node>,
    pub require: Option<Node>,
    pub checks: Vec<Check>,
    /// Every check comes down to a `require`.
    pub has_requirement: bool,
}

pub struct Check {
    pub level: Level,
    pub when: Option<Node>,
    pub require: Option<Node>,
    pub task: Option<Node>,
    pub at: Option<Node>,
    pub file: Option<Template>,
    pub label: Option<Template>,
    pub see: Option<Node>,
    pub see_label: Option<Template>,
    pub message: Template,
    pub help: Template,
    pub merge: bool,
    pub only_if_undecided: bool,
}

/// Why a rule cannot be loaded, and under which key.
#[derive(Debug)]
pub struct Refusal {
    pub check: Option<usize>,
    pub key: &'static str,
    pub mistake: Mistake,
}

fn refusal(check: Option<usize>, key: &'static str, message: impl Into<String>) -> Refusal {
    Refusal {
        check,
        key,
        mistake: Mistake::new(message),
    }
}

/// The text of one key, and whether a check or the rule gave it.
#[derive(Clone, Copy)]
struct Entry<'a> {
    check: Option<usize>,
    key: &'static str,
    text: &'a str,
}

impl<'a> Entry<'a> {
    fn of(check: Option<usize>, key: &'static str, text: &'a Option<String>) -> Option<Self> {
        Some(Self {
            check,
            key,
            text: text.as_deref()?,
        })
    }

    fn compile<T>(self, compile: impl FnOnce(&str) -> Result<T, Mistake>) -> Result<T, Refusal> {
        compile(self.text).map_err(|mistake| Refusal {
            check: self.check,
            key: self.key,
            mistake,
        })
    }
}

impl Program {
    pub(super) fn compile(
        rule: &RuleFile,
        library: &Library,
        eager: bool,
    ) -> Result<Self, Refusal> {
        let catalog = &library.catalog;
        let dialects = dialects(rule, catalog)?;
        let definitions: BTreeMap<_, _> = rule
            .definitions
            .iter()
            .map(|(name, is)| (name.clone(), Term::new(is)))
            .collect();
        let mut compiler = Compiler::new(library, &definitions, eager);
        let needs = condition(None, "needs", &rule.needs, &mut compiler)?;
        let lone = CheckFile::default();
        let mut checks: Vec<(Option<usize>, &CheckFile)> =
            (0..).map(Some).zip(&rule.check).collect();
        if checks.is_empty() {
            checks.push((None, &lone));
        }
        let groups = checks.chunk_by(|one, next| one.1.each == next.1.each);
        let groups = groups
            .map(|checks| group(rule, checks, catalog, &mut compiler))
            .collect::<Result<_, _>>()?;

        for (part, name) in &compiler.parts_used {
            let has_part = |dialect: &&Dialect| dialect.parts.contains(part);
            if let Some(owner) = catalog.dialects.iter().copied().find(has_part)
                && !dialects.iter().any(has_part)
            {
                let message = format!(
                    "`{name}` is a fact of `{}`, which the rule does not apply to",
                    owner.name
                );
                return Err(refusal(None, "applies", message));
            }
        }
        if let Some(name) = definitions
            .keys()
            .find(|name| !compiler.definitions_used.contains(*name))
        {
            let mistake = Mistake {
                definition: Some(name.clone()),
                ..Mistake::new(format!("`{name}` is never used"))
            };
            return Err(Refusal {
                check: None,
                key: "let",
                mistake,
            });
        }
        Ok(Self {
            needs,
            groups,
            memos: compiler.memos,
        })
    }
}

fn dialects(rule: &RuleFile, catalog: &Catalog) -> Result<Vec<&'static Dialect>, Refusal> {
    let format = |name: &String| {
        catalog.dialect(name).ok_or_else(|| {
            let known = catalog
                .dialects
                .iter()
                .flat_map(|dialect| dialect.generations.iter().chain([&dialect.name]));
            let hint = did_you_mean(name, known.copied());
            refusal(
                None,
                "applies",
                format!("`{name}` is neither a format nor a generation{hint}"),
            )
        })
    };
    if rule.applies.is_empty() {
        return Err(refusal(
            None,
            "applies",
            "name at least one format or generation",
        ));
    }
    rule.applies.iter().map(format).collect()
}

fn group(
    rule: &RuleFile,
    checks: &[(Option<usize>, &CheckFile)],
    catalog: &Catalog,
    compiler: &mut Compiler<'_>,
) -> Result<Group, Refusal> {
    compiler.unbind_all();
    let own = checks
        .first()
        .and_then(|(index, check)| Some((*index, check.each.as_ref()?)));
    let (owner, each) = own.map_or(
        (None, rule.each.as_deref().unwrap_or_default()),
        |(index, each)| (index, &each[..]),
    );
    let (mut loops, mut has_task) = (Vec::new(), false);
    for written in each {
        let spelt_out = [written.as_str()];
        for text in catalog
            .loops()
            .find(|it| it.0 == written)
            .map_or(&spelt_out[..], |it| it.1)
        {
            let is_name = |name: &str| {
                !name.is_empty()
                    && name
                        .chars()
                        .all(|it| it.is_ascii_alphanumeric() || it == '_')
            };
            let Some((name, list)) = text
                .split_once(" in ")
                .filter(|(name, _)| is_name(name.trim()))
            else {
                let names = catalog
                    .loops()
                    .map(|it| it.0)
                    .collect::<Vec<_>>()
                    .join(", ");
                return Err(refusal(
                    owner,
                    "each",
                    format!("write `NAME in LIST`, or one of {names}"),
                ));
            };
            loops.push(
                Entry {
                    check: owner,
                    key: "each",
                    text: list,
                }
                .compile(|list| compiler.bind(name.trim(), list))?,
            );
            has_task |= name.trim() == "task";
        }
    }
    let (when, require) = (
        condition(None, "when", &rule.when, compiler)?,
        condition(None, "require", &rule.require, compiler)?,
    );
    let has_requirement =
        require.is_some() || checks.iter().all(|(_, check)| check.require.is_some());
    let checks = checks
        .iter()
        .map(|(index, file)| check(rule, *index, file, has_task, compiler))
        .collect::<Result<_, _>>()?;
    Ok(Group {
        loops,
        when,
        require,
        checks,
        has_requirement,
    })
}

fn condition(
    check: Option<usize>,
    key: &'static str,
    text: &Option<String>,
    compiler: &mut Compiler<'_>,
) -> Result<Option<Node>, Refusal> {
    Entry::of(check, key, text)
        .map(|entry| entry.compile(|text| compiler.condition(text)))
        .transpose()
}

fn check(
    rule: &RuleFile,
    index: Option<usize>,
    check: &CheckFile,
    has_task: bool,
    compiler: &mut Compiler<'_>,
) -> Result<Check, Refusal> {
    if check.require.is_some() && rule.require.is_some() {
        return Err(refusal(
            index,
            "require",
            "give `require` on the rule or on its checks, not on both",
        ));
    }
    let conditions = [&rule.when, &rule.require, &check.when, &check.require];
    if conditions.iter().all(|it| it.is_none()) && rule.each.is_none() && check.each.is_none() {
        return Err(refusal(
            index,
            "when",
            "this would fire on every plan; add `when` or `require`",
        ));
    }
    let missing = |key| refusal(index, key, format!("`{key}` is missing"));
    let inherited = |key, own, shared| Entry::of(index, key, own).or(Entry::of(None, key, shared));

    let mut template = |key, own, shared| {
        inherited(key, own, shared)
            .map(|entry| entry.compile(|text| Template::compile(text, compiler)))
            .transpose()
    };
    let message =
        template("message", &check.message, &rule.message)?.ok_or_else(|| missing("message"))?;
    let help = template("help", &check.help, &rule.help)?.ok_or_else(|| missing("help"))?;
    let file = template("file", &check.file, &rule.file)?;
    let label = template("label", &check.label, &rule.label)?;
    let see_label = template("see-label", &check.see_label, &rule.see_label)?;

    let mut place = |key, own, shared| {
        inherited(key, own, shared)
            .map(|entry| entry.compile(|text| Ok(compiler.expression(text)?.0)))
            .transpose()
    };
    let (at, see) = (
        place("at", &check.at, &rule.at)?,
        place("see", &check.see, &rule.see)?,
    );
    let task = place("task", &check.task, &rule.task)?;
    let task = task.or_else(|| {
        has_task
            .then(|| compiler.expression("task.id").ok())
            .flatten()
            .map(|(node, _)| node)
    });

    Ok(Check {
        level: check.level.or(rule.level).ok_or_else(|| missing("level"))?,
        when: condition(index, "when", &check.when, compiler)?,
        require: condition(index, "require", &check.require, compiler)?,
        merge: check.merge.or(rule.merge).unwrap_or(false),
        only_if_undecided: check
            .only_if_undecided
            .or(rule.only_if_undecided)
            .unwrap_or(false),
        task,
        at,
        file,
        label,
        see,
        see_label,
        message,
        help,
    })
}
