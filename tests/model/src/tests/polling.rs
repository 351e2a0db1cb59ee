use super::{Project, create, one_second_operations};

#[tokio::test(start_paused = true)]
async fn twenty_creates_at_once_cost_at_most_three_calls_each() {
    for count in [20, 100] {
        let project = Project::new(one_second_operations());
        create(&project.command().await, count, 20).await;
        let calls = project.requests().len();
        assert!(calls <= 3 * count, "{calls} calls for {count} creates");
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_one_second_operation_is_noticed_within_half_a_second() {
    for (count, parallel) in [(1, 1), (5, 1), (20, 20), (100, 20)] {
        let project = Project::new(one_second_operations());
        create(&project.command().await, count, parallel).await;
        let operations = project.emulator.operations();
        assert_eq!(operations.len(), count);
        for operation in operations {
            let delay = operation.noticed_ms.unwrap() - operation.ended_ms.unwrap();
            assert!(delay <= 500.0, "noticed after {delay} ms, with {parallel} at once");
        }
    }
}
