//! The words of the six templates. Any of them is accepted in any file.

pub struct Language {
    pub code: &'static str,
    pub phase: &'static str,
    pub label: &'static str,
    pub goal: &'static str,
    pub current_phase: &'static str,
}

pub static LANGUAGES: [Language; 6] = [
    Language {
        code: "en",
        phase: "Phase",
        label: "**Status:**",
        goal: "Goal",
        current_phase: "Current Phase",
    },
    Language {
        code: "de",
        phase: "Phase",
        label: "**Status:**",
        goal: "Ziel",
        current_phase: "Aktuelle Phase",
    },
    Language {
        code: "es",
        phase: "Fase",
        label: "**Estado:**",
        goal: "Objetivo",
        current_phase: "Fase Actual",
    },
    Language {
        code: "zh",
        phase: "阶段",
        label: "**状态：**",
        goal: "目标",
        current_phase: "当前阶段",
    },
    Language {
        code: "zht",
        phase: "階段",
        label: "**狀態：**",
        goal: "目標",
        current_phase: "目前階段",
    },
    Language {
        code: "ar",
        phase: "المرحلة",
        label: "**الحالة:**",
        goal: "الهدف",
        current_phase: "المرحلة الحالية",
    },
];

impl Language {
    /// The label without its stars and colon.
    pub fn status_word(&self) -> &'static str {
        self.label.trim_matches(['*', ':', '：'])
    }
}
