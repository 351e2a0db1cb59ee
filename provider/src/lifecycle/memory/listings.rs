//! Pages of lists, from which many reads of one collection are answered.
//!
//! The first few reads of a collection are plain GETs. After that, each read may fetch at most one
//! page of a list that all of them share, so listing never costs more calls than GETs would. An
//! object that is not on the pages so far is fetched with a GET, since only a GET can show that an
//! object does not exist.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use crate::call::{Call, Level, lock};
use crate::google::{CertificateManager, Code, Cursor, Error, Name, Page};
use crate::model::Wire;

const PLAIN_READS: usize = 3;
const OLDEST_PAGE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Listings {
    by_collection_path: Mutex<HashMap<String, Arc<Listing>>>,
    /// The project and collection of each list that failed. It is not tried again in this run.
    failed: Mutex<HashSet<(String, String)>>,
}

#[derive(Default)]
struct Listing {
    /// The client's count of writes when the listing began. Any later write makes it stale, since
    /// a write also changes other objects, such as their `usedBy`.
    write_events: u64,
    reads: AtomicUsize,
    pages: tokio::sync::Mutex<Pages>,
}

#[derive(Default)]
struct Pages {
    fetched: usize,
    first_fetched_at: Option<Instant>,
    cursor: Cursor,
    /// The JSON text of each object, by its id. Each is removed by the read that it answers.
    objects: HashMap<String, Box<RawValue>>,
}

impl Listings {
    /// The object `name`, or `None` if it does not exist. The answer may be up to a minute old.
    pub async fn read(
        &self,
        client: &CertificateManager,
        call: &Call,
        name: &Name,
    ) -> Result<Option<Wire>, Error> {
        match self.find(client, call, name).await {
            Ok(Some(object)) => return Ok(Some(object)),
            Ok(None) => {}
            Err(error) if error.code == Code::Interrupted => return Err(error),
            // The collection's parent is gone, and so is the object.
            Err(error) if error.code == Code::NotFound => {}
            Err(error) => {
                let Name { project, collection, .. } = name;
                let warning = format!(
                    "cannot list the {collection} of project {project}, so each is read with a \
                     call of its own, which is slower: {error}"
                );
                call.report_for_stack(Level::Warning, &warning).await;
            }
        }
        client.get(call, name).await
    }

    async fn find(
        &self,
        client: &CertificateManager,
        call: &Call,
        name: &Name,
    ) -> Result<Option<Wire>, Error> {
        let (path, kind) =
            (name.collection_path(), (name.project.clone(), name.collection.clone()));
        let listing = self.current(&path, client.write_events());
        if listing.reads.fetch_add(1, Ordering::Relaxed) < PLAIN_READS {
            return Ok(None);
        }
        let mut pages = call.run_untimed(listing.pages.lock()).await?;
        if pages.first_fetched_at.is_some_and(|at| at.elapsed() > OLDEST_PAGE) {
            *pages = Pages { fetched: pages.fetched, ..Pages::default() };
        }
        while listing.write_events == client.write_events() && !lock(&self.failed).contains(&kind) {
            if let Some(object) = pages.objects.remove(&name.id) {
                return CertificateManager::parse_object(object.get()).map(Some);
            }
            let pages_allowed = listing.reads.load(Ordering::Relaxed) - PLAIN_READS;
            if pages.fetched >= pages_allowed || pages.cursor.is_at_end() {
                break;
            }
            pages.fetched += 1;
            let page = client.next_page(call, &path, "", &mut pages.cursor).await;
            let page = page.inspect_err(|error| {
                if !matches!(error.code, Code::Interrupted | Code::NotFound) {
                    lock(&self.failed).insert(kind.clone());
                }
            })?;
            pages.add(page);
        }
        Ok(None)
    }

    /// The listing of the collection at `path` that no write has made stale.
    fn current(&self, path: &str, write_events: u64) -> Arc<Listing> {
        let mut listings = lock(&self.by_collection_path);
        listings.retain(|_, listing| listing.write_events == write_events);
        let new = || Arc::new(Listing { write_events, ..Listing::default() });
        Arc::clone(listings.entry(path.to_owned()).or_insert_with(new))
    }
}

impl Pages {
    fn add(&mut self, page: Page) {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }

        self.first_fetched_at.get_or_insert_with(Instant::now);
        self.objects.extend(page.objects.into_iter().filter_map(|object| {
            let Named { name } = serde_json::from_str(object.get()).ok()?;
            Some((name.rsplit('/').next()?.to_owned(), object))
        }));
    }
}
