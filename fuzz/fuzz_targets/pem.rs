//! PEM tidying, on any text.

#![no_main]

use gcpcerts_fuzz::{check_pem, seed, specimens, wrap};
use libfuzzer_sys::fuzz_target;

fuzz_target!(init: seed("pem", files()), |bytes: &[u8]| {
    match str::from_utf8(bytes) {
        Ok(text) => check_pem(text),
        // A binary file arrives as text with one character for each byte.
        Err(_) => check_pem(&bytes.iter().copied().map(char::from).collect::<String>()),
    }
});

fn files() -> Vec<Vec<u8>> {
    let specimens = specimens();
    let blocks: Vec<_> = specimens.iter().map(|(label, der)| wrap(label, der)).collect();
    let combined = blocks[..3].concat();
    let untidy = ["\n", "\r\n", " ", "\\n", "\u{feff}\n  "].map(|it| combined.replace('\n', it));
    let texts = blocks.into_iter().chain(untidy).map(String::into_bytes);
    texts.chain(specimens.into_iter().map(|(_, der)| der)).collect()
}
