//! Property paths: one that parses is displayed as text that parses to the same path.

#![no_main]

use gcpcerts::Path;
use gcpcerts_fuzz::seed;
use libfuzzer_sys::fuzz_target;

const PATHS: [&str; 3] = ["a.b[0].c", r#"labels["x.y/\"z\""]"#, "a[*].*"];

fuzz_target!(init: seed("path", PATHS), |text: &str| {
    if let Some(path) = Path::parse(text) {
        assert_eq!(Path::parse(&path.to_string()).as_ref(), Some(&path), "displayed as {path}");
        assert!(path.covers(&path));
    }
});
