//! Projects. Each has an id and a number, and neither can be worked out from the other.

use std::collections::BTreeMap;

use crate::model::Undecided;

/// An id has at most 30 characters, but an old one may have a domain before it.
const LONGEST: usize = 256;

/// A project's id or number, without the `projects/` that people sometimes leave on it.
pub fn parse_project(text: &str) -> Result<&str, &'static str> {
    let text = text.trim();
    let project = text.strip_prefix("projects/").unwrap_or(text);
    let is_legal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.:".contains(c);
    if project.len() <= LONGEST
        && project.starts_with(char::is_alphanumeric)
        && project.chars().all(is_legal)
    {
        return Ok(project);
    }
    Err(
        "is not a project id or number. `gcloud projects list` shows both; a display name is neither",
    )
}

pub fn is_project_number(project: &str) -> bool {
    project.bytes().all(|byte| byte.is_ascii_digit())
}

/// The numbers that are known for project ids.
#[derive(Clone, Debug, Default)]
pub struct ProjectNumbers {
    by_id: BTreeMap<String, String>,
    /// Whether an id and a number of which nothing is known count as different projects.
    assumes_different: bool,
}

impl ProjectNumbers {
    pub const NONE: Self = Self { by_id: BTreeMap::new(), assumes_different: false };

    /// From now on, [`same`](Self::same) answers "no" where it could not tell before.
    pub fn assume_different(&mut self) {
        self.assumes_different = true;
    }

    /// Notes that two spellings are one project, unless something is known of either already.
    pub fn learn(&mut self, a: &str, b: &str) {
        if let Err(Undecided(id, number)) = self.same(a, b) {
            self.by_id.insert(id, number);
        }
    }

    /// Notes Resource Manager's answer, which overrides whatever was learned before.
    pub fn confirm(&mut self, id: &str, number: &str) {
        self.by_id.insert(id.to_owned(), number.to_owned());
    }

    /// Whether two ids or numbers are one project. [`Undecided`] holds the id, then the number.
    pub fn same(&self, a: &str, b: &str) -> Result<bool, Undecided> {
        let (id, number) = match (is_project_number(a), is_project_number(b)) {
            (false, true) => (a, b),
            (true, false) => (b, a),
            _ => return Ok(a == b),
        };
        match (self.by_id.get(id), self.id_of(number)) {
            (Some(known), _) => Ok(known == number),
            (None, Some(_)) => Ok(false),
            (None, None) if self.assumes_different => Ok(false),
            (None, None) => Err(Undecided(id.to_owned(), number.to_owned())),
        }
    }

    pub fn id_of(&self, number: &str) -> Option<&str> {
        self.pairs().find(|(_, known)| *known == number).map(|(id, _)| id)
    }

    /// Each id with its number.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.by_id.iter().map(|(id, number)| (id.as_str(), number.as_str()))
    }
}
