//! The local SQS: the `rustack` crate, in memory.

use std::{net::SocketAddr, sync::Arc};

use anyhow::Result;
use aws_sdk_sqs::types::QueueAttributeName as Attribute;
use matinee_store::sqs::QueueName;
use rustack_sqs_core::{config::SqsConfig, handler::RustackSqsHandler, provider::RustackSqs};
use rustack_sqs_http::service::{SqsHttpConfig, SqsHttpService};
use serde_json::json;
use tokio::task::JoinSet;

use super::{credentials::REGION, lambdas::Lambdas, server};
use crate::functions::visibility_timeout;

const ACCOUNT: &str = "000000000000";

pub async fn start(tasks: &mut JoinSet<()>) -> Result<SocketAddr> {
    let listener = server::listen().await?;
    let address = listener.local_addr()?;
    let engine = RustackSqs::new(SqsConfig {
        host: address.ip().to_string(),
        port: address.port(),
        account_id: ACCOUNT.to_owned(),
        default_region: REGION.to_owned(),
        ..SqsConfig::default()
    });
    let handler = Arc::new(RustackSqsHandler::new(Arc::new(engine)));
    tasks.spawn(server::serve_http(
        listener,
        SqsHttpService::new(handler, SqsHttpConfig::default()),
    ));
    Ok(address)
}

pub fn url_prefix(engine: SocketAddr) -> String {
    format!("http://{engine}/{ACCOUNT}/")
}

pub fn arn(queue: &QueueName) -> String {
    format!("arn:aws:sqs:{REGION}:{ACCOUNT}:{queue}")
}

pub async fn create_queues(client: &aws_sdk_sqs::Client, lambdas: &Lambdas) -> Result<()> {
    let create = |queue: &QueueName| {
        let request = client.create_queue().queue_name(queue.to_string());
        if queue.is_ordered() { request.attributes(Attribute::FifoQueue, "true") } else { request }
    };
    for function in lambdas.iter().map(|lambda| &lambda.function) {
        let Some(subscription) = function.subscription() else { continue };
        let dead_letters = subscription.queue.dead_letters();
        create(&dead_letters).send().await?;

        let redrive = json!({"deadLetterTargetArn": arn(&dead_letters), "maxReceiveCount": subscription.max_receive_count()});
        let hidden_seconds = visibility_timeout(function, subscription).as_secs();
        (create(&subscription.queue).attributes(Attribute::RedrivePolicy, redrive.to_string()))
            .attributes(Attribute::VisibilityTimeout, hidden_seconds.to_string())
            .send()
            .await?;
    }
    Ok(())
}
