//! Makes text from outside safe and short enough to show on a terminal.
//!
//! Certificates, servers and programs all supply text that ends up in messages.

use std::borrow::Cow;

/// The most problems or warnings that one call reports.
const MOST_MESSAGES: usize = 20;
/// Longer than any legal name of an object.
const LONGEST_WORD: usize = 300;
const LONGEST_LINE: usize = 2000;
const MOST_LINES: usize = 100;

/// `text` with nothing in it that a terminal or Pulumi would act on.
///
/// Control characters other than a newline are replaced, and so are those that reorder text. Pulumi
/// takes `<{%` for the start of a colour, and crashes on one that it does not know.
pub fn neutralise(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        (c.is_control() && c != '\n')
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) && !text.contains("<{%") {
        return text.into();
    }
    text.replace(is_active, "\u{fffd}").replace("<{%", "<{ %").into()
}

/// Cuts the middle out of whatever is too long. The end stays, since that is where a remedy is.
pub(super) fn shorten(text: &str) -> String {
    let shorten_line = |line: &str| {
        let words: Vec<_> =
            line.split(' ').map(|word| without_middle(word, LONGEST_WORD)).collect();
        without_middle(&words.join(" "), LONGEST_LINE).into_owned()
    };
    let mut lines: Vec<_> = text.split('\n').map(shorten_line).collect();
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES / 2..=lines.len() - MOST_LINES / 2, ["…".to_owned()]);
    }
    lines.join("\n")
}

/// The first few of `messages`, and one that says how many more there are.
pub fn first_few(mut messages: Vec<String>) -> Vec<String> {
    if messages.len() > MOST_MESSAGES {
        let more = messages.split_off(MOST_MESSAGES).len();
        messages.push(format!("and {more} more. Fix those above to see the rest"));
    }
    messages
}

fn without_middle(text: &str, longest: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= longest {
        return text.into();
    }
    let kept = longest / 3;
    text.chars().take(kept).chain(['…']).chain(text.chars().skip(length - kept)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_or_pulumi_acts_on_is_left() {
        let text = "a\x1b[2J\u{9b}\r\u{202e}b<{%oops%}>\nMüller";
        assert_eq!(neutralise(text), "a\u{fffd}[2J\u{fffd}\u{fffd}\u{fffd}b<{ %oops%}>\nMüller");
    }

    #[test]
    fn a_huge_message_keeps_its_start_and_its_remedy() {
        for filler in ["x", "x ", "x\n"] {
            let shown = shorten(&format!("labels.{} is bad. Remove it", filler.repeat(1 << 18)));
            assert!(shown.starts_with("labels.x") && shown.ends_with(" is bad. Remove it"));
            assert!(shown.len() < LONGEST_LINE, "{}", shown.len());
        }
    }
}
