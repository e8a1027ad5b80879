//! The behaviour log and its archive in the bucket.

use std::io::{BufRead, BufReader};

use chrono::TimeDelta;
use flate2::read::GzDecoder;
use matinee_tests::{App, pick, text_of};
use serde_json::{Value, json};

/// Returns every line of the archive with the name of its folder, from the local bucket's files.
fn archived(app: &App) -> Vec<(String, Value)> {
    let days = std::fs::read_dir(app.file("data/s3/media/archive/behaviour")).into_iter().flatten();
    let files = days
        .flat_map(|day| std::fs::read_dir(day.unwrap().path()).unwrap())
        .map(|file| file.unwrap().path());
    let lines = files.flat_map(|path| {
        let day = path.parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
        let lines = BufReader::new(GzDecoder::new(std::fs::File::open(path).unwrap())).lines();
        lines.map(move |line| (day.clone(), serde_json::from_str::<Value>(&line.unwrap()).unwrap()))
    });
    let mut lines = Vec::from_iter(lines);
    lines.sort_by_key(|(_, line)| line["watchMs"].as_u64());
    lines
}

fn archived_column(app: &App, field: &str) -> Vec<Value> {
    archived(app).iter().map(|(_, line)| line[field].clone()).collect()
}

/// Returns a CSV file with an event every 20 minutes from 40 days ago. Each is numbered by its
/// `watchMs`.
fn past_events(app: &App, events: i64) -> String {
    let at = |number| {
        (app.now() - TimeDelta::days(40) + TimeDelta::minutes(20 * number)).timestamp_millis()
    };
    let rows =
        (0..events).map(|number| format!("u{},v,WATCH,{},{number}\n", number % 5, at(number)));
    format!("userId,videoId,type,at,watchMs\n{}", rows.collect::<String>())
}

async fn archive(app: &App) {
    app.run("behaviour-archive").await;
    app.drain().await;
}

fn watches_of_kind(records: &[Value], kind: &str) -> Vec<u64> {
    let of_kind = records.iter().filter(|record| record["kind"] == kind);
    of_kind.map(|record| record["data"]["watchMs"].as_u64().unwrap()).collect()
}

async fn logged(app: &App) -> usize {
    app.export("interactions").await.lines().count() - 1
}

#[tokio::test]
async fn old_events_move_to_files_by_day_and_importing_them_again_doubles_none() {
    let app = App::start().await;
    app.stop_clock(matinee_tests::NOON.parse().unwrap()).await;
    let file = past_events(&app, 1_200);
    let (report, calls) = app.calls_during(app.load("interactions", &file, &[])).await;
    assert!(
        report.ok().contains("1200 created")
            && calls.iter().all(|call| !call.operation.starts_with("SendMessage"))
    );
    assert!(app.load("interactions", &file, &[]).await.ok().contains("1200 unchanged"));

    for _ in 0..2 {
        archive(&app).await;
        assert_eq!(
            (archived_column(&app, "watchMs"), logged(&app).await),
            (Vec::from_iter((0..720).map(Value::from)), 480)
        );
        app.load("interactions", &file, &[]).await.ok();
    }
    let lines = archived(&app);
    assert!(lines.iter().all(|(day, line)| *day == format!("dt={}", &text_of(&line["at"])[..10])));
    assert_eq!(
        lines[0].1,
        json!({"at": "2030-03-22T04:00:00.000000Z", "userId": "u0", "videoId": "v", "type": "WATCH", "watchMs": 0,
               "positionMs": null, "sessionId": null, "eventId": null})
    );
}

#[tokio::test]
async fn whichever_step_fails_no_row_is_lost_or_doubled() {
    let app = App::start().await;
    app.load("interactions", past_events(&app, 150), &[]).await.ok();
    let all = Vec::from_iter((0..150).map(Value::from));

    let attempt = async |fault: Value| {
        app.fault(fault.clone()).await;
        app.run("behaviour-archive").await;
        assert!(app.drain_to_dead_letters().await > 0);
        app.clear_fault(fault["target"].as_str().unwrap()).await;
        (archived(&app).len(), logged(&app).await)
    };
    assert_eq!(attempt(json!({"target": "S3", "mode": "DOWN"})).await, (0, 150));
    // The files are written, but the replies to the writer are lost.
    let (written, left) =
        attempt(json!({"target": "S3", "mode": "LOSE_REPLY", "operation": "PUT"})).await;
    assert!(written > 0 && left == 150);
    let (written, left) = attempt(
        json!({"target": "DYNAMODB", "mode": "DOWN", "containing": "DeleteRequest", "skip": 3}),
    )
    .await;
    assert!(left < 150 && written + left > 150, "{written} {left}");

    app.fault(json!({"target": "DYNAMODB", "mode": "UNPROCESSED", "operation": "BatchWriteItem", "count": 6})).await;
    app.run("behaviour-archive").await;
    app.drain_to_dead_letters().await;
    assert_eq!((archived_column(&app, "watchMs"), logged(&app).await), (all, 0));
}

