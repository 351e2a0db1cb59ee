//! Untidy PEM equals the clean pair.

use proptest::prelude::*;
use rcgen::KeyPair;
use x509_parser::asn1_rs::{Any, FromDer};

use crate::pki::{Chain, PrivateKey};
use crate::testing::{chain, der, key, key_id, leaf, pem};

const P256: &[u8] = &[0x06, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7];

type Spelling = (&'static str, fn(&str) -> String);

const SPELLINGS: [Spelling; 16] = [
    ("byte-order mark", |text| format!("\u{feff}{text}")),
    ("a mark on each block", |text| text.replace("-----BEGIN", "\u{feff}-----BEGIN")),
    ("a mark read as Latin-1", |text| format!("\u{ef}\u{bb}\u{bf}{text}")),
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("indentation", |text| format!("\t{}", text.replace('\n', "\n    "))),
    ("blank lines", |text| text.replace('\n', "\n\n")),
    ("trailing spaces", |text| text.replace('\n', " \u{a0}\n")),
    ("no final newline", |text| text.trim_end().to_owned()),
    ("glued", |text| text.replace('\n', "")),
    ("spaces for newlines", |text| text.replace('\n', " ")),
    ("literal \\n", |text| text.replace('\n', "\\n")),
    ("literal \\r\\n, escaped twice", |text| text.replace('\n', "\\\\r\\\\n")),
    ("quoted", |text| format!("\"{text}\"")),
    ("Bag Attributes", |text| {
        text.replace(
            "-----BEGIN",
            "Bag Attributes\n    localKeyID: 01 02\nsubject=CN = a\n-----BEGIN",
        )
    }),
    ("DH parameters", |text| text.to_owned() + &pem("DH PARAMETERS", &[0x30, 0])),
    ("repeated", |text| text.repeat(2)),
];

#[test]
fn every_spelling_gives_the_clean_pair() {
    let (key, certificates) = chain();
    let clean = certificates.concat();
    let clean_key = PrivateKey::parse(&key.serialize_pem()).unwrap();
    for (name, respell) in SPELLINGS {
        assert_eq!(Chain::parse(&respell(&clean)).unwrap().to_pem(), clean, "{name}");
        let respelled = PrivateKey::parse(&respell(&key.serialize_pem())).unwrap();
        assert!(respelled.expose_pem().unwrap() == clean_key.expose_pem().unwrap(), "{name}");
    }
}

#[test]
fn one_combined_file_serves_for_both_fields() {
    let (key, certificates) = chain();
    let combined =
        format!("{}{}{}", pem("EC PARAMETERS", P256), key.serialize_pem(), certificates.concat());
    let chain = Chain::parse(&combined).unwrap();
    assert_eq!((chain.to_pem(), chain.had_key()), (certificates.concat(), true));
    assert_eq!(key_id(&combined), chain.leaf().key);
}

#[test]
fn trust_settings_are_no_part_of_a_certificate() {
    let (key, [leaf, ..]) = chain();
    let parsed = Chain::parse(&leaf).unwrap();
    let trusted = pem("TRUSTED CERTIFICATE", &[&parsed.leaf().der, &[0x30, 0][..]].concat());
    let beside_key = PrivateKey::parse(&(trusted + &key.serialize_pem())).unwrap();
    assert_eq!(beside_key.certificates_in_file(), [parsed.leaf().fingerprint.as_str()]);
}

#[test]
fn pkcs1_and_sec1_are_spellings_of_pkcs8() {
    let rsa = KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256).unwrap();
    let ec = key();
    let scalar = element(&element(&ec.serialize_der(), 2), 1);
    let sec1 = der(0x30, &[&[2, 1, 1], &der(4, &[&scalar]), &der(0xa0, &[P256])]);
    let pkcs1 = element(&rsa.serialize_der(), 2);
    for (key, text) in [(rsa, pem("RSA PRIVATE KEY", &pkcs1)), (ec, pem("EC PRIVATE KEY", &sec1))] {
        let certificate = Chain::parse(&leaf(&key, &["a.example"], (0, 1))).unwrap();
        let parsed = PrivateKey::parse(&text).unwrap();
        assert_eq!(*parsed.id(), certificate.leaf().key);
        assert!(parsed.expose_pem().unwrap().starts_with("-----BEGIN PRIVATE KEY-----"));
        assert_eq!(key_id(&parsed.expose_pem().unwrap()), *parsed.id());
    }
}

#[test]
fn the_key_chooses_between_leaves_but_never_picks_an_issuer() {
    let (own_key, [own, middle, _]) = chain();
    let text = [leaf(&key(), &["b.example"], (0, 1)), middle.clone(), own.clone()].concat();
    let chain = Chain::parse(&text).unwrap();
    let led = chain.for_key(&key_id(&own_key.serialize_pem())).unwrap();
    assert!(led.to_pem().starts_with(&[own, middle.clone()].concat()) && led.same_as(&chain));
    assert!(chain.for_key(&Chain::parse(&middle).unwrap().leaf().key).is_none());
}

#[test]
fn debug_output_shows_no_key() {
    let key = key();
    let parsed = PrivateKey::parse(&key.serialize_pem()).unwrap();
    assert_eq!(format!("{parsed:?}"), format!("PrivateKey {{ id: {:?}, .. }}", parsed.id()));
}

proptest! {
    #[test]
    fn order_repetition_and_line_width_mean_nothing(
        order in Just(vec![0, 1, 2, 1, 0]).prop_shuffle(),
        width in 1..200_usize,
    ) {
        let (_, certificates) = chain();
        let rewrap = |text: &str| {
            let digits: Vec<_> = text.lines().filter(|line| !line.starts_with('-')).flat_map(str::chars).collect();
            let lines: Vec<String> = digits.chunks(width).map(String::from_iter).collect();
            format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
        };
        let text: String = order.iter().map(|at: &usize| rewrap(&certificates[*at])).collect();
        let parsed = Chain::parse(&text).unwrap();
        prop_assert_eq!(parsed.to_pem(), certificates.concat());
        prop_assert!(!parsed.same_as(&Chain::parse(&certificates[..2].concat()).unwrap()));
    }

    #[test]
    fn a_chain_cut_inside_a_block_is_never_taken_for_a_shorter_one(cut in 6..400_usize) {
        let (_, [leaf, middle, _]) = chain();
        let text: String = leaf.chars().chain(middle.chars().take(cut)).collect();
        prop_assert!(Chain::parse(&text).is_err());
    }
}

/// The contents of one element of a DER sequence.
fn element(sequence: &[u8], index: usize) -> Vec<u8> {
    let mut rest = Any::from_der(sequence).unwrap().1.data;
    for _ in 0..index {
        rest = Any::from_der(rest).unwrap().0;
    }
    Any::from_der(rest).unwrap().1.data.to_vec()
}
