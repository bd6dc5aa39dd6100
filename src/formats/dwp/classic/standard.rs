//! Which version of the standard a plan declares, and which it is held to.

use jiff::Timestamp;

use super::amendment::find_date;
use super::facts::{Manifest, Readme, Standard, Version};
use crate::facts::{Fact, VersionNumber};
use crate::formats::dwp::Newer;
use crate::source::Span;
use crate::syntax::json::Document;
use crate::syntax::labels::leading_number;
use crate::syntax::markdown::Markdown;

/// The last minor version of series 2. A higher one is the skill's package version, written by mistake.
const LAST_OF_SERIES_TWO: i64 = 4;

const OLDEST: VersionNumber = VersionNumber::new(2, 0);

pub struct Declared {
    readme: Option<Version>,
    manifest: Option<Version>,
    migrated_from: Option<Version>,
    pub migrated_on: Option<Timestamp>,
}

impl Declared {
    pub fn read(readme: &Fact<Markdown>, manifest: &Fact<Document<'_>>) -> Self {
        let line = readme.get().and_then(standard_line);
        let migration = line.as_ref().and_then(|(value, span)| {
            Some((
                &value[value.to_ascii_lowercase().find("migrated from")?..],
                span,
            ))
        });
        let spec_version = manifest
            .get()
            .map(|manifest| manifest.root().get("spec_version").text())
            .unwrap_or_default();
        Self {
            readme: line
                .as_ref()
                .and_then(|(value, span)| find_version(value, Some(span.clone()))),
            manifest: spec_version
                .text()
                .and_then(|text| find_version(text, spec_version.span.clone())),
            migrated_from: migration
                .and_then(|(words, span)| find_version(words, Some(span.clone()))),
            migrated_on: migration.and_then(|(words, _)| find_date(words)),
        }
    }

    pub fn check_not_newer(&self, newest: i64) -> Result<(), Newer> {
        let mut versions = [&self.readme, &self.manifest].into_iter().flatten();
        versions.try_for_each(|version| {
            Newer::check(
                Some(version.series),
                newest,
                "the declared standard",
                version.span.clone(),
            )
        })
    }

    pub fn standard(
        &self,
        generation: &str,
        has_final_review: bool,
        readme: &Fact<Readme>,
        manifest: &Fact<Manifest>,
    ) -> Fact<Standard> {
        let declared = self
            .readme
            .as_ref()
            .and_then(number)
            .or_else(|| number(self.manifest.as_ref()?));
        let doubt = readme
            .cause()
            .or(manifest.cause())
            .filter(|_| declared.is_none());
        let names_a_package = [&self.readme, &self.manifest]
            .into_iter()
            .flatten()
            .any(|version| version.series == 2);
        let oldest = match generation {
            "v5" => VersionNumber::new(5, 0),
            "v2" => VersionNumber::new(2, 4),
            _ if names_a_package && has_final_review => VersionNumber::new(2, 3),
            "v1" => VersionNumber::new(2, 2),
            _ => OLDEST,
        };
        let standard = Standard {
            span: self
                .readme
                .as_ref()
                .or(self.manifest.as_ref())
                .and_then(|version| version.span.clone()),
            version: declared.unwrap_or(oldest),
            declared: declared.is_some(),
            readme: readme.then(|_| self.readme.as_ref().map(copy).into()),
            manifest: manifest.then(|_| self.manifest.as_ref().map(copy).into()),
            migrated_from: self.migrated_from.as_ref().map(copy),
        };
        Fact::unless(doubt.filter(|_| generation != "v5"), standard)
    }

    /// The version that work from before the migration is held to.
    pub fn before_migration(&self) -> Option<VersionNumber> {
        self.migrated_from
            .as_ref()
            .map(|version| number(version).unwrap_or(OLDEST))
    }
}

/// The version that a README declares.
pub fn declared_in(readme: &Markdown) -> Option<Version> {
    standard_line(readme).and_then(|(value, span)| find_version(&value, Some(span)))
}

fn standard_line(readme: &Markdown) -> Option<(String, Span)> {
    readme.lines.iter().enumerate().find_map(|(index, line)| {
        let found = line
            .labels(|key| matches!(key, "standard" | "dwp standard").then(|| key.len()))
            .into_iter()
            .next()?;
        let mut value = line.text[found.value].to_owned();
        // A plan can name other standards, such as `Standard: WCAG 2.1`.
        let lower = value.to_ascii_lowercase();
        let is_ours = lower.contains("dwp")
            || lower.contains("deep work")
            || lower.starts_with("spec ")
            || found.label > "standard".len();
        value.extend(
            readme
                .lines
                .get(index + 1)
                .filter(|next| next.continues && next.leading_label().is_none())
                .map(|next| format!(" {}", next.text)),
        );
        is_ours.then(|| (value, readme.span(line)))
    })
}

/// The first `X.Y` or `X.Y.Z` in a text.
pub fn find_version(text: &str, span: Option<Span>) -> Option<Version> {
    let (text, series, minor) = text
        .split(|it: char| !it.is_ascii_digit() && it != '.')
        .find_map(|word| {
            let (series, rest) = leading_number(word)?;
            Some((
                word.trim_end_matches('.'),
                series,
                leading_number(rest.strip_prefix('.')?)?.0,
            ))
        })?;
    Some(Version {
        span,
        text: text.to_owned(),
        series,
        minor,
    })
}

/// `2.4` for 2.4.0, and `None` for a version that the standard never had.
fn number(version: &Version) -> Option<VersionNumber> {
    let exists = matches!(version.series, 4 | 5)
        || (version.series == 2 && version.minor <= LAST_OF_SERIES_TWO);
    exists.then(|| VersionNumber::new(version.series, version.minor))
}

fn copy(version: &Version) -> Version {
    Version {
        span: version.span.clone(),
        text: version.text.clone(),
        ..*version
    }
}
