//! The template's tables and queues, and the VPC endpoints that lead to them.

use matinee_base::{Need, TableId};
use matinee_runtime::Function;
use matinee_store::{
    schema::{Index, PARTITION_KEY, SORT_KEY, TTL_ATTRIBUTE, TableSchema},
    sqs::QueueName,
};
use serde_json::{Value, json};

use super::{Resource, arn, logical_id, physical_name, subnets, substituted};
use crate::functions::visibility_timeout;

/// This is the longest that SQS allows.
const DEAD_LETTER_RETENTION_SECONDS: u32 = 14 * 24 * 60 * 60;
/// A dead letter of a standard queue keeps its age, so this leaves two days to redrive the oldest.
const RETENTION_SECONDS: u32 = 12 * 24 * 60 * 60;

pub fn table_id(table: TableId) -> String {
    logical_id(table.name(), "Table")
}

pub fn queue_id(queue: &QueueName) -> String {
    logical_id(queue.consumer(), "Queue")
}

pub fn tables() -> Vec<Resource> {
    TableId::ALL.into_iter().map(table).collect()
}

fn table(table: TableId) -> Resource {
    let attributes = table.key_attributes().into_iter().map(|attribute| {
        json!({"AttributeName": attribute.name(), "AttributeType": attribute.type_code()})
    });
    let mut properties = json!({
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": Vec::from_iter(attributes),
        "KeySchema": key_schema(PARTITION_KEY, SORT_KEY),
        "TimeToLiveSpecification": {"AttributeName": TTL_ATTRIBUTE, "Enabled": true},
        "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": true},
        "DeletionProtectionEnabled": true,
    });
    if !table.indexes().is_empty() {
        properties["GlobalSecondaryIndexes"] = table.indexes().iter().map(index).collect();
    }
    Resource {
        is_retained: true,
        ..Resource::new(table_id(table), "AWS::DynamoDB::Table", properties)
    }
}

fn index(index: &Index) -> Value {
    json!({
        "IndexName": index.name,
        "KeySchema": key_schema(index.partition.name(), index.sort.name()),
        "Projection": {"ProjectionType": "INCLUDE", "NonKeyAttributes": index.projected},
    })
}

fn key_schema(partition: &str, sort: &str) -> Value {
    json!([{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}])
}

/// Returns a consumer's queue and its dead-letter queue.
pub fn queues(consumer: &Function) -> Vec<Resource> {
    let Some(subscription) = consumer.subscription() else { return Vec::new() };
    let dead_letters = subscription.queue.dead_letters();
    let source = json!({
        "MessageRetentionPeriod": RETENTION_SECONDS,
        "VisibilityTimeout": visibility_timeout(consumer, subscription).as_secs(),
        "RedrivePolicy": {
            "deadLetterTargetArn": arn(&queue_id(&dead_letters)),
            "maxReceiveCount": subscription.max_receive_count(),
        },
    });
    vec![
        queue(&subscription.queue, source),
        queue(&dead_letters, json!({"MessageRetentionPeriod": DEAD_LETTER_RETENTION_SECONDS})),
    ]
}

fn queue(name: &QueueName, mut properties: Value) -> Resource {
    properties["QueueName"] = physical_name(name);
    properties["SqsManagedSseEnabled"] = true.into();
    if name.is_ordered() {
        properties["FifoQueue"] = true.into();
        // Two likes with the same content are two events.
        properties["ContentBasedDeduplication"] = false.into();
        // Together, these two turn on high throughput.
        properties["DeduplicationScope"] = "messageGroup".into();
        properties["FifoThroughputLimit"] = "perMessageGroupId".into();
    }
    Resource::new(queue_id(name), "AWS::SQS::Queue", properties)
}

/// Returns a VPC endpoint for each service that a function inside the VPC calls. Those of DynamoDB
/// and S3 are free, and SQS's is billed by the hour.
pub fn network_paths(functions: &[Function]) -> Vec<Resource> {
    let inside = functions.iter().filter(|function| function.needs.contains(&Need::Redis));
    let needs: Vec<_> = inside.flat_map(|function| &function.needs).collect();
    let endpoint = |service: &str, mut properties: Value| {
        properties["ServiceName"] =
            substituted(&format!("com.amazonaws.${{AWS::Region}}.{service}"));
        properties["VpcId"] = json!({"Ref": "Network"});
        Resource::new(logical_id(service, "Endpoint"), "AWS::EC2::VPCEndpoint", properties)
    };
    let mut paths = Vec::new();
    let gateway = json!({"VpcEndpointType": "Gateway", "RouteTableIds": [{"Ref": "Routes"}]});
    if needs.iter().any(|need| matches!(need, Need::Table(..))) {
        paths.push(endpoint("dynamodb", gateway.clone()));
    }
    if needs.iter().any(|need| matches!(need, Need::Files(..))) {
        paths.push(endpoint("s3", gateway));
    }
    if needs.iter().any(|need| need.is_for_sqs()) {
        let interface = json!({
            "VpcEndpointType": "Interface",
            "PrivateDnsEnabled": true,
            "SubnetIds": subnets(),
            "SecurityGroupIds": [{"Ref": "ServicesGroup"}],
        });
        paths.push(endpoint("sqs", interface));
    }
    paths
}
