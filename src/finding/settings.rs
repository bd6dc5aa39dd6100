//! What a run was configured to leave out, which every report states.

use serde::Serialize;

use crate::text::counted;

/// One configuration in force, with the flags on top.
#[derive(Serialize)]
pub struct Settings {
    /// `None` without a configuration file.
    pub path: Option<String>,
    /// The file was read as the base has it.
    pub at_base: bool,
    pub rules_off: usize,
    /// How many rules that could withhold a pass give only warnings.
    pub rules_lowered: usize,
}

impl Settings {
    pub fn is_lenient(&self) -> bool {
        self.rules_off + self.rules_lowered > 0
    }

    /// There is nothing to say of the defaults.
    pub fn sentence(&self) -> Option<String> {
        let source = match &self.path {
            Some(path) if self.at_base => format!("The configuration is the base's {path}"),
            Some(path) => format!("The configuration is {path}"),
            None if self.is_lenient() => "The configuration comes from the flags alone".to_owned(),
            None => return None,
        };
        let mut sentence = format!(
            "{source}, with {} turned off",
            counted(self.rules_off, "rule")
        );
        if self.rules_lowered > 0 {
            sentence += &format!(" and {} lowered to warnings", self.rules_lowered);
        }
        Some(sentence + ".")
    }
}
