//! The engine's half of `ignoreChanges`: copying paths from the stored inputs, before Check.

use serde_json::Value;

use crate::plugin::bag::{is_secret, reveal, reveal_mut, secret};

/// The inputs for the first Check, and those for the second Check of a replacement.
///
/// The engine copies only the top level of the program's inputs before it writes to them, so
/// deeper substitutions reach the second Check too.
pub fn substitute(declared: &Value, stored: &Value, paths: &[&str]) -> (Value, Value) {
    let (mut first, mut second) = (declared.clone(), declared.clone());
    for path in paths {
        let steps: Vec<_> = path.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
        reset(&mut first, stored, &steps, false);
        if steps.len() > 1 {
            reset(&mut second, stored, &steps, false);
        }
    }
    (first, second)
}

/// `was_secret` says that `old` came out of a secret, and that `new` is in none.
fn reset(new: &mut Value, old: &Value, steps: &[&str], was_secret: bool) -> Option<()> {
    let was_secret = (was_secret || is_secret(old)) && !is_secret(new);
    let (new, old) = (reveal_mut(new), reveal(old));
    let (step, rest) = steps.split_first()?;
    if let Ok(index) = step.parse::<usize>() {
        return reset(new.get_mut(index)?, old.get(index)?, rest, was_secret);
    }
    if !rest.is_empty() {
        return reset(new.get_mut(step)?, old.get(step)?, rest, was_secret);
    }
    let fields = new.as_object_mut()?;
    match old.as_object()?.get(*step).cloned() {
        Some(value) => {
            fields.insert((*step).into(), if was_secret { secret(value) } else { value })
        }
        None => fields.remove(*step),
    };
    Some(())
}