#[tokio::test]
async fn a_deleted_account_leaves_the_log_and_the_archive_with_the_guest_that_it_was() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v"})]).await;
    let ann = app.sign_in(&app.anonymous, "13900001001").await;
    let guest = app.guest().await;
    for (client, watch_ms) in [(&ann.client, 1), (&guest.client, 2), (&app.viewer("bob"), 3)] {
        client.watch(&["v"], watch_ms).await;
    }
    app.sign_in(&guest.client, "13900001001").await;
    app.drain().await;
    app.advance(TimeDelta::days(31)).await;
    archive(&app).await;
    assert_eq!(archived_column(&app, "userId"), [ann.user_id.as_str(), &guest.user_id, "bob"]);

    let ann = app.sign_in(&app.anonymous, "13900001001").await;
    ann.client.watch(&["v"], 4).await;
    app.drain().await;
    let exported = ann.client.list_all("/v1/me/export").await;
    assert_eq!(watches_of_kind(&exported, "BEHAVIOUR"), [4, 1]);
    assert_eq!(watches_of_kind(&exported, "GUEST_BEHAVIOUR"), [2]);
    assert!(ann.client.delete("/v1/me").await.status < 300);
    app.drain().await;
    // Neither a token that is still valid nor an old import file brings the account's events back.
    ann.client.watch(&["v"], 5).await;
    let file = format!("userId,videoId,type,at\n{},v,VIEW,2030-01-01\n", guest.user_id);
    assert!(
        app.load("interactions", file, &[])
            .await
            .ok()
            .contains("1 stay taken down, disabled or deleted")
    );
    app.drain().await;

    assert_eq!(
        archived(&app)
            .iter()
            .map(|(_, line)| pick(line, &["userId", "watchMs"]))
            .collect::<Value>(),
        json!([["bob", 3]])
    );
    let table = app.dump(&["behaviour"]).await.concat();
    assert!(
        table.contains("bob") && !table.contains(&ann.user_id) && !table.contains(&guest.user_id),
        "{table}"
    );
}

#[tokio::test]
async fn an_export_pages_through_a_shard_without_splitting_a_moment() {
    let app = App::start().await;
    let rows =
        (0..5_100).map(|number| format!("ann,v,WATCH,{},{number}\n", 1_900_000_000 + number / 7));
    app.load(
        "interactions",
        format!("userId,videoId,type,at,watchMs\n{}", rows.collect::<String>()),
        &[],
    )
    .await
    .ok();
    assert_eq!(logged(&app).await, 5_100);
}

#[tokio::test]
async fn an_event_that_is_sent_again_is_logged_and_archived_once() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v"})]).await;
    let event = |watch_ms: u64| json!([{"type": "WATCH", "videoId": "v", "eventId": "e", "watchMs": watch_ms}]);
    for pause in [TimeDelta::seconds(3), TimeDelta::days(2), TimeDelta::days(31)] {
        app.viewer("ann").send_events(event(1)).await;
        app.drain().await;
        app.advance(pause).await;
    }
    assert_eq!(logged(&app).await, 1);
    archive(&app).await;

    // The first copy has left the table. Another viewer's event of the same id is no copy.
    app.viewer("ann").send_events(event(1)).await;
    app.viewer("bob").send_events(event(2)).await;
    app.drain().await;
    let file = "userId,videoId,type,at,watchMs,eventId\n\
        cat,v,WATCH,2030-04-01T23:59:59Z,3,e\ncat,v,WATCH,2030-04-02T00:00:01Z,3,e\n";
    let report = app.load("interactions", file, &[]).await.ok();
    assert!(report.contains("1 created") && report.contains("1 unchanged"), "{report}");
    app.advance(TimeDelta::days(31)).await;
    archive(&app).await;
    assert_eq!(archived_column(&app, "userId"), ["ann", "bob", "cat"]);
}

#[tokio::test]
async fn a_persons_export_pages_through_all_their_archived_events_and_nobody_elses() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    let shard = |user: &str| matinee_domain::discovery::behaviour::shard_of(&user.parse().unwrap());
    let neighbour = (0..)
        .map(|number| format!("ann{number}"))
        .find(|user| shard(user) == shard("ann"))
        .unwrap();
    // One day has more events than a page holds, and there are more days than a page reads.
    let mut file = "userId,videoId,type,at,watchMs\n".to_owned();
    for number in 0..290_i64 {
        let day = app.now() - TimeDelta::days(100) + TimeDelta::days((number - 249).max(0));
        let at = (day + TimeDelta::seconds(number)).timestamp_millis();
        file += &format!("ann,v,WATCH,{at},{number}\n{neighbour},v,WATCH,{at},{number}\n");
    }
    app.load("interactions", file, &[]).await.ok();
    archive(&app).await;
    assert_eq!(logged(&app).await, 0);
    let exported = ann.list_all("/v1/me/export").await;
    assert_eq!(watches_of_kind(&exported, "BEHAVIOUR"), Vec::from_iter(0..290));
}
