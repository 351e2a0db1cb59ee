//! The `ignoreChanges` option.
//!
//! The engine copies ignored paths from the stored inputs, by their exact spelling, and not at all
//! on refresh. This module instead gives each ignored path its live value, under any of a field's
//! names.

use super::canonical::{Reader, set_members};
use super::compare::keys_of_both;
use crate::model::{
    Canonical, Field, Kind, Path, Role, Scope, Spelled, Step, Value, is_hidden, nearest,
};

/// The ignored paths, under their fields' current names.
pub struct Ignored {
    paths: Vec<Path>,
    /// One for each path that names no field.
    pub warnings: Vec<String>,
}

/// The versions of one value that `ignoreChanges` needs to see.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// The live value.
    pub current: &'a Canonical,
    /// The program's value.
    pub news: &'a Spelled,
    /// The stored output.
    pub outputs: &'a Spelled,
    pub scope: &'a dyn Scope,
}

impl Sides<'_> {
    fn key(self, key: &str) -> Self {
        let Self { current, news, outputs, scope } = self;
        Self { current: current.get(key), news: news.get(key), outputs: outputs.get(key), scope }
    }

    fn item(self, at: usize) -> Self {
        let Self { current, news, outputs, scope } = self;
        Self { current: current.item(at), news: news.item(at), outputs: outputs.item(at), scope }
    }
}

impl Ignored {
    pub fn resolve(fields: &[Field], texts: &[String]) -> Self {
        let (mut paths, mut warnings) = (Vec::new(), Vec::new());
        for text in texts.iter().filter(|text| !is_hidden(text)) {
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

    pub fn add(&mut self, path: Path) {
        self.paths.push(path);
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.paths.iter().any(|ignored| ignored.covers(path))
    }

    /// Gives every ignored path in `wanted` its live value.
    pub fn apply(&self, fields: &[Field], wanted: &mut Canonical, sides: Sides<'_>) {
        for path in &self.paths {
            ignore_in_block(fields, wanted, sides, path.steps());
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
        _ => (so_far, false),
    }
}

fn ignore_in_block(fields: &[Field], wanted: &mut Canonical, sides: Sides<'_>, steps: &[Step]) {
    let [step, rest @ ..] = steps else { return };
    for field in fields.iter().filter(|field| field.role != Role::Shared) {
        if *step == Step::Any || matches!(step, Step::Key(key) if field.names().any(|n| n == key)) {
            wanted.edit(field.name, |wanted| {
                ignore_in(&field.kind, wanted, sides.key(field.name), rest);
                *wanted = std::mem::take(wanted).or_null();
            });
        }
    }
}

fn ignore_in(kind: &Kind, wanted: &mut Canonical, sides: Sides<'_>, steps: &[Step]) {
    let current = sides.current;
    let [step, rest @ ..] = steps else {
        *wanted = current.clone();
        return;
    };
    if wanted.is_unknown() {
        return;
    }
    match (kind, step) {
        (Kind::Block(block), _) => ignore_in_block(&block.fields, wanted, sides, steps),
        (Kind::Set(_), Step::Any) => *wanted = current.clone(),
        (Kind::Set(inner), Step::Index(at)) => ignore_set_element(inner, wanted, sides, *at),
        (Kind::Map(inner), _) => {
            for key in keys_of_both(&wanted.clone(), current) {
                if *step == Step::Any || matches!(step, Step::Key(named) if named == key) {
                    wanted.edit(key, |wanted| ignore_in(inner, wanted, sides.key(key), rest));
                }
            }
        }
        (Kind::List(inner), _) => {
            let mut items = wanted.items().to_vec();
            items.resize(items.len().max(current.items().len()), Value::Null);
            for (at, item) in items.iter_mut().enumerate() {
                if *step == Step::Any || *step == Step::Index(at) {
                    ignore_in(inner, item, sides.item(at), rest);
                }
            }
            items.retain(|item| !item.is_unset());
            *wanted = Value::List(items);
        }
        _ => {}
    }
}

/// Ignores element `at` of a set, counted as the program lists them. One element may stand for
/// several members. If all of the element's members are live, at whatever position, there is
/// nothing to ignore.
fn ignore_set_element(kind: &Kind, wanted: &mut Canonical, sides: Sides<'_>, at: usize) {
    let members = |set: &Spelled| set_members(Reader::new(sides.scope).value(kind, set.item(at)));
    let (declared, live) = (members(sides.news), sides.current.items());
    if !declared.is_empty() && declared.iter().all(|member| live.contains(member)) {
        return;
    }
    let kept =
        wanted.items().iter().filter(|member| live.contains(member) || !declared.contains(member));
    let stored =
        members(sides.outputs).into_iter().filter(|member| !wanted.items().contains(member));
    *wanted = Value::List(kept.cloned().chain(stored).collect());
}
