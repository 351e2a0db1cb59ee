//! The `ignoreChanges` option.
//!
//! The engine copies ignored paths from the stored inputs, by their exact spelling, and not at all
//! on refresh. Here they are honoured against the live value, under any of a field's names.

use super::compare::keys_of_both;
use super::hidden;
use crate::model::{Field, Kind, Path, Step, Value, nearest};

/// The ignored paths, under their fields' current names.
pub struct Ignored {
    paths: Vec<Path>,
    /// One for each path that names no field.
    pub warnings: Vec<String>,
}

impl Ignored {
    pub fn resolve(fields: &[Field], texts: &[String]) -> Self {
        let (mut paths, mut warnings) = (Vec::new(), Vec::new());
        for text in texts.iter().filter(|text| !hidden::is_hidden(text)) {
            let Some(path) = Path::parse(text) else {
                warnings.push(format!("ignoreChanges: {text} is not a property path"));
                continue;
            };
            let real = nearest_in_block(fields, path.steps(), Path::default());
            match real {
                (real, true) => paths.push(real),
                (real, false) => warnings.push(format!(
                    "ignoreChanges: {text} names no field, so it ignores nothing. Did you mean {real}?"
                )),
            }
        }
        Self { paths, warnings }
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.paths.iter().any(|ignored| ignored.covers(path))
    }

    /// Gives every ignored path in canonical `wanted` the value that it has in `current`.
    pub fn graft(&self, fields: &[Field], wanted: &mut Value, current: &Value) {
        for path in &self.paths {
            graft_block(fields, wanted, current, path.steps());
        }
    }
}

/// The real path closest to `steps`, and whether they name exactly that one.
fn nearest_in_block(fields: &[Field], steps: &[Step], so_far: Path) -> (Path, bool) {
    let [Step::Key(key), rest @ ..] = steps else {
        let is_real = !matches!(steps.first(), Some(Step::Index(_)));
        let rest = steps.iter().filter(|_| is_real);
        return (so_far.steps().iter().chain(rest).cloned().collect(), is_real);
    };
    let exact = Field::find(fields, key);
    let closest = || Field::find(fields, nearest(key, fields.iter().map(|field| field.name))?);
    let Some(field) = exact.or_else(closest) else { return (so_far, false) };
    let (path, is_real) = nearest_in(&field.kind, rest, so_far.key(field.name));
    (path, is_real && exact.is_some())
}

fn nearest_in(kind: &Kind, steps: &[Step], so_far: Path) -> (Path, bool) {
    let [step, rest @ ..] = steps else { return (so_far, true) };
    match (kind, step) {
        (Kind::Block(block), _) => nearest_in_block(&block.fields, steps, so_far),
        (Kind::List(inner) | Kind::Set(inner), Step::Index(_) | Step::Any)
        | (Kind::Map(inner), Step::Key(_) | Step::Any) => {
            nearest_in(inner, rest, so_far.then(step.clone()))
        }
        (Kind::List(inner) | Kind::Set(inner), Step::Key(_)) => {
            (nearest_in(inner, steps, so_far.then(Step::Any)).0, false)
        }
        (Kind::Labels, Step::Key(_) | Step::Any) => (so_far.then(step.clone()), rest.is_empty()),
        _ => (so_far, false),
    }
}

fn graft_block(fields: &[Field], wanted: &mut Value, current: &Value, steps: &[Step]) {
    let [step, rest @ ..] = steps else { return };
    for field in fields {
        if *step == Step::Any || matches!(step, Step::Key(key) if field.names().any(|n| n == key)) {
            wanted.edit(field.name, |wanted| {
                graft(&field.kind, wanted, current.get(field.name), rest);
                *wanted = std::mem::take(wanted).or_null();
            });
        }
    }
}

fn graft(kind: &Kind, wanted: &mut Value, current: &Value, steps: &[Step]) {
    let [step, rest @ ..] = steps else { return *wanted = current.clone() };
    if wanted.is_unknown() {
        return;
    }
    match (kind, step) {
        (Kind::Block(block), _) => graft_block(&block.fields, wanted, current, steps),
        (Kind::Set(_), Step::Any) => *wanted = current.clone(),
        (Kind::Set(_), Step::Index(at)) => graft_member(wanted, current, *at),
        (Kind::Map(inner), _) => {
            for key in keys_of_both(&wanted.clone(), current) {
                if *step == Step::Any || matches!(step, Step::Key(named) if named == key) {
                    wanted.edit(key, |wanted| graft(inner, wanted, current.get(key), rest));
                }
            }
        }
        (Kind::List(inner), _) => {
            let mut items = wanted.items().to_vec();
            items.resize(items.len().max(current.items().len()), Value::Null);
            for (at, item) in items.iter_mut().enumerate() {
                if *step == Step::Any || *step == Step::Index(at) {
                    graft(inner, item, current.item(at), rest);
                }
            }
            items.retain(|item| !item.is_unset());
            *wanted = Value::List(items);
        }
        _ => {}
    }
}

/// A set has no positions, so members that merely moved must not be taken for changed ones.
fn graft_member(wanted: &mut Value, current: &Value, at: usize) {
    let (ours, theirs) = (wanted.item(at), current.item(at));
    if wanted.items().contains(theirs) {
        return;
    }
    let kept = wanted.items().iter().filter(|m| *m != ours || current.items().contains(m));
    *wanted = Value::List(kept.chain([theirs]).filter(|m| !m.is_null()).cloned().collect());
}
