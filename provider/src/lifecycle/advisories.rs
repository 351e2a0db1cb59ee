//! The warnings that fields declare, for values that are accepted although they are suspect.

use crate::model::{Field, Problem, Spelled};
use crate::plan::Reader;

/// Judges only values that differ from the stored `olds`, since Google has accepted those.
pub fn advisories(fields: &[Field], olds: &Spelled, news: &Spelled) -> Vec<String> {
    let warn = |field: &Field| {
        let advisory = field.advisory?;
        let [old, new] = [olds, news].map(|it| Reader::new(&()).field(field, it.get(field.name)));
        let is_new = !new.is_null() && !new.has_unknown() && new != old;
        let is_refused = || field.rule.is_some_and(|rule| rule(&new).is_err());
        let message = (is_new && !is_refused()).then(|| advisory(&new).err())??;
        Some(Problem::at(&[field.name], message).to_string())
    };
    fields.iter().filter_map(warn).collect()
}
