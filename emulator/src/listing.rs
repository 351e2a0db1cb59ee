//! Paging, filtering and ordering of lists.
//!
//! Guess: all of it, since no list call was recorded. Pages hold 50 items unless asked otherwise,
//! items come by name, and an empty list is `{}`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use serde_json::Value;

use crate::Fields;
use crate::call::Call;
use crate::error::{ApiError, Result};
use crate::wire::{Read, camel_case, set};

const DEFAULT_PAGE_SIZE: usize = 50;

/// What a list call asks for.
pub(crate) struct Listing {
    size: usize,
    /// The sort key of the previous page's last item, so that writes between pages shift nothing.
    after: Option<String>,
    /// Terms joined by AND.
    filter: Vec<Term>,
    /// The field to sort by, if it is not the name.
    order: Option<String>,
    descending: bool,
}

impl Listing {
    /// With no `max_page_size`, everything comes in one page.
    pub(crate) fn parse(call: &Call, max_page_size: Option<usize>) -> Result<Self> {
        let invalid =
            |name| ApiError::invalid(name, format!("invalid {name}: \"{}\"", call.parameter(name)));
        let size = match call.parameter("pageSize") {
            "" | "0" => DEFAULT_PAGE_SIZE,
            size => size.parse().map_err(|_| invalid("pageSize"))?,
        };
        let after = match call.parameter("pageToken") {
            "" => None,
            token => Some(decode_token(token).ok_or_else(|| invalid("pageToken"))?),
        };
        let filter = (call.parameter("filter").split(" AND ").filter(|term| !term.is_empty()))
            .map(|term| Term::parse(term).ok_or_else(|| invalid("filter")))
            .collect::<Result<_>>()?;
        let words: Vec<&str> = call.parameter("orderBy").split_whitespace().collect();
        let (order, descending) = match words.as_slice() {
            [] => (None, false),
            [field] => (Some(camel_case(field)), false),
            [field, "desc"] => (Some(camel_case(field)), true),
            _ => return Err(invalid("orderBy")),
        };
        let size = max_page_size.map_or(usize::MAX, |max| size.min(max).max(1));
        Ok(Self { size, after, filter, order, descending })
    }

    /// Picks the page from `items`, each with a key that is unique and sorts like its name.
    pub(crate) fn page<T>(&self, items: Vec<(String, T)>, render: impl Fn(&T) -> Value) -> Page<T> {
        let mut items = items;
        if let Some(field) = &self.order {
            for (key, item) in &mut items {
                *key = format!("{} {key}", render(item).text(field));
            }
        }
        let compare = |a: &String, b: &String| if self.descending { b.cmp(a) } else { a.cmp(b) };
        items.retain(|(key, _)| self.after.as_ref().is_none_or(|last| compare(key, last).is_gt()));
        items.sort_by(|a, b| compare(&a.0, &b.0));

        let mut page = Page { items: Vec::new(), next_token: None };
        let mut last_key = String::new();
        for (key, item) in items {
            let rendered = render(&item);
            if !self.filter.iter().all(|term| term.matches(&rendered)) {
                continue;
            }
            if page.items.len() == self.size {
                page.next_token = Some(URL_SAFE.encode(last_key));
                break;
            }
            page.items.push((item, rendered));
            last_key = key;
        }
        page
    }
}

fn decode_token(token: &str) -> Option<String> {
    String::from_utf8(URL_SAFE.decode(token).ok()?).ok()
}

pub(crate) struct Page<T> {
    pub(crate) items: Vec<(T, Value)>,
    next_token: Option<String>,
}

impl<T> Page<T> {
    pub(crate) fn into_reply(self, plural: &str) -> Value {
        let mut reply = Fields::new();
        set(&mut reply, plural, self.items.into_iter().map(|(_, item)| item).collect::<Value>());
        set(&mut reply, "nextPageToken", self.next_token);
        reply.into()
    }
}

/// `path=value`, `path!=value`, `path:text` (contains) or `path:*` (is set).
struct Term {
    path: String,
    operator: &'static str,
    value: String,
}

impl Term {
    fn parse(term: &str) -> Option<Self> {
        let (path, rest) = term.split_at_checked(term.find(['!', '=', ':'])?)?;
        let (operator, value) = ["!=", "=", ":"]
            .into_iter()
            .find_map(|operator| Some((operator, rest.strip_prefix(operator)?.trim())))?;
        let quoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
        let (path, text) = (path.trim(), quoted.unwrap_or(value));
        let is_simple = path.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
            && !text.contains('"')
            && (quoted.is_some() || !text.contains(' '));
        is_simple.then(|| Self { path: path.to_owned(), operator, value: text.to_owned() })
    }

    fn matches(&self, item: &Value) -> bool {
        let field = self.path.split('.').try_fold(item, |parent, name| {
            parent.get(name).or_else(|| parent.get(camel_case(name)))
        });
        let text = match field {
            None => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        match self.operator {
            "=" => text == self.value,
            "!=" => text != self.value,
            _ => field.is_some() && (self.value == "*" || text.contains(&self.value)),
        }
    }
}
