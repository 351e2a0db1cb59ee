//! Domains, durations, names and projects.

use proptest::prelude::*;

use super::{DomainFormat, DurationFormat};
use crate::google::{Name, ProjectNumbers};
use crate::model::Format;

const SERVICE: &str = "certificatemanager.googleapis.com";

fn standard(format: impl Format, text: &str) -> Result<String, String> {
    format.parse(text, &()).map(|value| value.text().unwrap().to_owned())
}

#[test]
fn unicode_equals_its_punycode() {
    assert_eq!(
        standard(DomainFormat, "*.B\u{fc}cher.Example."),
        Ok("*.xn--bcher-kva.example".into())
    );
}

#[test]
fn what_is_not_a_domain_is_refused() {
    let long_label = format!("{}.example", "a".repeat(64));
    for text in [
        "https://a.example",
        "a.example:443",
        "a..example",
        "a.*.example",
        "*",
        ".",
        "a b",
        &long_label,
    ] {
        assert!(standard(DomainFormat, text).is_err(), "{text}");
    }
}

#[test]
fn what_is_not_a_duration_is_refused() {
    for text in ["1814400", "-5s", "soon", "18446744073709551615s1000ms"] {
        assert!(standard(DurationFormat, text).is_err(), "{text}");
    }
}

#[test]
fn a_name_holds_nothing_that_a_url_would_read() {
    for id in ["..", "a?b", "a#b", "a%2Fb", "a b", "", "a/b/c/d"] {
        assert_eq!(
            Name::parse(&format!("projects/p/locations/global/certificates/{id}")),
            None,
            "{id}"
        );
    }
}

#[test]
fn only_evidence_equates_an_id_with_a_number() {
    let mut numbers = ProjectNumbers::default();
    assert!(numbers.same("mine", "111").is_err());
    numbers.learn("111", "mine");
    let pairs =
        [("mine", "111"), ("mine", "222"), ("other", "111"), ("mine", "other"), ("111", "222")];
    assert_eq!(pairs.map(|(a, b)| numbers.same(a, b).unwrap()), [true, false, false, false, false]);
}

proptest! {
    #[test]
    fn case_and_a_final_dot_mean_nothing(name in "(\\*\\.)?([a-w0-9]{1,9}\\.){1,3}[a-z]{2,5}") {
        prop_assert_eq!(standard(DomainFormat, &format!("{}.", name.to_uppercase())), Ok(name.clone()));
        prop_assert_ne!(standard(DomainFormat, &format!("{name}x")), Ok(name));
    }

    #[test]
    fn a_length_of_time_has_one_form(days in 1..4000_u64) {
        let seconds = days * 86_400;
        for text in [format!("{days}d"), format!("{}h0m0s", days * 24), format!("{seconds}.0s")] {
            prop_assert_eq!(standard(DurationFormat, &text), Ok(format!("{seconds}s")));
        }
        prop_assert_eq!(standard(DurationFormat, &format!("{seconds}.5s")), Ok(format!("{seconds}.5s")));
    }

    #[test]
    fn every_form_of_a_reference_names_the_same_object(project in "[a-z][a-z0-9-]{4,9}", id in "[a-z]{1,9}") {
        let full = format!("projects/{project}/locations/global/certificates/{id}");
        for text in [full.clone(), format!("//{SERVICE}/{full}"), format!("https://{SERVICE}/v1/{full}")] {
            prop_assert_eq!(Name::parse_reference(&text, SERVICE).unwrap().to_string(), full.clone());
        }
        prop_assert_eq!(Name::parse_reference(&format!("//other.example/{full}"), SERVICE), None);
    }
}
