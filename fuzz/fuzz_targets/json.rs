#![no_main]

use plancheck_fuzz::{FULL, LEDGER, check_with};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check_with(
        FULL,
        &["state.json", "analysis_results/FINALIZATION.json"],
        data,
    );
    check_with(FULL, &["manifest.json"], data);
    check_with(LEDGER, &["contract.json"], data);
    check_with(LEDGER, &["state.json"], data);
});
