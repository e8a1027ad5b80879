//! The local DynamoDB: the `dynoxide` crate, on a SQLite file.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use aws_sdk_dynamodb::{
    error::BuildError,
    types::{
        AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType,
        Projection, ProjectionType,
    },
};
use matinee_base::TableId;
use matinee_store::schema::{Index, PARTITION_KEY, SORT_KEY, TableSchema};
use tokio::sync::oneshot;

pub struct DynamoDb {
    pub address: SocketAddr,
    /// The engine stops when this is dropped.
    running: oneshot::Sender<()>,
    stopped: oneshot::Receiver<()>,
}

impl DynamoDb {
    /// The engine blocks on SQLite, so it gets a thread of its own.
    pub fn start(file: &Path) -> Result<Self> {
        let database = dynoxide::Database::new(&file.to_string_lossy())
            .map_err(|error| anyhow!("cannot open {}: {error}", file.display()))?;
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _on_its_runtime = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (running, stop) = oneshot::channel();
        let (done, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            runtime.spawn(dynoxide::server::serve_on(listener, database));
            let _ = runtime.block_on(stop);
            drop(runtime);
            drop(done);
        });
        Ok(Self { address, running, stopped })
    }

    /// Stops the engine, and waits until its file is closed.
    pub async fn stop(self) {
        drop(self.running);
        let _ = self.stopped.await;
    }
}

pub fn table_name(table: TableId) -> String {
    format!("matinee-{}", table.name())
}

pub async fn create_tables(client: &aws_sdk_dynamodb::Client) -> Result<()> {
    let existing = client.list_tables().send().await?.table_names.unwrap_or_default();
    for table in TableId::ALL.into_iter().filter(|table| !existing.contains(&table_name(*table))) {
        let mut request = (client.create_table().table_name(table_name(table)))
            .billing_mode(BillingMode::PayPerRequest)
            .set_key_schema(Some(key_schema(PARTITION_KEY, SORT_KEY)?));
        for attribute in table.key_attributes() {
            let definition = AttributeDefinition::builder().attribute_name(attribute.name());
            let definition = definition.attribute_type(attribute.type_code().into());
            request = request.attribute_definitions(definition.build()?);
        }
        for definition in table.indexes() {
            request = request.global_secondary_indexes(index(definition)?);
        }
        request
            .send()
            .await
            .with_context(|| format!("cannot create the table {}", table.name()))?;
    }
    Ok(())
}

fn index(index: &Index) -> Result<GlobalSecondaryIndex, BuildError> {
    let projected = index.projected.iter().map(ToString::to_string).collect();
    let projection = Projection::builder().projection_type(ProjectionType::Include);
    (GlobalSecondaryIndex::builder().index_name(index.name))
        .set_key_schema(Some(key_schema(index.partition.name(), index.sort.name())?))
        .projection(projection.set_non_key_attributes(Some(projected)).build())
        .build()
}

fn key_schema(partition: &str, sort: &str) -> Result<Vec<KeySchemaElement>, BuildError> {
    let key =
        |(name, kind)| KeySchemaElement::builder().attribute_name(name).key_type(kind).build();
    [(partition, KeyType::Hash), (sort, KeyType::Range)].into_iter().map(key).collect()
}
