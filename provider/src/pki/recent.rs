//! Remembers what the last few texts were parsed to.

use std::collections::VecDeque;

/// How many bytes of text are kept. That is room for a trust store of a few hundred CAs.
const CAPACITY: usize = 512 << 10;

pub struct Recent<T> {
    /// Each text with its result, the latest first.
    results: VecDeque<(Box<str>, T)>,
    /// The bytes in those texts.
    size: usize,
}

impl<T: Clone> Recent<T> {
    pub const fn new() -> Self {
        Self { results: VecDeque::new(), size: 0 }
    }

    pub fn get(&self, text: &str) -> Option<T> {
        self.results.iter().find(|(known, _)| **known == *text).map(|(_, parsed)| parsed.clone())
    }

    pub fn remember(&mut self, text: &str, parsed: &T) {
        self.results.push_front((text.into(), parsed.clone()));
        self.size += text.len();
        while self.size > CAPACITY
            && let Some((oldest, _)) = self.results.pop_back()
        {
            self.size -= oldest.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_text_is_forgotten_and_an_overlong_text_is_never_kept() {
        let (mut recent, texts) =
            (Recent::new(), ["a", "b", "c"].map(|it| it.repeat(CAPACITY / 2)));
        texts.iter().zip(0..).for_each(|(text, number)| recent.remember(text, &number));
        assert_eq!(texts.each_ref().map(|text| recent.get(text)), [None, Some(1), Some(2)]);

        recent.remember(&texts.concat(), &3);
        assert_eq!(recent.get(&texts.concat()), None);
    }
}
