//! Any bytes inside a sound PEM block, which mutations of the text alone would seldom produce.

#![no_main]

use gcpcerts_fuzz::{check_pem, seed, specimens, wrap};
use libfuzzer_sys::fuzz_target;

fuzz_target!(init: seed("der", specimens().into_iter().map(|(_, der)| der)), |der: &[u8]| {
    check_pem(&wrap("CERTIFICATE", der));
    check_pem(&wrap("PRIVATE KEY", der));
});
