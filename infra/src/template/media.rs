//! The EventBridge rule that sends MediaConvert's events to their consumer's queue.

use matinee_domain::event::Topic;
use matinee_runtime::Function;
use serde_json::json;

use super::{Resource, arn, stores::queue_id};
use crate::functions::queues;

/// The body of the SQS message, which is read as `Event::TranscoderReported`.
const TRANSCODER_MESSAGE: &str =
    r#"{"format":1,"id":"<id>","event":{"type":"TRANSCODER_REPORTED","detail":<detail>}}"#;

pub fn transcoder_events(functions: &[Function]) -> Vec<Resource> {
    let ids = Vec::from_iter(queues(functions, Some(Topic::TranscoderReports)).map(queue_id));
    let transformer = json!({"InputPathsMap": {"id": "$.id", "detail": "$.detail"}, "InputTemplate": TRANSCODER_MESSAGE});
    let rule = json!({
        "EventPattern": {
            "source": ["aws.mediaconvert"],
            "detail-type": ["MediaConvert Job State Change"],
            "detail": {"status": ["COMPLETE", "ERROR", "CANCELED"], "userMetadata": {"bucket": [{"Ref": "Files"}]}},
        },
        "Targets": Vec::from_iter(ids.iter().map(|id| json!({"Id": id, "Arn": arn(id), "InputTransformer": transformer}))),
    });
    let policies = ids.iter().map(|id| {
        let statement = json!({
            "Effect": "Allow",
            "Principal": {"Service": "events.amazonaws.com"},
            "Action": "sqs:SendMessage",
            "Resource": arn(id),
            "Condition": {"ArnEquals": {"aws:SourceArn": arn("TranscoderEvents")}},
        });
        let policy = json!({"Queues": [{"Ref": id}], "PolicyDocument": {"Version": "2012-10-17", "Statement": [statement]}});
        Resource::new(format!("{id}Policy"), "AWS::SQS::QueuePolicy", policy)
    });
    policies
        .chain([Resource::new("TranscoderEvents".to_owned(), "AWS::Events::Rule", rule)])
        .collect()
}
