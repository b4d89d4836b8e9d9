#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| shadeloom_fuzz::check_and_draw("input.tscn", bytes));
