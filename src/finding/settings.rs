//! What a run was configured to leave out, which every report states.

use serde::Serialize;

use crate::facts::proof::Proof;
use crate::text::counted;

/// One configuration in force, with the flags on top.
#[derive(Clone, Serialize)]
pub struct Settings {
    /// `None` without a configuration file.
    pub path: Option<String>,
    /// The file was read as the base has it.
    pub at_base: bool,
    pub rules_off: usize,
    /// How many rules that could withhold a pass give only warnings.
    pub rules_lowered: usize,
    #[serde(skip)]
    pub required_proof: Option<Proof>,
}

impl Settings {
    pub fn is_lenient(&self) -> bool {
        self.rules_off + self.rules_lowered > 0
    }

    /// There is nothing to say unless a rule is turned off or lowered.
    pub fn sentence(&self) -> Option<String> {
        let source = match &self.path {
            _ if !self.is_lenient() => return None,
            Some(path) if self.at_base => format!("The configuration is the base's {path}"),
            Some(path) => format!("The configuration is {path}"),
            None => "The configuration comes from the flags alone".to_owned(),
        };
        let off =
            (self.rules_off > 0).then(|| format!("{} turned off", counted(self.rules_off, "rule")));
        let lowered = (self.rules_lowered > 0).then(|| {
            format!(
                "{} lowered to warnings",
                counted(self.rules_lowered, "rule")
            )
        });
        let changes: Vec<String> = off.into_iter().chain(lowered).collect();
        Some(format!("{source}, with {}.", changes.join(" and ")))
    }
}
