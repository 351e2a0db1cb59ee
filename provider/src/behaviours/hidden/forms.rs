//! The types of the hidden properties, and the form in which each is stored.

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::CREATING;
use crate::google::{Name, ProjectNumbers, parse_timestamp};
use crate::model::Spelled;

/// A type that a hidden property can have. Null stands for an absent property.
pub trait Stored {
    /// State can be edited, so this takes any value, and passes over what it does not understand.
    fn read(stored: &Spelled) -> Self;

    fn write(&self) -> Spelled;
}

/// A create that was not seen to finish.
#[derive(Clone, Default)]
pub struct PendingCreate {
    /// The operation's name, which is not known if the reply was lost.
    pub operation: Option<String>,
    /// An object created after this time is not ours: someone took the name after our create failed.
    pub created_before: Option<OffsetDateTime>,
    /// Whether the engine will delete an older object as soon as this create is reported finished.
    pub is_replacement: bool,
}

/// An object that a resource has replaced.
pub struct FormerObject {
    pub name: Name,
    /// Tells the object from a later one of the same name.
    pub create_time: Option<String>,
    /// Stands in for the time, if the object's create was not seen to finish.
    pub pending: Option<PendingCreate>,
    /// The inputs that the API does not return. They are null if an import has left them unknown.
    pub inputs: Spelled,
}

/// The version in Secret Manager that a chain was copied from.
pub struct ChainVersion {
    pub number: String,
    /// Those of the chain's certificates, sorted.
    pub fingerprints: Vec<String>,
}

impl Stored for Option<PendingCreate> {
    fn read(stored: &Spelled) -> Self {
        (!stored.is_null()).then(|| PendingCreate {
            operation: Stored::read(stored.get("operation")),
            created_before: parse_timestamp(stored.get("bornBy").text()),
            is_replacement: stored.get("isReplacement").bool().unwrap_or_default(),
        })
    }

    fn write(&self) -> Spelled {
        let mut stored = Spelled::Null;
        if let Some(PendingCreate { operation, created_before, is_replacement }) = self {
            stored.set("operation", operation.write());
            stored.set("bornBy", created_before.and_then(|time| time.format(&Rfc3339).ok()));
            stored.set("isReplacement", *is_replacement);
        }
        stored
    }
}

impl Stored for Vec<FormerObject> {
    fn read(stored: &Spelled) -> Self {
        let read = |former: &Spelled| {
            Some(FormerObject {
                name: Name::parse(former.get("id").text()?)?,
                create_time: Stored::read(former.get("createTime")),
                pending: CREATING.get(former),
                inputs: former.get("inputs").clone(),
            })
        };
        stored.items().iter().filter_map(read).collect()
    }

    fn write(&self) -> Spelled {
        let write = |former: &FormerObject| {
            let mut stored = Spelled::Null;
            stored.set("id", former.name.to_string());
            stored.set("createTime", former.create_time.write());
            stored.set("inputs", former.inputs.clone());
            CREATING.set(&mut stored, &former.pending);
            stored
        };
        Spelled::List(self.iter().map(write).collect()).or_null()
    }
}

impl Stored for Option<ChainVersion> {
    fn read(stored: &Spelled) -> Self {
        let number = stored.get("number").text()?.to_owned();
        Some(ChainVersion { number, fingerprints: texts(stored.get("fingerprints")) })
    }

    fn write(&self) -> Spelled {
        let mut stored = Spelled::Null;
        if let Some(ChainVersion { number, fingerprints }) = self {
            stored.set("number", number.as_str());
            stored.set("fingerprints", fingerprints.clone());
        }
        stored
    }
}

impl Stored for ProjectNumbers {
    fn read(stored: &Spelled) -> Self {
        let mut numbers = Self::default();
        for (id, number) in stored.entries() {
            numbers.learn(id, number.text().unwrap_or(id));
        }
        numbers
    }

    fn write(&self) -> Spelled {
        Spelled::from_iter(self.pairs().map(|(id, number)| (id, number.into()))).or_null()
    }
}

impl Stored for Vec<Name> {
    fn read(stored: &Spelled) -> Self {
        stored.texts_under(&[]).into_iter().filter_map(Name::parse).collect()
    }

    fn write(&self) -> Spelled {
        Spelled::from(Vec::from_iter(self.iter().map(Name::to_string))).or_null()
    }
}

/// An empty list is stored, since its presence can mean something.
impl Stored for Option<Vec<String>> {
    fn read(stored: &Spelled) -> Self {
        (!stored.is_null()).then(|| texts(stored))
    }

    fn write(&self) -> Spelled {
        self.clone().into()
    }
}

impl Stored for Option<String> {
    fn read(stored: &Spelled) -> Self {
        stored.text().map(str::to_owned)
    }

    fn write(&self) -> Spelled {
        self.as_deref().into()
    }
}

/// A flag is stored only while it is set.
impl Stored for bool {
    fn read(stored: &Spelled) -> Self {
        !stored.is_null()
    }

    fn write(&self) -> Spelled {
        self.then_some(true).into()
    }
}

impl Stored for Spelled {
    fn read(stored: &Spelled) -> Self {
        stored.clone()
    }

    fn write(&self) -> Spelled {
        self.clone()
    }
}

fn texts(list: &Spelled) -> Vec<String> {
    list.texts_under(&[]).into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::behaviours::hidden::{self, Property};

    const ID: &str = "projects/demo/locations/global/certificates/web";

    /// Reading `property` from `state` and writing it again gives the same state.
    #[track_caller]
    fn assert_round_trip<T: Stored>(property: &Property<T>, state: Value) {
        let mut written = Spelled::Null;
        property.set(&mut written, &property.get(&state.clone().into()));
        assert_eq!(written.to_json(), state);
    }

    #[test]
    fn each_property_is_written_as_released_versions_stored_it() {
        let pending =
            json!({"operation": "op", "bornBy": "2026-01-02T03:04:05.6Z", "isReplacement": true});
        let former = json!([
            {"id": ID, "createTime": "2026-01-02T03:04:05Z", "inputs": {"tags": {"1/a": "b"}}},
            {"id": ID, "__creating": {"isReplacement": false}, "inputs": {}},
        ]);
        let version = json!({"number": "2", "fingerprints": ["aa", "bb"]});
        let policy = json!({"__defaultDeletionPolicy": "ABANDON"});
        assert_round_trip(&hidden::DEFAULTS, json!({"__defaults": ["name"]}));
        assert_round_trip(&hidden::OWNED_LABELS, json!({"__ownedLabels": []}));
        assert_round_trip(&hidden::DEFAULT_LABELS, json!({"__defaultLabels": {"a": ""}}));
        assert_round_trip(&hidden::DEFAULT_DELETION_POLICY, policy);
        assert_round_trip(&hidden::CHAIN_VERSION, json!({"__chainVersion": version}));
        assert_round_trip(&hidden::PROJECT_NUMBERS, json!({"__projectNumbers": {"demo": "12"}}));
        assert_round_trip(&hidden::CREATING, json!({"__creating": pending}));
        assert_round_trip(&hidden::WAITING, json!({"__waiting": true}));
        assert_round_trip(&hidden::REPLACES, json!({"__replaces": [ID]}));
        assert_round_trip(&hidden::FORMER_OBJECTS, json!({"__formerObjects": former}));
    }
}
