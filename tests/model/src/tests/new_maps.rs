//! A proxy that moves to another map or certificate, and another stack's map beside ours.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use gcpcerts::{Transport, Undelivered};
use gcpcerts_emulator::Effect;
use http::{Request, Response};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::stage::*;
use crate::plugin::bag::UNKNOWN;
use crate::plugin::{Host, Link, Mode, Stored};
use crate::program::Kind::{Certificate, CertificateMap as Map, CertificateMapEntry as Entry};

const BRIEFLY: Mode = Mode { preview: false, timeout: 60.0 };
const CLASSIC: &str = "*/sslCertificates";

/// A network that notes each URL, without its query.
struct Addresses(Link, Mutex<Vec<String>>);

#[async_trait::async_trait]
impl Transport for Addresses {
    async fn exchange(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Undelivered> {
        let url = request.uri().to_string();
        self.1.lock().unwrap().extend(url.split('?').next().map(String::from));
        self.0.exchange(request).await
    }
}

/// A project with the unattached map `next`, and the certificate `unissued`.
async fn with_next_map() -> (Stage, Stored) {
    let stage = Stage::new().await;
    stage.add(Certificate, "unissued", managed()).await;
    let next = stage.add(Map, "next", json!({})).await;
    (stage, next)
}

fn add_classic(stage: &Stage) {
    let managed = json!({"managed": {"domains": [WWW]}});
    let name = "projects/demo/global/sslCertificates/legacy";
    stage.project.emulator.add_classic_certificate(name, &managed).unwrap();
}

fn with(mut inputs: Value, key: &str, value: Value) -> Value {
    inputs[key] = value;
    inputs
}

#[tokio::test(start_paused = true)]
async fn a_hold_names_what_serves_the_host_and_gives_the_allow_that_ends_it() {
    let (stage, _) = with_next_map().await;
    add_classic(&stage);
    let (host, inputs) = (stage.project.command().await, entry("next", WILDCARD, "unissued"));

    let held = write_new(&host, Entry, "any", inputs.clone(), BRIEFLY).await;
    let allow = json!(["not-issued:www.example.com"]);
    create(&host, Entry, "any", with(inputs, "allow", allow.clone())).await.unwrap();

    let message = assert_fails(held, &["classic certificate legacy", &format!("`allow: {allow}`")]);
    assert!(!message.contains("waitForActive"), "{message}");
    // The user is told at the start of the wait, too.
    assert_eq!(stage.project.messages_with("for a second load balancer"), 1);
    let lists = stage.project.requests().into_iter().filter(|it| it.path.starts_with("/compute/"));
    assert_eq!(lists.count(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_certificate_with_load_balancer_authorization_cannot_take_a_site_over() {
    let (stage, _) = with_next_map().await;
    stage.serve_www().await;
    stage.add(Certificate, "balancer", json!({"managed": {"domains": [WWW]}})).await;

    for preview in [true, false] {
        let (host, inputs) = (stage.project.command().await, entry("next", WWW, "balancer"));
        let created =
            write_new(&host, Entry, "moved", inputs, Mode { preview, timeout: 0.0 }).await;
        assert_fails(created, &["entry www of the map sites", "managed.dnsAuthorizations"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_preview_judges_an_entry_whose_new_map_has_no_id_yet() {
    let (stage, preview) = (Stage::new().await, Mode { preview: true, timeout: 0.0 });
    add_classic(&stage);
    for (project, is_refused) in [("demo", true), ("other", false)] {
        let host = stage.project.command().await;
        write_new(&host, Map, "new", json!({"project": project}), preview).await.unwrap();
        write_new(&host, Certificate, "private", upload("first"), preview).await.unwrap();
        let previewed = write_new(&host, Entry, "www", entry(UNKNOWN, WWW, UNKNOWN), preview).await;
        assert_eq!(previewed.is_err_and(|it| it.message.contains("untrusted:www")), is_refused);
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_denied_or_disabled_list_of_classic_certificates_is_done_without() {
    for (effect, is_written, warnings) in [
        (Effect::PermissionDenied { permission: None }, true, 1),
        (Effect::ApiDisabled, true, 0),
        (Effect::status(500), false, 0),
    ] {
        let (stage, _) = with_next_map().await;
        stage.fault("GET", CLASSIC, effect, 0);
        let host = stage.project.command().await;
        for name in ["www", "api"] {
            let inputs = entry("next", &format!("{name}.example.com"), "unissued");
            assert_eq!(create(&host, Entry, name, inputs).await.is_ok(), is_written);
        }
        assert_eq!(stage.project.messages_with("compute.sslCertificates.list"), warnings);
    }
}

#[tokio::test(start_paused = true)]
async fn classic_certificates_are_listed_at_their_own_endpoint_if_one_is_set() {
    for address in ["http://127.0.0.1:2", "http://127.0.0.1:2/compute/v1/"] {
        let (stage, _) = with_next_map().await;
        let seen = Arc::new(Addresses(Link(stage.project.emulator.clone()), Mutex::default()));
        let config = json!({"project": "demo", "computeCustomEndpoint": address});
        let host = Host::start(config, seen.clone(), Arc::default()).await;

        create(&host, Entry, "www", entry("next", WWW, "good")).await.unwrap();

        let mut urls = seen.1.lock().unwrap().clone();
        urls.retain(|url| url.contains(":2/") || url.contains("sslCertificates"));
        assert_eq!(urls, ["http://127.0.0.1:2/compute/v1/projects/demo/global/sslCertificates"]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_old_entry_stays_until_a_proxy_that_has_just_moved_has_arrived() {
    for move_ms in [0, 300_000] {
        let (stage, next) = with_next_map().await;
        let (www, host) = (stage.serve_www().await, stage.project.command().await);
        create(&host, Entry, "moved", entry("next", WWW, "good")).await.unwrap();
        let (emulator, started) = (&stage.project.emulator, Instant::now());
        let mut options = emulator.options();
        options.proxy_move_ms = move_ms;
        emulator.set_options(options);
        emulator.attach(&next.id, "edge").unwrap();
        emulator.detach(&stage.map.id).unwrap();

        delete_entry(&host, &www).await.unwrap();

        let late = started.elapsed().checked_sub(Duration::from_millis(move_ms.into()));
        assert!(late.is_some_and(|late| late < Duration::from_secs(20)), "{late:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn another_stacks_map_holds_up_a_delete_only_while_the_program_is_hidden() {
    let (stage, _) = with_next_map().await;
    let www = stage.serve_www().await;
    stage.add(Entry, "staging", entry("next", WWW, "good")).await;

    let blind = delete_entry(&stage.project.command().await, &www).await;
    let host = stage.project.command().await;
    declare(&host, Map, &stage.map).await;
    declare(&host, Certificate, &stage.good).await;
    delete_entry(&host, &www).await.unwrap();

    let message = assert_fails(blind, &["Leave the proxy where it is", "`allow: ["]);
    assert!(!message.contains("Point the proxy"), "{message}");
}

#[tokio::test(start_paused = true)]
async fn a_refused_delete_advises_a_move_only_if_every_host_works_in_the_new_map() {
    for (certificate, advice) in
        [("good", "Point the proxy"), ("unissued", "since api.example.com would fail")]
    {
        let (stage, _) = with_next_map().await;
        let www = stage.serve_www().await;
        stage.add(Entry, "api", entry("sites", "api.example.com", "good")).await;
        let host = stage.project.command().await;
        create(&host, Entry, "moved", entry("next", WWW, "good")).await.unwrap();
        let api = entry("next", "api.example.com", certificate);
        create(&host, Entry, "too", with(api, "allow", json!(["not-issued"]))).await.unwrap();

        assert_fails(delete_entry(&host, &www).await, &[advice]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_delete_does_not_wait_for_the_certificate_of_an_entry_that_nobody_declares() {
    let (stage, _) = with_next_map().await;
    let older = stage.add(Entry, "any", entry("sites", WILDCARD, "unissued")).await;
    let (www, host, started) =
        (stage.serve_www().await, stage.project.command().await, Instant::now());

    assert_fails(delete_entry(&host, &www).await, &["hostname-dropped", "pulumi destroy"]);
    assert!(started.elapsed() < Duration::from_secs(10));

    delete_entry(&host, &older).await.unwrap();
    delete_entry(&host, &www).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_certificate_that_a_proxy_may_hold_is_compared_with_those_that_have_its_names() {
    let stage = Stage::new().await;
    let for_the_edge = |inputs| with(inputs, "scope", "EDGE_CACHE".into());
    let host = stage.project.command().await;
    create(&host, Certificate, "alone", for_the_edge(managed())).await.unwrap();
    create(&host, Certificate, "held", for_the_edge(upload("first"))).await.unwrap();
    create(&host, Certificate, "for-entries", managed()).await.unwrap();

    let expired = create(&host, Certificate, "old", for_the_edge(upload("expired"))).await;
    let waited = write_new(&host, Certificate, "new", for_the_edge(managed()), BRIEFLY).await;
    let allowed = with(for_the_edge(managed()), "allow", json!(["not-issued:*.example.com"]));
    create(&host, Certificate, "second", allowed).await.unwrap();

    assert_fails(expired, &["the certificate held serves", "expired:*.example.com"]);
    assert!(waited.as_ref().is_err_and(|refused| refused.partial.is_some()));
    let message =
        assert_fails(waited, &["the certificate held serves", "not-issued:*.example.com"]);
    assert!(!message.contains("waitForActive"), "{message}");
}

#[tokio::test(start_paused = true)]
async fn the_replacement_of_a_certificate_that_never_served_is_compared_with_its_namesakes() {
    let stage = Stage::new().await;
    let for_the_edge = |inputs| with(inputs, "scope", "EDGE_CACHE".into());
    stage.add(Certificate, "held", for_the_edge(upload("first"))).await;
    let mistyped = for_the_edge(json!({"managed": {"domains": ["ww.example.org"]}}));
    let old = stage.add(Certificate, "typo", mistyped).await;
    let urn = Certificate.urn("typo");
    let replace = async |inputs| {
        let (host, news) = (stage.project.command().await, for_the_edge(inputs));
        let news = with(news, "name", "mended".into());
        host.diff(&urn, &old, &host.check(&urn, &old.inputs, &news).await?, &[]).await?;
        host.create(&urn, &host.check(&urn, &Value::Null, &news).await?, BRIEFLY).await
    };

    let expired = replace(upload("expired")).await;
    let waited = replace(managed()).await;

    let partial = waited.as_ref().err().and_then(|refused| refused.partial.clone()).unwrap();
    assert_fails(expired, &["the certificate held serves", "expired:*.example.com"]);
    assert_fails(waited, &["the certificate held serves", "not-issued:*.example.com"]);
    let host = stage.project.command().await;
    let allowed = with(partial.inputs.clone(), "allow", json!(["not-issued:*.example.com"]));
    let allowed = host.check(&urn, &partial.inputs, &allowed).await.unwrap();
    host.update(&urn, &partial, &allowed, &[], BRIEFLY).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_new_certificate_must_keep_the_names_only_of_what_may_be_its_own_old_copy() {
    let stage = Stage::new().await;
    let create = async |resource: &str, leaf| {
        let (host, urn) = (stage.project.command().await, Certificate.urn(resource));
        let inputs = with(upload(leaf), "scope", "EDGE_CACHE".into());
        host.create(&urn, &host.check(&urn, &Value::Null, &inputs).await?, BRIEFLY).await
    };
    create("web", "www-api").await.unwrap();

    let narrowed = create("web", "www").await;
    create("web", "books-shop").await.unwrap();
    create("other", "www").await.unwrap();

    assert_fails(narrowed, &["the certificate web-", r#"["hostname-dropped:api.example.com"]"#]);
}
