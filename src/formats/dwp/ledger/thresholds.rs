//! The numbers of `rules/data/ledger.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::bundle;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Thresholds {
    pub lock_lifetime_seconds: i64,
}

pub static THRESHOLDS: LazyLock<Thresholds> =
    LazyLock::new(|| serde_json::from_str(bundle::LEDGER).unwrap_or_default());

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_file_is_read() {
        serde_json::from_str::<Thresholds>(bundle::LEDGER).unwrap();
    }
}
