//! Projects, which go by an id and by a number. Only evidence can tell that the two are one.

use std::collections::BTreeMap;

/// A project's id or number, without the `projects/` that people sometimes leave on it.
pub fn project(text: &str) -> Result<&str, &'static str> {
    let text = text.trim();
    let project = text.strip_prefix("projects/").unwrap_or(text);
    let is_legal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.:".contains(c);
    if project.starts_with(char::is_alphanumeric) && project.chars().all(is_legal) {
        return Ok(project);
    }
    Err(
        "is not a project id or number. `gcloud projects list` shows both; a display name is neither",
    )
}

pub fn is_project_number(project: &str) -> bool {
    project.bytes().all(|byte| byte.is_ascii_digit())
}

/// An id met a number, and nothing known says whether they are the same project.
#[derive(Debug, PartialEq, Eq)]
pub struct Undecided {
    pub id: String,
    pub number: String,
}

/// The numbers known for project ids.
#[derive(Clone, Debug, Default)]
pub struct ProjectNumbers(BTreeMap<String, String>);

impl ProjectNumbers {
    /// Notes that two spellings are one project, unless something is known of either already.
    pub fn learn(&mut self, a: &str, b: &str) {
        if let Err(Undecided { id, number }) = self.same(a, b) {
            self.0.insert(id, number);
        }
    }

    /// Notes a project's number on the word of Resource Manager, which is final.
    pub fn confirm(&mut self, id: &str, number: &str) {
        self.0.insert(id.to_owned(), number.to_owned());
    }

    pub fn same(&self, a: &str, b: &str) -> Result<bool, Undecided> {
        let (id, number) = match (is_project_number(a), is_project_number(b)) {
            (false, true) => (a, b),
            (true, false) => (b, a),
            _ => return Ok(a == b),
        };
        match (self.0.get(id), self.id_of(number)) {
            (Some(known), _) => Ok(known == number),
            (None, Some(_)) => Ok(false),
            (None, None) => Err(Undecided { id: id.to_owned(), number: number.to_owned() }),
        }
    }

    pub fn id_of(&self, number: &str) -> Option<&str> {
        self.pairs().find(|(_, known)| *known == number).map(|(id, _)| id)
    }

    /// Each id with its number.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(id, number)| (id.as_str(), number.as_str()))
    }
}
