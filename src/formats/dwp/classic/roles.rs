//! Tells the closing tasks from ordinary work, by file name or title.

use super::facts::Readme;
use super::record::Records;
use crate::facts::Fact;
use crate::syntax::labels::key;
use crate::syntax::vocabulary::Vocabulary;

pub const WORK: &str = "work";
const FINAL_REVIEW: &str = "final_review";

const ROLES: [(&str, &str); 4] = [
    ("roles.final-review", FINAL_REVIEW),
    ("roles.security-review", "security_review"),
    ("roles.skills-discovery", "skills_discovery"),
    ("roles.executive-report", "executive_report"),
];

pub fn role(vocabulary: &Vocabulary, title: &str, file: Option<&str>) -> &'static str {
    let role_of = |words: &str| vocabulary.lookup_opening(&ROLES, &key(words));
    if let Some((_, slug)) = file.and_then(|file| file.split_once(".task_"))
        && let Some(role) = role_of(slug.trim_end_matches(".md"))
    {
        return role;
    }
    role_of(title).unwrap_or(WORK)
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
