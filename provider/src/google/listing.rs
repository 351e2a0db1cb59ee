//! Lists, and reads that are answered from them.
//!
//! The first few reads of a collection are plain GETs. Each further read buys the right to one page
//! of a list that all of them share, so listing never costs more calls than the reads it serves,
//! however large the project. What the pages so far lack is fetched with a GET, which is also the
//! only thing that can show an object to be gone.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::client::{Request, parse_object};
use super::{Client, Error};
use crate::call::{Call, lock};
use crate::meaning::Name;
use crate::model::Value;

const PLAIN_READS: usize = 3;
const TRUSTED_FOR: Duration = Duration::from_secs(60);
/// The server caps this as it sees fit.
const PAGE_SIZE: &str = "1000";

#[derive(Default)]
pub(super) struct Listings {
    by_collection: Mutex<HashMap<String, Arc<Listing>>>,
    /// The projects and kinds of collection whose listing failed.
    refused: Mutex<HashSet<(String, String)>>,
}

#[derive(Default)]
struct Listing {
    reads: AtomicUsize,
    is_void: AtomicBool,
    pages: tokio::sync::Mutex<Pages>,
}

#[derive(Default)]
struct Pages {
    fetched: usize,
    /// When the first page came.
    since: Option<Instant>,
    /// The next page's token: `None` before the first page, and empty after the last.
    token: Option<String>,
    /// By id, still as JSON text. Each answers one read.
    objects: HashMap<String, Box<RawValue>>,
}

struct Page {
    objects: Vec<Box<RawValue>>,
    next_token: String,
    unreachable: Vec<String>,
}

impl Listings {
    /// Forgets every listing. A write changes its neighbours too, such as their `usedBy`.
    pub fn void(&self) {
        for (_, listing) in lock(&self.by_collection).drain() {
            listing.is_void.store(true, Ordering::Relaxed);
        }
    }
}

impl Client {
    /// As [`get`](Self::get), but the answer may be up to a minute old.
    pub async fn read(&self, call: &Call<'_>, name: &Name) -> Result<Option<Value>, Error> {
        match self.read_listed(call, name).await {
            Some(object) => Ok(Some(object)),
            None => self.get(call, &name.to_string()).await,
        }
    }

    /// Every member of a collection that passes `filter`, as of now.
    pub async fn list(
        &self,
        call: &Call<'_>,
        path: &str,
        filter: &str,
    ) -> Result<Vec<Value>, Error> {
        let (mut objects, mut tokens) = (Vec::new(), HashSet::new());
        let mut token = String::new();
        // The empty token ends the list, and a repeated one would never.
        while tokens.insert(token.clone()) {
            let page = self.page(call, path, filter, &token).await?;
            if !page.unreachable.is_empty() {
                let locations = page.unreachable.join(", ");
                let message = format!("the API could not reach {locations}. Try again later");
                return Err(Error::new(super::Code::Unavailable, message));
            }
            for object in page.objects {
                objects.push(parse_object(object.get())?);
            }
            token = page.next_token;
        }
        Ok(objects)
    }

    async fn read_listed(&self, call: &Call<'_>, name: &Name) -> Option<Value> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }

        let path = name.collection_path();
        let kind = (name.project.clone(), name.collection.clone());
        let listing =
            Arc::clone(lock(&self.listings.by_collection).entry(path.clone()).or_default());
        if listing.reads.fetch_add(1, Ordering::Relaxed) < PLAIN_READS {
            return None;
        }
        let mut pages = call.guard_off_the_clock(listing.pages.lock()).await.ok()?;
        if pages.since.is_some_and(|since| since.elapsed() > TRUSTED_FOR) {
            *pages = Pages { fetched: pages.fetched, ..Pages::default() };
        }
        while !listing.is_void.load(Ordering::Relaxed)
            && !lock(&self.listings.refused).contains(&kind)
        {
            if let Some(object) = pages.objects.remove(&name.id) {
                return parse_object(object.get()).ok();
            }
            let is_paid_for = pages.fetched + PLAIN_READS < listing.reads.load(Ordering::Relaxed);
            if !is_paid_for || pages.token.as_deref() == Some("") {
                break;
            }
            pages.fetched += 1;
            let Ok(page) =
                self.page(call, &path, "", pages.token.as_deref().unwrap_or_default()).await
            else {
                lock(&self.listings.refused).insert(kind);
                break;
            };
            pages.since.get_or_insert_with(Instant::now);
            pages.token = Some(page.next_token);
            pages.objects.extend(page.objects.into_iter().filter_map(|object| {
                let Named { name } = serde_json::from_str(object.get()).ok()?;
                Some((name.rsplit('/').next()?.to_owned(), object))
            }));
        }
        None
    }

    async fn page(
        &self,
        call: &Call<'_>,
        path: &str,
        filter: &str,
        token: &str,
    ) -> Result<Page, Error> {
        let query = [("pageSize", PAGE_SIZE), ("pageToken", token), ("filter", filter)];
        let reply = self.send(call, &Request { query: &query, ..Request::get(path) }).await?;
        let collection = path.rsplit('/').next().unwrap_or_default();
        Page::parse(&reply, collection).map_err(|_| Error::malformed("a list"))
    }
}

impl Page {
    fn parse(reply: &str, collection: &str) -> serde_json::Result<Self> {
        let parts: HashMap<&str, &RawValue> = serde_json::from_str(reply)?;
        let part = |key, empty| parts.get(key).map_or(empty, |raw| raw.get());
        Ok(Self {
            objects: serde_json::from_str(part(collection, "[]"))?,
            next_token: serde_json::from_str(part("nextPageToken", "\"\""))?,
            unreachable: serde_json::from_str(part("unreachable", "[]"))?,
        })
    }
}
