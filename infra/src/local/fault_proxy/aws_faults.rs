//! The replies that AWS gives for the failures that the local engines never have.

use axum::{
    body::Body,
    http::{Response, StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use serde_json::{Value, json};

use super::{Mode, Target};

/// Whether a call of this operation can fail in this way.
pub fn can_apply(mode: Mode, operation: &str, request: &[u8]) -> bool {
    match mode {
        Mode::Lag => {
            operation == "Query" && String::from_utf8_lossy(request).contains("\"IndexName\"")
        }
        Mode::Conflict => {
            matches!(operation, "TransactWriteItems" | "UpdateItem" | "PutItem" | "DeleteItem")
        }
        Mode::Unprocessed => {
            matches!(operation, "BatchGetItem" | "BatchWriteItem" | "SendMessageBatch")
        }
        _ => true,
    }
}

pub fn json_reply(status: StatusCode, body: &Value) -> Response<Body> {
    (status, [(CONTENT_TYPE, "application/x-amz-json-1.0")], body.to_string()).into_response()
}

fn dynamodb_error(name: &str) -> Value {
    json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{name}"), "message": "An injected fault"})
}

pub fn throttled(target: Target) -> Response<Body> {
    let error = match target {
        Target::S3 => {
            let error = "<Error><Code>SlowDown</Code><Message>An injected fault</Message></Error>";
            return (StatusCode::SERVICE_UNAVAILABLE, error).into_response();
        }
        Target::Partner | Target::Lambda => return StatusCode::TOO_MANY_REQUESTS.into_response(),
        Target::Sqs => {
            json!({"__type": "com.amazonaws.sqs#RequestThrottled", "message": "An injected fault"})
        }
        Target::Dynamodb | Target::Redis => dynamodb_error("ThrottlingException"),
    };
    json_reply(StatusCode::BAD_REQUEST, &error)
}

pub fn conflict(request: &Value) -> Response<Body> {
    let Some(actions) = request["TransactItems"].as_array() else {
        return json_reply(
            StatusCode::BAD_REQUEST,
            &dynamodb_error("TransactionConflictException"),
        );
    };
    let reason = |index| json!({"Code": if index == 0 { "TransactionConflict" } else { "None" }});
    let mut error = dynamodb_error("TransactionCanceledException");
    error["CancellationReasons"] = (0..actions.len()).map(reason).collect();
    json_reply(StatusCode::BAD_REQUEST, &error)
}

/// Takes the second half of the batch out of the request, leaving at least one entry. Returns the
/// field of the reply that reports it, and that field's value.
pub fn withhold_part(operation: &str, request: &mut Value) -> (&'static str, Value) {
    let second_half = |entries: &mut Value| match entries.as_array_mut() {
        Some(entries) => entries.split_off(entries.len().div_ceil(2)),
        None => Vec::new(),
    };
    if operation == "SendMessageBatch" {
        let failure = |entry: Value| json!({"Id": entry["Id"], "Code": "InternalError", "SenderFault": false});
        return ("Failed", second_half(&mut request["Entries"]).into_iter().map(failure).collect());
    }
    let is_read = operation == "BatchGetItem";
    let mut withheld = json!({});
    for (table, wanted) in request["RequestItems"].as_object_mut().into_iter().flatten() {
        let rest = second_half(if is_read { &mut wanted["Keys"] } else { wanted });
        if rest.is_empty() {
            continue;
        }
        withheld[table] = wanted.clone();
        *(if is_read { &mut withheld[table]["Keys"] } else { &mut withheld[table] }) = rest.into();
    }
    (if is_read { "UnprocessedKeys" } else { "UnprocessedItems" }, withheld)
}
