//! The schemas of the JSON records, and the versions that their URLs give.

use crate::facts::UNKNOWN_GENERATION;
use crate::syntax::json::Document;
use crate::syntax::schema::schemas;

schemas! {
    MANIFEST_V1 = "rules/schemas/manifest-v1.json";
    MANIFEST_V2 = "rules/schemas/manifest-v2.json";
    STATE_V1 = "rules/schemas/state-v1.json";
    STATE_V2 = "rules/schemas/state-v2.json";
    RECEIPT = "rules/schemas/receipt.json";
    HAND_OFF = "rules/schemas/hand-off.json";
    MANIFEST_V6 = "rules/schemas/manifest-v6.json";
    CONTRACT = "rules/schemas/contract.json";
    EVENT = "rules/schemas/event.json";
    SNAPSHOT = "rules/schemas/snapshot.json";
}

/// The version in a record's `schema` URL, if that is of this kind.
pub fn version_of(document: &Document<'_>, kind: &str) -> Option<i64> {
    version_in_url(document.value["schema"].as_str()?, kind)
}

/// 5 for `…/plan-state/v5.json`.
pub fn version_in_url(url: &str, kind: &str) -> Option<i64> {
    let digits = url
        .strip_prefix("https://deepworkplan.com/schema/")?
        .strip_prefix(kind)?
        .strip_prefix("/v")?
        .strip_suffix(".json")?;
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(digits.parse().unwrap_or(i64::MAX))
}

/// The generation whose records have this version.
pub fn generation(version: i64) -> &'static str {
    match version {
        1 => "v1",
        2 => "v2",
        5 => "v5",
        6 => "v6",
        7 => "v7",
        8 => "v8",
        _ => UNKNOWN_GENERATION,
    }
}
