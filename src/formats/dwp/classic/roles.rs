//! Tells the closing tasks from ordinary work, by file name or title.

use super::facts::Readme;
use super::record::Records;
use crate::facts::Fact;
use crate::syntax::labels::key;
use crate::syntax::scan::before;
use crate::syntax::vocabulary::Vocabulary;

pub const WORK: &str = "work";
const FINAL_REVIEW: &str = "final_review";

const ROLES: [(&str, &str); 4] = [
    ("roles.final-review", FINAL_REVIEW),
    ("roles.security-review", "security_review"),
    ("roles.skills-discovery", "skills_discovery"),
    ("roles.executive-report", "executive_report"),
];

/// A task with a file of another name has a closing role only if its title is that role and no more.
pub fn role(vocabulary: &Vocabulary, title: &str, file: Option<&str>) -> &'static str {
    let role = match file.and_then(slug) {
        Some(slug) => role_of_slug(vocabulary, slug)
            .or_else(|| vocabulary.lookup(&ROLES, &key(before(title, &[':', '—', '–'])))),
        None => vocabulary.lookup_opening(&ROLES, &key(title)),
    };
    role.unwrap_or(WORK)
}

pub fn is_work(vocabulary: &Vocabulary, title: &str) -> bool {
    role(vocabulary, title, None) == WORK
}

pub fn is_misnamed(vocabulary: &Vocabulary, role: &str, file: Option<&str>) -> bool {
    role != WORK
        && file
            .and_then(slug)
            .is_some_and(|slug| role_of_slug(vocabulary, slug).is_none())
}

fn slug(file: &str) -> Option<&str> {
    let (_, slug) = file.split_once(".task_")?;
    Some(slug.trim_end_matches(".md"))
}

fn role_of_slug(vocabulary: &Vocabulary, slug: &str) -> Option<&'static str> {
    vocabulary.lookup_opening(&ROLES, &key(slug))
}

pub fn ends_with_final_review(
    vocabulary: &Vocabulary,
    readme: &Fact<Readme>,
    records: &Records,
) -> bool {
    let last_entry = readme.get().and_then(|readme| readme.index.items().last());
    let last_record = records.all.iter().max_by_key(|record| record.id);
    let title = last_entry.map_or("", |entry| &entry.title);
    let file = last_record.and_then(|record| record.file.as_deref());
    role(vocabulary, title, file) == FINAL_REVIEW
}
