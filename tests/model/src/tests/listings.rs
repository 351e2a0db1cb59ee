use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use gcpcerts_emulator::{Effect, Fault, Settings};
use http::Method;
use serde_json::{Value, json};

use super::{Project, create_from, urn};
use crate::plugin::{Host, Mode, Stored};

async fn stack_of(count: usize) -> (Project, Vec<Stored>) {
    let project = Project::new(Settings { max_page_size: 100, ..Settings::default() });
    // They cost the same calls as uploaded ones, and a debug build has no PEM to parse.
    let managed = json!({"managed": {"domains": ["example.com"]}});
    let stack = create_from(&managed, &project.command().await, count, 20).await;
    // Latency lets concurrent reads overlap.
    project.emulator.configure(Settings { latency_ms: 50, ..project.emulator.settings() });
    (project, stack)
}

/// Reads each certificate and diffs it backwards, as a refresh does.
async fn refresh(host: &Host, stack: &[Stored], parallel: usize) -> Vec<Stored> {
    let refresh = async |(number, old): (usize, &Stored)| {
        let new = host.read(&urn(number), old).await.unwrap();
        if !new.id.is_empty() {
            host.diff(&urn(number), &new, &old.inputs, &[]).await.unwrap();
        }
        new
    };
    stream::iter(stack.iter().enumerate()).map(refresh).buffered(parallel).collect().await
}

fn ids(stack: &[Stored]) -> Vec<&str> {
    stack.iter().map(|stored| stored.id.as_str()).collect()
}

impl Project {
    fn lists(&self) -> usize {
        self.requests()
            .iter()
            .filter(|it| it.method == "GET" && it.path.ends_with("/certificates"))
            .count()
    }

    fn describe(&self, stored: &Stored, description: &str) {
        let target = format!("/v1/{}?updateMask=description", stored.id);
        self.emulator.direct(Method::PATCH, &target, json!({"description": description})).unwrap();
    }

    /// Starts a command, and reads the first of `stack` until a listing has the rest.
    async fn command_with_listing(&self, stack: &[Stored]) -> Host {
        let host = self.command().await;
        refresh(&host, &stack[..4], 1).await;
        let calls = self.requests().len();
        refresh(&host, &stack[4..5], 1).await;
        assert_eq!((self.lists(), self.requests().len()), (1, calls));
        host
    }
}

#[tokio::test(start_paused = true)]
async fn a_thousand_certificates_refresh_in_thirty_calls_in_any_order() {
    let (project, mut stack) = stack_of(1000).await;
    for parallel in [1000, 8, 1] {
        let refreshed = refresh(&project.command().await, &stack, parallel).await;
        assert_eq!(ids(&refreshed), ids(&stack));
        let calls = project.requests().len();
        assert!(calls <= 30, "{calls} calls, {parallel} at a time");
        fastrand::Rng::with_seed(1).shuffle(&mut stack);
    }
}

#[tokio::test(start_paused = true)]
async fn three_certificates_in_a_project_of_a_thousand_cost_at_most_four_calls() {
    let (project, stack) = stack_of(1000).await;
    let ours = [0, 500, 999].map(|number| stack[number].clone());
    assert_eq!(ids(&refresh(&project.command().await, &ours, 3).await), ids(&ours));
    assert!(project.requests().len() <= 4, "{:?}", project.requests());
}

#[tokio::test(start_paused = true)]
async fn a_listing_shows_drift_and_a_get_confirms_a_deletion() {
    let (project, stack) = stack_of(20).await;
    let (drifted, deleted) = (&stack[10], &stack[15]);
    project.describe(drifted, "drifted");
    project.emulator.direct(Method::DELETE, &format!("/v1/{}", deleted.id), Value::Null).unwrap();

    let refreshed = refresh(&project.command().await, &stack, 20).await;
    assert_eq!(refreshed[10].inputs["description"], "drifted");
    assert_eq!(refreshed[15].id, "");
    let requests = project.requests();
    let status = |of: &Stored| requests.iter().find(|it| it.path.ends_with(&of.id))?.status;
    assert_eq!((status(drifted), status(deleted)), (None, Some(404)));
}

#[tokio::test(start_paused = true)]
async fn a_refused_list_is_reported_and_not_tried_again() {
    let (project, stack) = stack_of(20).await;
    let denied =
        Fault::once("GET", "*/certificates", Effect::PermissionDenied { permission: None });
    project.emulator.inject(Fault { times: 0, ..denied });
    for parallel in [20, 1] {
        assert_eq!(ids(&refresh(&project.command().await, &stack, parallel).await), ids(&stack));
        assert_eq!((project.lists(), project.requests().len()), (1, 21));
    }
    assert_eq!(project.messages_with("cannot list the certificates"), 2, "once for each command");
}

#[tokio::test(start_paused = true)]
async fn a_listing_is_not_trusted_after_a_write() {
    let (project, stack) = stack_of(10).await;
    let host = project.command_with_listing(&stack).await;
    let mut news = stack[9].inputs.clone();
    news["description"] = "written".into();
    let written = host.update(&urn(9), &stack[9], &news, &[], Mode::default()).await.unwrap();
    assert_eq!(host.read(&urn(9), &written).await.unwrap().inputs["description"], "written");
}

#[tokio::test(start_paused = true)]
async fn a_listing_is_not_trusted_after_a_minute() {
    let (project, stack) = stack_of(10).await;
    let host = project.command_with_listing(&stack).await;
    project.describe(&stack[9], "drifted");
    tokio::time::sleep(Duration::from_secs(61)).await;
    assert_eq!(host.read(&urn(9), &stack[9]).await.unwrap().inputs["description"], "drifted");
}
