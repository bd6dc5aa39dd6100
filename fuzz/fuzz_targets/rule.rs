#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| plancheck::fuzzing::rule(text, plancheck_fuzz::FULL));
