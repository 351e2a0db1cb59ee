//! Property paths in Pulumi's syntax: `a.b`, `a[0]`, `a["x.y/z"]`, `a[*]`.

use std::fmt;

/// Locates one value inside a resource's properties.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// A property of an object.
    Key(String),
    /// An element of a list.
    Index(usize),
    /// Every property or element.
    Any,
}

impl Path {
    /// The path through these properties.
    pub fn of(keys: &[&str]) -> Self {
        keys.iter().map(|key| Step::Key((*key).to_owned())).collect()
    }

    /// Reads a path as the `ignoreChanges` option spells it.
    pub fn parse(text: &str) -> Option<Self> {
        let mut steps = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            if !steps.is_empty() {
                rest = rest.strip_prefix('.').unwrap_or(rest);
            }
            let (step, after) = next_step(rest)?;
            steps.push(step);
            rest = after;
        }
        (!steps.is_empty()).then_some(Self(steps))
    }

    /// The steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The top-level property that the path starts with.
    pub fn root(&self) -> &str {
        match self.0.first() {
            Some(Step::Key(key)) => key,
            _ => "",
        }
    }

    /// This path, one step longer.
    pub fn then(&self, step: Step) -> Self {
        self.0.iter().cloned().chain([step]).collect()
    }

    /// This path, continued into a property.
    pub fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.to_owned()))
    }

    /// This path, continued into a list's element.
    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    /// Whether `other` is this path or lies beneath it.
    pub fn covers(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len()
            && self
                .0
                .iter()
                .zip(&other.0)
                .all(|(ours, theirs)| *ours == Step::Any || ours == theirs)
    }
}

fn next_step(text: &str) -> Option<(Step, &str)> {
    if let Some(quoted) = text.strip_prefix("[\"") {
        let mut key = String::new();
        let mut chars = quoted.chars();
        loop {
            match chars.next()? {
                '"' => break,
                '\\' if chars.as_str().starts_with('"') => key.extend(chars.next()),
                other => key.push(other),
            }
        }
        return Some((named(key), chars.as_str().strip_prefix(']')?));
    }
    if let Some(bracketed) = text.strip_prefix('[') {
        let (index, rest) = bracketed.split_once(']')?;
        let step = if index == "*" { Step::Any } else { Step::Index(index.parse().ok()?) };
        return Some((step, rest));
    }
    let (key, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    (!key.is_empty()).then(|| (named(key.to_owned()), rest))
}

fn named(key: String) -> Step {
    if key == "*" { Step::Any } else { Step::Key(key) }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Any => f.write_str("[*]")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                // Quotes cannot hold a final backslash, but a bare key can.
                Step::Key(key) if is_plain(key) || key.ends_with('\\') => {
                    write!(f, "{}{key}", if position == 0 { "" } else { "." })?;
                }
                Step::Key(key) => write!(f, "[\"{}\"]", key.replace('"', "\\\""))?,
            }
        }
        Ok(())
    }
}

fn is_plain(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_spelling_of_a_step_is_read() {
        let path = Path::parse(r#"a.b[0]["x.y/\"z"].*[*]"#).unwrap();
        let expected =
            Path::of(&["a", "b"]).index(0).key("x.y/\"z").then(Step::Any).then(Step::Any);
        assert_eq!(path, expected);
        for text in ["", ".a", "a.", "a..b", "a[", "a[x]", "a[\"b", "a[-1]"] {
            assert_eq!(Path::parse(text), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn what_is_read_is_written_back(text in r#"[ab.\[\]"\\*0/ -]{0,12}"#) {
            if let Some(path) = Path::parse(&text) {
                prop_assert_eq!(Path::parse(&path.to_string()), Some(path));
            }
        }
    }
}
