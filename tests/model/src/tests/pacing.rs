use std::time::Duration;

use gcpcerts_emulator::{Effect, Fault, Settings};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{Project, create, one_second_operations, urn};

const QUOTA: usize = 300;

impl Project {
    /// The milliseconds from each create request to the next.
    fn gaps_between_creates(&self) -> Vec<f64> {
        let mut creates = self.requests();
        creates.retain(|request| request.method == "POST");
        creates.windows(2).map(|pair| pair[1].elapsed_ms - pair[0].elapsed_ms).collect()
    }

    fn said(&self, words: &str) -> bool {
        self.journal.record().messages.iter().any(|message| message.contains(words))
    }
}

#[tokio::test(start_paused = true)]
async fn a_thousand_creates_keep_to_the_quota_and_use_all_of_it() {
    let project = Project::new(Settings { requests_per_minute: QUOTA, ..one_second_operations() });
    let started = Instant::now();
    create(&project.command().await, 1000, 20).await;

    let requests = project.requests();
    assert_eq!(project.emulator.objects().len(), 1000);
    assert!(requests.iter().all(|request| request.status == Some(200)));
    // The first minute's calls could all be made at once, and so could the last minute's.
    let least = Duration::from_secs(60) * (requests.len().div_ceil(QUOTA) - 1) as u32;
    let taken = started.elapsed();
    assert!(taken <= least.mul_f64(1.1), "{taken:?} for calls that need {least:?}");
    assert!(project.said("waiting for quota") && project.said("calls made"));
}

#[tokio::test(start_paused = true)]
async fn a_small_stack_is_not_slowed() {
    let time_with = async |config| {
        let (project, started) = (Project::new(one_second_operations()), Instant::now());
        create(&project.command_with(config).await, 50, 20).await;
        assert!(!project.said("waiting for quota"));
        started.elapsed()
    };
    assert_eq!(time_with(json!({})).await, time_with(json!({"requestsPerMinute": 0})).await);
}

#[tokio::test(start_paused = true)]
async fn calls_are_spaced_out_after_a_429() {
    let project = Project::new(one_second_operations());
    create(&project.command().await, 5, 5).await;
    assert_eq!(project.gaps_between_creates(), [0.0; 4]);

    project.emulator.inject(Fault::once("POST", "*", Effect::RateLimited { retry_after: None }));
    create(&project.command().await, 5, 5).await;
    let gaps = project.gaps_between_creates();
    assert!(gaps.len() == 5 && gaps.iter().all(|&gap| gap >= 100.0), "{gaps:?}");
}

#[tokio::test(start_paused = true)]
async fn creates_succeed_when_others_use_most_of_the_quota() {
    let project =
        Project::new(Settings { requests_per_minute: QUOTA / 5, ..one_second_operations() });
    create(&project.command().await, 100, 20).await;
    assert_eq!(project.emulator.objects().len(), 100);
    assert!(project.requests().iter().any(|request| request.status == Some(429)));
}

#[tokio::test(start_paused = true)]
async fn a_retry_comes_after_retry_after_or_else_within_seconds() {
    for (retry_after, expected_ms) in [(Some(30), 30_000.0..32_000.0), (None, 1.0..3000.0)] {
        let project = Project::new(Settings::default());
        project.emulator.inject(Fault::once("POST", "*", Effect::RateLimited { retry_after }));
        create(&project.command().await, 1, 1).await;
        let gaps = project.gaps_between_creates();
        assert!(matches!(gaps[..], [gap] if expected_ms.contains(&gap)), "{gaps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn cancel_interrupts_a_wait_for_quota() {
    let project = Project::new(Settings::default());
    let stack = create(&project.command().await, 1, 1).await;
    let (host, urn) = (project.command_with(json!({"requestsPerMinute": 1})).await, urn(0));
    host.read(&urn, &stack[0]).await.unwrap();

    let (started, deadline) = (Instant::now(), Duration::from_secs(5));
    let (read, ()) = tokio::join!(host.read(&urn, &stack[0]), async {
        sleep(deadline).await;
        host.cancel().await;
    });
    assert!(read.unwrap_err().message.contains("cancelled"));
    assert_eq!((started.elapsed(), project.requests().len()), (deadline, 1));
}
