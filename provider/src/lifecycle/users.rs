//! Finds out what keeps an object in use.

use std::time::Duration;

use super::Failure;
use super::object::Object;
use crate::behaviours::{CertificateMap, MapEntry, UsedBy};
use crate::google::{Code, Error, Name};
use crate::kinds::GLOBAL;
use crate::model::Wire;

/// The full names of the objects and proxies that use `object`.
pub async fn users_of(object: &Object<'_>) -> Result<Vec<String>, Failure> {
    let mut users = Vec::new();
    for used_by in &object.resource.used_by {
        let is_last_resort = matches!(used_by, UsedBy::MapEntries);
        if is_last_resort && !users.is_empty() {
            break;
        }
        match find(object, used_by).await {
            Ok(found) => users.extend(found),
            // Listing the children of an object that does not exist gives a 404.
            Err(error) if error.code == Code::NotFound => {}
            Err(error) if error.code == Code::PermissionDenied && is_last_resort => {
                object
                    .call
                    .warn(&format!("cannot list the map entries that may use it: {error}"))
                    .await;
            }
            Err(error) => return Err(object.cannot("tell what uses", error)),
        }
    }
    Ok(users)
}

async fn find(object: &Object<'_>, used_by: &UsedBy) -> Result<Vec<String>, Error> {
    let (api, call, name) = (object.api(), object.call, &object.name);
    let (objects, path) = match *used_by {
        UsedBy::ListedAt(path) => (Vec::from_iter(api.get(call, name).await?), path),
        UsedBy::MapEntries => return entries_with(object, name, Duration::ZERO).await,
        UsedBy::ListedByParentAt(path) => {
            let parent = name.parent_name().unwrap_or_else(|| name.clone());
            (Vec::from_iter(api.get(call, &parent).await?), path)
        }
        UsedBy::Children(collection) => {
            (api.list(call, &format!("{name}/{collection}"), "").await?, &["name"][..])
        }
        UsedBy::ReferencesFrom { collection, path } => {
            let sibling = Name { collection: collection.to_owned(), ..name.clone() };
            let mut all = api.list(call, &sibling.collection_path(), "").await?;
            all.retain(|other| refers_to(other, path, name));
            (all, &["name"][..])
        }
    };
    Ok(objects.iter().flat_map(|object| object.texts_under(path)).map(without_service).collect())
}

/// The map entries that had `certificate` at most `max_age` ago. `usedBy` should name them, but it
/// has not been seen in a reply of the real API, so its absence proves nothing.
pub async fn entries_with(
    object: &Object<'_>,
    certificate: &Name,
    max_age: Duration,
) -> Result<Vec<String>, Error> {
    let list = async |path: String| {
        object.provider.memory.objects.list(object.api(), object.call, &path, max_age).await
    };
    let mut entries = Vec::new();
    if certificate.location != GLOBAL {
        return Ok(entries);
    }
    let maps = Name::new(&certificate.project, GLOBAL, CertificateMap::COLLECTION, "");
    for map in list(maps.collection_path()).await?.iter().filter_map(|map| map.get("name").text()) {
        let listed = list(format!("{map}/{}", MapEntry::COLLECTION)).await?;
        let with_it =
            listed.iter().filter(|entry| refers_to(entry, &[MapEntry::CERTIFICATES], certificate));
        entries.extend(with_it.filter_map(|entry| entry.get("name").text()).map(str::to_owned));
    }
    Ok(entries)
}

fn refers_to(object: &Wire, path: &[&str], target: &Name) -> bool {
    let mut references = object.texts_under(path).into_iter().filter_map(Name::parse);
    references.any(|reference| reference.same_within_project(target))
}

/// A full name without the `//service/` before it.
pub fn without_service(name: &str) -> String {
    name.find("projects/").and_then(|start| name.get(start..)).unwrap_or(name).to_owned()
}
