//! Spells certificates and keys as people really have them.

use serde_json::{Value, json};

use super::Speller;
use crate::pki::{Block, PKI};

impl Speller {
    /// The chain of the named certificates, and its leaf's key.
    pub(super) fn pair<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> (String, String) {
        let mut certificates: Vec<_> = names.map(|name| PKI.certificate(name)).collect();
        certificates.sort_by_key(|certificate| certificate.facts.key.is_none());
        let key = &PKI.keys[certificates[0].facts.key.expect("a chain has a leaf")];
        let key = &key.encodings[self.roll(2)];
        let mut chain: Vec<_> = certificates.iter().map(|certificate| &certificate.block).collect();
        if self.roll(5) == 4 {
            chain.push(chain[0]);
        }
        self.shuffle(&mut chain);
        if self.roll(5) == 4 {
            chain.push(key);
            let combined = self.file(&chain);
            return (combined.clone(), combined);
        }
        (self.file(&chain), self.file(&[key]))
    }

    /// A trust config's entries for the named certificates: one each, or one bundle.
    pub(super) fn certificate_list<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Value {
        let mut blocks: Vec<_> = names.map(|name| &PKI.certificate(name).block).collect();
        if blocks.is_empty() {
            return Value::Null;
        }
        self.shuffle(&mut blocks);
        let per_entry = if self.roll(3) == 2 { blocks.len() } else { 1 };
        blocks.chunks(per_entry).map(|entry| json!({"pemCertificate": self.file(entry)})).collect()
    }

    fn file(&mut self, blocks: &[&Block]) -> String {
        let style = self.roll(10);
        let dress = |block: &&Block| match style {
            1 => block.pem.replace('\n', "\r\n"),
            2 => format!("\u{feff}{}", block.pem),
            3 => block.pem.replace('\n', "  \n\n    "),
            4 => block.wrapped(76),
            5 => block.pem.trim_end().into(),
            6 => block.pem.replace('\n', " "),
            7 => block.pem.replace('\n', "\\n"),
            8 => format!("Bag Attributes\n    localKeyID: 01 00 00 00\n{}", block.pem),
            _ => block.pem.clone(),
        };
        blocks.iter().map(dress).collect()
    }
}
