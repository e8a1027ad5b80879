//! Checks that the fault proxy fails in the ways that the AWS SDKs expect.

use std::time::SystemTime;

use aws_sdk_dynamodb::{
    config::Credentials,
    error::ProvideErrorMetadata,
    operation::transact_write_items::TransactWriteItemsError,
    types::{AttributeValue, Put, TransactWriteItem},
};
use aws_sigv4::{
    http_request::{PayloadChecksumKind, SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use matinee::local::{ACCESS_KEY_ID, BUCKET, REGION, SECRET_ACCESS_KEY};
use matinee_base::{Connections, Environment, Handle, variable};
use matinee_domain::UserId;
use matinee_store::{
    Read, StoreClients,
    accounts::AccountRecords,
    sqs::{OutgoingMessage, QueueName, Queues},
};
use matinee_tests::{App, Client};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

fn signed_for_s3(app: &App, method: Method, body: &'static str) -> RequestBuilder {
    let url =
        format!("{}/{BUCKET}/a.txt", app.stack.lambdas.all_variables()[variable::S3_ENDPOINT]);
    let identity = Credentials::new(ACCESS_KEY_ID, SECRET_ACCESS_KEY, None, None, "test").into();
    let mut settings = SigningSettings::default();
    settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
    let params = SigningParams::builder().identity(&identity).region(REGION).name("s3");
    let params = params.time(SystemTime::now()).settings(settings).build().unwrap().into();
    let signable = SignableRequest::new(
        method.as_str(),
        &url,
        [].into_iter(),
        SignableBody::Bytes(body.as_bytes()),
    );
    let (signature, _) = sign(signable.unwrap(), &params).unwrap().into_parts();
    let request = Client::new(&url, None).request(method, "").body(body);
    signature.headers().fold(request, |request, (name, value)| request.header(name, value))
}

#[tokio::test]
async fn s3_stores_objects_and_fails_on_request() {
    let app = App::start().await;
    let send = async |method, body| signed_for_s3(&app, method, body).send().await;
    let read = async || send(Method::GET, "").await.unwrap().text().await.unwrap();
    assert_eq!(send(Method::PUT, "first").await.unwrap().status(), 200);

    app.fault(json!({"target": "S3", "mode": "DOWN", "count": 1})).await;
    assert!(send(Method::PUT, "never arrives").await.is_err());
    assert_eq!(read().await, "first");

    app.fault(json!({"target": "S3", "mode": "LOSE_REPLY", "count": 1})).await;
    assert!(send(Method::PUT, "arrives").await.is_err());
    assert_eq!(read().await, "arrives");

    app.fault(json!({"target": "S3", "mode": "THROTTLE"})).await;
    assert!(read().await.contains("SlowDown"));
}

#[tokio::test]
async fn the_sdk_understands_injected_conflicts_and_throttling() {
    let app = App::start().await;
    let environment = Environment(app.stack.lambdas.all_variables());
    let proxied =
        Connections::new(environment, Default::default(), std::time::Duration::from_secs(10));
    let dynamodb = proxied.dynamodb().unwrap();
    let text = |text: &str| AttributeValue::S(text.to_owned());
    let put =
        Put::builder().table_name("matinee-operations").item("pk", text("a")).item("sk", text("b"));
    let transaction = dynamodb
        .transact_write_items()
        .transact_items(TransactWriteItem::builder().put(put.build().unwrap()).build());

    app.fault(json!({"target": "DYNAMODB", "mode": "CONFLICT", "count": 1})).await;
    dynamodb.list_tables().send().await.expect("a read does not use up the fault");
    let error = transaction.clone().send().await.unwrap_err().into_service_error();
    let TransactWriteItemsError::TransactionCanceledException(cancelled) = error else {
        panic!("{error}")
    };
    assert_eq!(cancelled.cancellation_reasons()[0].code(), Some("TransactionConflict"));
    transaction.clone().send().await.unwrap();

    app.fault(json!({"target": "DYNAMODB", "mode": "THROTTLE"})).await;
    assert_eq!(transaction.send().await.unwrap_err().code(), Some("ThrottlingException"));
}

#[tokio::test]
async fn entries_that_sqs_fails_within_a_successful_batch_are_sent_again() {
    let app = App::with_feed(4).await;
    app.fault(json!({"target": "SQS", "mode": "UNPROCESSED"})).await;
    let ((), calls) = app
        .calls_during(async {
            app.viewer("ann").act(&["v0", "v1", "v2", "v3"].map(|id| ("LIKE", id))).await;
            app.drain().await;
        })
        .await;
    let sends = calls.iter().filter(|call| call.operation == "SendMessageBatch");
    assert_eq!(
        Vec::from_iter(sends.map(|call| call.request.matches("MessageBody").count())),
        [1, 1, 1, 4, 2, 1]
    );
}

/// Starts a fake DynamoDB whose every reply has room for one key, as when items are large.
async fn start_dynamodb_that_reads_one_key_at_a_time() -> String {
    let answer = async |body: String| {
        let mut request: Value = serde_json::from_str(&body).unwrap();
        let tables = request["RequestItems"].as_object_mut().unwrap();
        tables.retain(|_, wanted| {
            let keys = wanted["Keys"].as_array_mut().unwrap();
            keys.pop();
            !keys.is_empty()
        });
        json!({"Responses": {}, "UnprocessedKeys": tables}).to_string()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    url
}

#[tokio::test]
async fn batches_that_are_limited_by_bytes_are_finished() {
    let app = App::start().await;
    let mut variables = app.stack.lambdas.all_variables();
    let dynamodb_url = start_dynamodb_that_reads_one_key_at_a_time().await;
    variables.insert(variable::DYNAMODB_ENDPOINT.to_owned(), dynamodb_url);
    let timeout = std::time::Duration::from_secs(10);
    let proxied = Connections::new(Environment(variables), Default::default(), timeout);

    let users: Vec<UserId> = (0..20_u128).map(UserId::from).collect();
    let accounts = AccountRecords::<Read>::open(&proxied).unwrap();
    assert!(accounts.closed_among(&users).await.unwrap().is_empty());

    let queues = Queues::open(&proxied).unwrap();
    let queue = QueueName::of("webhook-send", false).dead_letters();
    let message = |number: usize| OutgoingMessage {
        queue: queue.clone(),
        id: format!("m{number}"),
        group: String::new(),
        body: "x".repeat(110_000),
    };
    let messages: Vec<_> = (0..10).map(message).collect();
    let (sent, calls) = app.calls_during(queues.send(&messages)).await;
    sent.unwrap();
    assert_eq!(calls.iter().filter(|call| call.operation == "SendMessageBatch").count(), 5);
    assert_eq!(queues.count(&queue).await.unwrap(), 10);
}

#[tokio::test]
async fn an_impossible_control_is_refused() {
    let app = App::start().await;
    let fault =
        app.admin.post("/_dev/faults", json!({"target": "REDIS", "mode": "CONFLICT"})).await;
    assert_eq!(fault.faulty_fields(), ["mode"]);
    assert_eq!(
        app.admin.post("/_dev/clock", json!({"now": "soon"})).await.faulty_fields(),
        ["now"]
    );
    assert_eq!(
        app.admin.post("/_dev/run/feed-read", json!({})).await.problem(),
        (404, "NOT_FOUND")
    );
}
