//! Typed access to one DynamoDB table. The methods that write exist only on `Table<_, Write>`.

mod batch;
mod conditional;
mod item;
mod read;
pub mod schema;
mod write;

use std::{marker::PhantomData, sync::Arc};

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use matinee_base::{
    Access, ConfigError, Connections, Handle, Need, Needs, Permission, TableId, variable,
};

pub use self::read::Readable;
use self::schema::TableType;
pub(crate) use self::{
    conditional::ConditionalWrite,
    item::{Item, Key, decode, decode_all, encode, number, text},
    read::{Consistency, QueryPage, TableKeys, read_across},
    write::{TransactionOutcome, Update, transact},
};
use crate::{StoreClients, StoreError, public_media::PublicMedia};

pub enum Read {}
pub enum Write {}
/// Access to read a whole table. Only background work and exports may have it.
pub(crate) enum Scan {}

impl Access for Read {
    const PERMISSION: Permission = Permission::Read;
}

impl Access for Write {
    const PERMISSION: Permission = Permission::Write;
}

impl Access for Scan {
    const PERMISSION: Permission = Permission::Scan;
}

pub(crate) struct Table<T, A> {
    client: aws_sdk_dynamodb::Client,
    name: Arc<str>,
    /// Converts media URLs. Only the tables whose items hold such URLs have it.
    media: Option<PublicMedia>,
    access: PhantomData<(T, A)>,
}

impl<T, A> Clone for Table<T, A> {
    fn clone(&self) -> Self {
        Self {
            client: self.client.clone(),
            name: Arc::clone(&self.name),
            media: self.media.clone(),
            access: PhantomData,
        }
    }
}

impl<T, A> Table<T, A> {
    pub fn client(&self) -> &aws_sdk_dynamodb::Client {
        &self.client
    }

    /// Replaces the item's media URLs with their keys, before it is stored.
    pub fn with_media_keys(&self, mut item: Item) -> Item {
        if let Some(media) = &self.media {
            media.urls_to_keys(&mut item);
        }
        item
    }

    /// Replaces a stored item's media keys with URLs, before it is decoded.
    pub fn with_media_addresses(&self, mut item: Item) -> Item {
        if let Some(media) = &self.media {
            media.keys_to_urls(&mut item);
        }
        item
    }
}

fn holds_media_addresses(table: TableId) -> bool {
    matches!(table, TableId::Accounts | TableId::Catalog | TableId::Publishing)
}

impl<T: TableType, A: Access> Handle for Table<T, A> {
    fn needs() -> Needs {
        let mut needs = Needs::from([Need::Table(T::ID, A::PERMISSION)]);
        if holds_media_addresses(T::ID) {
            needs.extend(PublicMedia::needs());
        }
        needs
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        let name = connections.environment.required(&variable::table(T::ID))?.into();
        let media =
            if holds_media_addresses(T::ID) { Some(PublicMedia::open(connections)?) } else { None };
        Ok(Self { client: connections.dynamodb()?, name, media, access: PhantomData })
    }
}

fn failed<E>(error: SdkError<E>) -> StoreError
where
    E: std::error::Error + ProvideErrorMetadata + 'static,
{
    StoreError::aws("DynamoDB", error)
}
