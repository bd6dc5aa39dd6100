//! Compiles a rule file into checks.

use std::collections::BTreeMap;

use super::file::{Keys, Level, RuleFile};
use super::fix::FixProgram;
use super::loops::split_binding;
use super::outline::{CheckOutline, RuleError, Table};
use crate::engine::expr::{Compiler, ExprError, Library, Node, Template, Term};
use crate::facts::{Catalog, Dialect};
use crate::text::did_you_mean;

/// How much of a rule is compiled. Most rules find nothing in most plans, and so never need their wording.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Needs,
    Conditions,
    Whole,
}

pub struct Program {
    pub needs: Option<Node>,
    pub checks: Vec<Check>,
}

/// One independent check. For each subject, the first branch that fires gives the finding.
pub struct Check {
    pub loops: Vec<Node>,
    pub condition: Condition,
    pub branches: Vec<Branch>,
    /// Every branch comes down to a `require` or a `forbid`.
    pub has_requirement: bool,
}

/// It fires if every `when` holds and the requirement, if there is one, does not.
#[derive(Default)]
pub struct Condition {
    pub when: Vec<Node>,
    pub requirement: Option<Node>,
}

pub struct Branch {
    pub level: Level,
    pub condition: Condition,
    /// Only a whole program has it.
    pub wording: Option<Box<Wording>>,
}

/// What a finding says, and where.
pub struct Wording {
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
    pub fix: Option<FixProgram>,
}

impl Program {
    pub(super) fn compile(
        rule: &RuleFile,
        library: &Library,
        is_teams: bool,
        extent: Extent,
    ) -> Result<Self, RuleError> {
        let top = Table::of_rule(rule);
        if let Some(fault) = rule.version_fault() {
            return Err(top.refuse("version", fault));
        }
        rule.check_nesting()?;
        let dialects =
            dialects(rule, &library.catalog).map_err(|message| top.refuse("applies", message))?;
        let definitions: BTreeMap<String, Term> = rule
            .definitions
            .iter()
            .map(|(key, expression)| Term::from_let(key, expression))
            .collect();
        let mut builder = Builder {
            compiler: Compiler::new(library, &definitions, is_teams),
            catalog: &library.catalog,
            extent,
        };

        let needs = builder.key(&top, "needs", rule.needs.as_deref(), Compiler::condition)?;
        let mut checks = Vec::new();
        if extent != Extent::Needs {
            for outline in rule.outline() {
                checks.push(builder.check(&outline)?);
            }
        }
        if extent == Extent::Whole {
            builder
                .check_facts_apply(&dialects)
                .map_err(|message| top.refuse("applies", message))?;
            builder
                .check_all_used(&definitions)
                .map_err(|error| top.error("let", error))?;
        }
        Ok(Self { needs, checks })
    }
}

fn dialects(rule: &RuleFile, catalog: &Catalog) -> Result<Vec<&'static Dialect>, String> {
    if rule.applies.is_empty() {
        return Err("name at least one format or generation".to_owned());
    }
    let is_unknown = |name: &&String| !catalog.names().any(|known| known == *name);
    if let Some(name) = rule.applies.iter().find(is_unknown) {
        let hint = did_you_mean(name, catalog.names());
        return Err(format!(
            "`{name}` is neither a format nor a generation{hint}"
        ));
    }
    let names = catalog.spelt_out(&rule.applies).into_iter();
    Ok(names.filter_map(|name| catalog.dialect(name)).collect())
}

struct Builder<'a> {
    compiler: Compiler<'a>,
    catalog: &'a Catalog,
    extent: Extent,
}

