//! The local DynamoDB, SQS, S3 and Redis, each behind a fault proxy.

use std::{collections::BTreeMap, net::SocketAddr, sync::Arc};

use anyhow::Result;
use matinee_base::variable;
use tokio::task::JoinSet;

use super::{
    credentials::{ACCESS_KEY_ID, REGION, SECRET_ACCESS_KEY},
    data_dir::DataDir,
    dynamodb::DynamoDb,
    fault_proxy::{self, FaultProxy, Target},
    redis::RedisServer,
    s3,
    server::{self, http_url},
    sqs,
};

pub struct StorageEngines {
    pub dynamodb: DynamoDb,
    pub redis: RedisServer,
    pub sqs: SocketAddr,
    pub s3: SocketAddr,
    pub redis_proxy: SocketAddr,
    /// The variables by which an AWS client reaches the engines through the fault proxy.
    pub proxied: BTreeMap<String, String>,
    /// The variables by which an AWS client reaches the engines directly.
    pub direct: BTreeMap<String, String>,
}

impl StorageEngines {
    pub async fn start(
        data: &DataDir,
        fault_proxy: &Arc<FaultProxy>,
        services: &mut JoinSet<()>,
    ) -> Result<Self> {
        let dynamodb = DynamoDb::start(&data.file("dynamodb.sqlite"))?;
        let sqs = sqs::start(services).await?;
        let s3 = s3::start(&data.file("s3"), services).await?;
        let redis_listener = server::listen().await?;
        let redis_proxy = redis_listener.local_addr()?;
        let redis = RedisServer::start(&data.file("redis"), redis_proxy.port()).await?;
        services.spawn(fault_proxy::redis::proxy(
            redis_listener,
            redis.address,
            Arc::clone(fault_proxy),
        ));

        let mut proxied = aws_variables();
        let mut direct = aws_variables();
        for (target, name, engine) in [
            (Target::Dynamodb, variable::DYNAMODB_ENDPOINT, dynamodb.address),
            (Target::Sqs, variable::SQS_ENDPOINT, sqs),
            (Target::S3, variable::S3_ENDPOINT, s3),
        ] {
            let listener = server::listen().await?;
            proxied.insert(name.to_owned(), http_url(listener.local_addr()?));
            direct.insert(name.to_owned(), http_url(engine));
            services.spawn(fault_proxy::http::proxy(
                listener,
                target,
                engine,
                Arc::clone(fault_proxy),
            ));
        }
        Ok(Self { dynamodb, redis, sqs, s3, redis_proxy, proxied, direct })
    }
}

fn aws_variables() -> BTreeMap<String, String> {
    let variables = [
        (variable::AWS_REGION, REGION),
        (variable::AWS_ACCESS_KEY_ID, ACCESS_KEY_ID),
        (variable::AWS_SECRET_ACCESS_KEY, SECRET_ACCESS_KEY),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ];
    variables.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
