//! What the guard does when a read is denied, lags, or has gone stale.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join;
use gcpcerts::{Transport, Undelivered};
use gcpcerts_emulator::{Effect, Settings};
use http::{Request, Response};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::stage::*;
use crate::plugin::{Host, Link, Mode};
use crate::program::Kind::{Certificate, CertificateMapEntry as Entry};

const WRITE: Mode = Mode { preview: false, timeout: 0.0 };
const PREVIEW: Mode = Mode { preview: true, timeout: 0.0 };
const DENIED: Effect = Effect::PermissionDenied { permission: None };

/// A network that replaces one text with another in the lists of entries.
struct Rewriting(Link, &'static str, &'static str);

#[async_trait::async_trait]
impl Transport for Rewriting {
    async fn exchange(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Undelivered> {
        let is_list = request.method() == "GET" && request.uri().path().ends_with("Entries");
        let rewrite = |body: Bytes| match is_list {
            true => String::from_utf8_lossy(&body).replace(self.1, self.2).into(),
            false => body,
        };
        Ok(self.0.exchange(request).await?.map(rewrite))
    }
}

async fn command_that_reads(stage: &Stage, text: &'static str, instead: &'static str) -> Host {
    let network = Rewriting(Link(stage.project.emulator.clone()), text, instead);
    Host::start(json!({"project": "demo"}), Arc::new(network), Arc::default()).await
}

#[tokio::test(start_paused = true)]
async fn a_certificate_whose_read_lags_is_judged_once_it_appears() {
    let stage = Stage::new().await;
    let www = stage.serve_www().await;
    stage.add(Certificate, "old", upload("expired")).await;
    stage.fault("GET", "*/certificates/old", Effect::status(404), 3);

    let updated = repoint(&stage.project.command().await, &www, "old", WRITE).await;

    assert_fails(updated, &["expired:www.example.com"]);
    assert_eq!(stage.writes(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_certificate_that_the_same_run_creates_is_waited_for() {
    let stage = Stage::new().await;
    let (www, host) = (stage.serve_www().await, stage.project.command().await);
    stage.fault("POST", "*/certificates", Effect::Delay { ms: 40_000, after: false }, 1);

    let (updated, created) = join(
        repoint(&host, &www, "next", WRITE),
        create(&host, Certificate, "next", upload("renewed")),
    )
    .await;

    assert!(updated.is_ok() && created.is_ok(), "{updated:?}");
}

#[tokio::test(start_paused = true)]
async fn a_certificate_that_never_appears_is_named_within_seconds() {
    let stage = Stage::new().await;
    let (www, started) = (stage.serve_www().await, Instant::now());

    repoint(&stage.project.command().await, &www, "typo", PREVIEW).await.unwrap();
    let updated = repoint(&stage.project.command().await, &www, "typo", WRITE).await;

    assert_fails(updated, &["certificates/typo does not exist"]);
    assert_eq!(stage.project.messages_with("certificates/typo to check"), 1);
    assert!(started.elapsed() < Duration::from_secs(20));
    assert!(stage.project.requests().iter().all(|request| request.method == "GET"));
}

#[tokio::test(start_paused = true)]
async fn a_write_that_has_waited_for_quota_is_judged_again() {
    for method in ["POST", "PATCH", "DELETE"] {
        let stage = Stage::new().await;
        let www = stage.serve_www().await;
        stage.add(Certificate, "next", upload("renewed")).await;
        let served = if method == "DELETE" { "next" } else { "good" };
        stage.add(Entry, "any", entry("sites", WILDCARD, served)).await;
        let host = stage.project.command().await;
        stage.fault(method, "*", Effect::RateLimited { retry_after: Some(90) }, 1);
        let write = async {
            match method {
                "POST" => create(&host, Entry, "api", entry("sites", "api.example.com", "next"))
                    .await
                    .map(drop),
                "PATCH" => repoint(&host, &www, "next", WRITE).await.map(drop),
                _ => delete_entry(&host, &www).await,
            }
        };
        let break_it = async {
            sleep(Duration::from_secs(30)).await;
            stage.swap_chain("next", "expired");
        };

        assert_fails(join(write, break_it).await.0, &["certificate next", "expired"]);
        assert_eq!(stage.writes(), 0, "{method}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_gets_through_although_its_reads_could_use_up_the_quota() {
    let stage = Stage::new().await;
    let (www, emulator) = (stage.serve_www().await, &stage.project.emulator);
    // A delete that is shown no program lists the entries of each of these.
    for number in 0..12 {
        stage.add(crate::program::Kind::CertificateMap, &format!("m{number}"), json!({})).await;
    }
    sleep(Duration::from_secs(61)).await;
    emulator.configure(Settings { requests_per_minute: 15, ..Settings::default() });

    delete_entry(&stage.project.command().await, &www).await.unwrap();

    let requests = stage.project.requests();
    assert!(requests.iter().any(|it| it.method == "DELETE" && it.status == Some(429)));
}

#[tokio::test(start_paused = true)]
async fn a_certificate_that_was_just_mended_is_read_again_before_a_refusal() {
    let stage = Stage::new().await;
    let www = stage.serve_www().await;
    stage.add(Certificate, "next", upload("expired")).await;
    let host = stage.project.command().await;
    assert_fails(repoint(&host, &www, "next", WRITE).await, &["expired"]);

    stage.swap_chain("next", "renewed");

    repoint(&host, &www, "next", WRITE).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_denied_list_stops_the_write_that_needs_it_and_only_warns_in_a_preview() {
    for (list, permission, kind, inputs) in [
        ("*/certificateMapEntries", "certmapentries.list", Entry, entry("sites", WWW, "good")),
        ("*/certificateMaps", "certmaps.list", Entry, entry("bare", WWW, "good")),
        ("*/certificates", "certs.list", Certificate, upload("renewed")),
    ] {
        let stage = Stage::new().await;
        stage.add(crate::program::Kind::CertificateMap, "bare", json!({})).await;
        stage.fault("GET", list, DENIED, 0);

        let host = stage.project.command().await;
        write_new(&host, kind, "new", inputs.clone(), PREVIEW).await.unwrap();
        let created = create(&stage.project.command().await, kind, "new", inputs).await;

        assert_fails(created, &[&format!("Grant certificatemanager.{permission}")]);
        assert_eq!((stage.project.messages_with("checks again"), stage.writes()), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_of_maps_that_is_not_found_is_not_an_empty_list() {
    let stage = Stage::new().await;
    stage.add(crate::program::Kind::CertificateMap, "bare", json!({})).await;
    stage.fault("GET", "*/certificateMaps", Effect::status(404), 0);

    let host = stage.project.command().await;
    let created = create(&host, Entry, "www", entry("bare", WWW, "good")).await;

    assert_fails(created, &["certificateMaps", "Nothing was written"]);
}

#[tokio::test(start_paused = true)]
async fn a_declared_entry_that_the_list_lacks_is_read_by_its_name() {
    let stage = Stage::new().await;
    stage.add(Certificate, "old", upload("expired")).await;
    let any = stage.add(Entry, "any", entry("sites", WILDCARD, "good")).await;
    let host = command_that_reads(
        &stage,
        r#""certificateMapEntries":"#,
        r#""certificateMapEntries":[],"late":"#,
    )
    .await;
    declare(&host, Entry, &any).await;

    let created = create(&host, Entry, "www", entry("sites", WWW, "old")).await;

    assert_fails(created, &["expired:www.example.com"]);
}

#[tokio::test(start_paused = true)]
async fn an_entry_is_seen_however_the_api_spells_its_host() {
    let stage = Stage::new().await;
    stage.add(Certificate, "old", upload("expired")).await;
    stage.add(Entry, "any", entry("sites", WILDCARD, "good")).await;
    let host = command_that_reads(&stage, WILDCARD, "*.Example.com.").await;

    let created = create(&host, Entry, "www", entry("sites", WWW, "old")).await;

    assert_fails(created, &["expired:www.example.com"]);
}

#[tokio::test(start_paused = true)]
async fn a_stricter_refuse_keeps_the_default_refusals_and_the_stacks_allow_lifts_them() {
    let stage = Stage::new().await;
    let www = stage.serve_www().await;
    stage.add(Certificate, "old", upload("expired")).await;
    stage.add(Certificate, "unissued", managed()).await;
    let strict = stage.project.command_with(json!({"refuse": ["re-key"]})).await;
    let lax = stage.project.command_with(json!({"allow": ["expired", "not-issued"]})).await;

    let refusal = assert_fails(repoint(&strict, &www, "old", WRITE).await, &["expired"]);
    let waited = repoint(&lax, &www, "unissued", Mode { timeout: 60.0, ..WRITE }).await;
    repoint(&lax, &www, "old", WRITE).await.unwrap();

    assert!(!refusal.contains("gcpcerts:refuse"), "{refusal}");
    assert_fails(waited, &["is held back"]);
}

#[tokio::test(start_paused = true)]
async fn the_stacks_allow_lets_no_write_go_unchecked() {
    let stage = Stage::new().await;
    let www = stage.serve_www().await;
    stage.fault("GET", "*/certificateMapEntries", DENIED, 0);
    let lax = stage.project.command_with(json!({"allow": ["hostname-dropped"]})).await;

    let deleted = delete_entry(&lax, &www).await;

    assert_fails(deleted, &["Grant certificatemanager.certmapentries.list", "So undo the change"]);
}
