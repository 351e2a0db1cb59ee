//! Resource names: an id has one spelling, and no reference can put more than a path into a URL.

#![no_main]

use gcpcerts::Name;
use gcpcerts_fuzz::seed;
use libfuzzer_sys::fuzz_target;

const SERVICE: &str = "certificatemanager.googleapis.com";
const NAMES: [&str; 3] = [
    "projects/example.com:p/locations/global/certificateMaps/m/certificateMapEntries/e",
    "//certificatemanager.googleapis.com/projects/123/locations/global/certificates/c",
    "https://certificatemanager.googleapis.com/v1/projects/p/locations/us-east1/trustConfigs/t",
];

fuzz_target!(init: seed("name", NAMES), |text: &str| {
    let reference = Name::parse_reference(text, SERVICE);
    if let Some(name) = Name::parse(text) {
        assert_eq!(name.to_string(), text);
        assert_eq!(reference, Some(name));
    }
    if let Some(name) = reference {
        let id = name.to_string();
        assert!(text.trim().ends_with(&id));
        assert!(!id.contains(['?', '#', '%', '\\', ' ']));
        assert!(id.split('/').all(|segment| !matches!(segment, "" | "." | "..")));
        assert_eq!(Name::parse(&id), Some(name));
    }
});
