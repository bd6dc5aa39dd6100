#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| plancheck::fuzzing::commands(text));
