#![no_main]

use plancheck_fuzz::{FULL, LEDGER, check_with};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check_with(FULL, &["README.md"], data);
    check_with(
        FULL,
        &[
            "1.task_add_csv_export.md",
            "PROGRESS.md",
            "analysis_results/SECURITY_REVIEW.md",
        ],
        data,
    );
    check_with(LEDGER, &["README.md", "PROGRESS.md"], data);
    check_with(&[], &["task_plan.md"], data);
});
