//! Lengths of time: `1814400s`, `1814400.0s`, `504h` and `21d` are one value.

use std::time::Duration;

use crate::model::{Canonical, Format, Scope};

/// Far more than any real duration needs, and too short to overflow one.
const LONGEST_TEXT: usize = 24;

/// Its standard spelling is seconds with an `s`, as the API writes durations.
pub struct DurationFormat;

impl Format for DurationFormat {
    fn parse(&self, text: &str, _: &dyn Scope) -> Result<Canonical, String> {
        Ok(format!("{}s", parse_duration(text)?.as_secs_f64()).into())
    }
}

pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let text = Some(text.trim()).filter(|text| text.len() <= LONGEST_TEXT);
    text.and_then(|text| humantime::parse_duration(text).ok())
        .ok_or("is not a duration. Give a number with its unit, such as 2592000s, 720h or 30d")
}
