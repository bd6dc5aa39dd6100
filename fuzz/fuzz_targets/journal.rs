#![no_main]

use plancheck_fuzz::{LEDGER, check_with};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check_with(LEDGER, &["journal.ndjson"], data);
    check_with(
        &[("task_plan.md", b"### Phase 1: Work\n**Status:** pending\n")],
        &["ledger-main.jsonl"],
        data,
    );
});