impl<'a> Builder<'a> {
    /// Compiles the text of one key, and places whatever is wrong with it.
    fn key<T>(
        &mut self,
        table: &Table<'_>,
        key: &'static str,
        text: Option<&str>,
        compile: impl FnOnce(&mut Compiler<'a>, &str) -> Result<T, ExprError>,
    ) -> Result<Option<T>, RuleError> {
        let compiled = text.map(|text| compile(&mut self.compiler, text));
        compiled
            .transpose()
            .map_err(|error| table.error(key, error))
    }

    /// Compiles a key from the innermost table that gives it.
    fn inherited<'f, T>(
        &mut self,
        tables: &[&Table<'f>],
        key: &'static str,
        text: fn(&Keys<'f>) -> Option<&'f str>,
        compile: fn(&mut Compiler<'a>, &str) -> Result<T, ExprError>,
    ) -> Result<Option<T>, RuleError> {
        match tables.iter().find(|table| text(&table.keys).is_some()) {
            Some(table) => self.key(table, key, text(&table.keys), compile),
            None => Ok(None),
        }
    }

    fn check(&mut self, outline: &CheckOutline<'_>) -> Result<Check, RuleError> {
        self.compiler.unbind_all();
        let mut loops = Vec::new();
        if let Some(table) = &outline.subjects {
            loops = self.loops(table)?;
        }
        let mut condition = Condition::default();
        for table in &outline.shared {
            self.add_conditions(table, &mut condition)?;
        }
        let mut branches = Vec::new();
        for tables in outline.branches() {
            let [innermost, ..] = tables[..] else {
                continue;
            };
            check_conditions(innermost, &tables)?;
            let mut branch = self.branch(innermost, &tables)?;
            if !outline.alternatives.is_empty() {
                self.add_conditions(innermost, &mut branch.condition)?;
            }
            branches.push(branch);
        }
        let has_requirement = condition.requirement.is_some()
            || branches
                .iter()
                .all(|branch| branch.condition.requirement.is_some());
        Ok(Check {
            loops,
            condition,
            branches,
            has_requirement,
        })
    }

    fn loops(&mut self, table: &Table<'_>) -> Result<Vec<Node>, RuleError> {
        let mut lines: Vec<&str> = Vec::new();
        for written in table.keys.each.unwrap_or_default() {
            match self.catalog.loops().find(|(name, _)| name == written) {
                Some((_, spelt_out)) => lines.extend(*spelt_out),
                None => lines.push(written),
            }
        }
        let mut loops = Vec::new();
        for line in lines {
            let compiled = if let Some((name, list)) = split_binding(line, " in ") {
                self.key(table, "each", Some(list), |compiler, list| {
                    compiler.bind_items(name, list)
                })?
            } else if let Some((name, value)) = split_binding(line, " = ") {
                self.key(table, "each", Some(value), |compiler, value| {
                    compiler.bind_value(name, value)
                })?
            } else {
                let names: Vec<&str> = self.catalog.loops().map(|(name, _)| *name).collect();
                let message = format!(
                    "write `NAME in LIST`, `NAME = VALUE`, or one of {}",
                    names.join(", ")
                );
                return Err(table.refuse("each", message));
            };
            loops.extend(compiled);
        }
        Ok(loops)
    }

    fn add_conditions(
        &mut self,
        table: &Table<'_>,
        condition: &mut Condition,
    ) -> Result<(), RuleError> {
        let mut compile = |key, text| self.key(table, key, text, Compiler::condition);
        condition.when.extend(compile("when", table.keys.when)?);
        if let Some(required) = compile("require", table.keys.require)? {
            condition.requirement = Some(required);
        }
        if let Some(forbidden) = compile("forbid", table.keys.forbid)? {
            condition.requirement = Some(Node::Not(Box::new(forbidden)));
        }
        Ok(())
    }

    fn branch(
        &mut self,
        innermost: &Table<'_>,
        tables: &[&Table<'_>],
    ) -> Result<Branch, RuleError> {
        let mut wording = None;
        if self.extent == Extent::Whole {
            wording = Some(Box::new(self.wording(innermost, tables)?));
        }
        let level = tables.iter().find_map(|table| table.keys.level);
        Ok(Branch {
            level: level.ok_or_else(|| innermost.refuse("level", "`level` is missing"))?,
            condition: Condition::default(),
            wording,
        })
    }

    fn wording(
        &mut self,
        innermost: &Table<'_>,
        tables: &[&Table<'_>],
    ) -> Result<Wording, RuleError> {
        let missing = |key| innermost.refuse(key, format!("`{key}` is missing"));
        let is_set = |flag: fn(&Keys<'_>) -> Option<bool>| {
            tables.iter().find_map(|table| flag(&table.keys)) == Some(true)
        };
        let message = self.inherited(tables, "message", |keys| keys.message, Template::compile)?;
        let help = self.inherited(tables, "help", |keys| keys.help, Template::compile)?;
        let mut task = self.inherited(tables, "task", |keys| keys.task, expression)?;
        if task.is_none() && self.compiler.is_bound("task") {
            task = expression(&mut self.compiler, "task.id").ok();
        }
        Ok(Wording {
            message: message.ok_or_else(|| missing("message"))?,
            help: help.ok_or_else(|| missing("help"))?,
            task,
            at: self.inherited(tables, "at", |keys| keys.at, expression)?,
            file: self.inherited(tables, "file", |keys| keys.file, Template::compile)?,
            label: self.inherited(tables, "label", |keys| keys.label, Template::compile)?,
            see: self.inherited(tables, "see", |keys| keys.see, expression)?,
            see_label: self.inherited(
                tables,
                "see-label",
                |keys| keys.see_label,
                Template::compile,
            )?,
            fix: self.fix(tables)?,
            merge: is_set(|keys| keys.merge),
            only_if_undecided: is_set(|keys| keys.only_if_undecided),
        })
    }

    fn fix(&mut self, tables: &[&Table<'_>]) -> Result<Option<FixProgram>, RuleError> {
        for table in tables {
            if let Some(fix) = table.keys.fix {
                let program = fix.compile(&mut self.compiler);
                return program.map(Some).map_err(|error| table.error("fix", error));
            }
        }
        Ok(None)
    }

    fn check_all_used(&self, definitions: &BTreeMap<String, Term>) -> Result<(), ExprError> {
        let is_unused = |name: &&String| !self.compiler.definitions_used.contains(name);
        let Some(unused) = definitions.keys().find(is_unused) else {
            return Ok(());
        };
        let mut error = ExprError::new(format!("`{unused}` is never used"));
        error.definition = Some(unused.clone());
        Err(error)
    }

    /// A fact of a format that the rule does not apply to would always be absent.
    fn check_facts_apply(&self, dialects: &[&Dialect]) -> Result<(), String> {
        for (part, name) in &self.compiler.parts_used {
            let has_part = |dialect: &&Dialect| dialect.parts.contains(part);
            if let Some(owner) = self.catalog.dialects.iter().copied().find(has_part)
                && !dialects.iter().any(has_part)
            {
                return Err(format!(
                    "`{name}` is a fact of `{}`, which the rule does not apply to",
                    owner.name
                ));
            }
        }
        Ok(())
    }
}

fn expression(compiler: &mut Compiler<'_>, text: &str) -> Result<Node, ExprError> {
    let (node, _) = compiler.expression(text)?;
    Ok(node)
}

fn check_conditions(innermost: &Table<'_>, tables: &[&Table<'_>]) -> Result<(), RuleError> {
    let requirements = tables
        .iter()
        .flat_map(|table| [table.keys.require, table.keys.forbid])
        .flatten()
        .count();
    if requirements > 1 {
        let key = if innermost.keys.forbid.is_some() {
            "forbid"
        } else {
            "require"
        };
        return Err(innermost.refuse(
            key,
            "give one `require` or `forbid`: on the rule or on its checks, not on both",
        ));
    }
    let is_limited = tables
        .iter()
        .any(|table| table.keys.when.is_some() || table.keys.each.is_some());
    if requirements == 0 && !is_limited {
        return Err(innermost.refuse(
            "when",
            "this would fire on every plan; add `when` or `require`",
        ));
    }
    Ok(())
}
