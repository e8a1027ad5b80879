//! The tables' keys and indexes. Both the template and the local stack create the tables from this.

use matinee_base::TableId;

/// Every table is keyed by these two strings.
pub const PARTITION_KEY: &str = "pk";
pub const SORT_KEY: &str = "sk";
/// The time after which DynamoDB may delete an item, in epoch seconds. This only frees space: no
/// rule depends on an item being gone.
pub const TTL_ATTRIBUTE: &str = "ttl";

pub trait TableSchema {
    fn indexes(self) -> &'static [Index];

    /// Returns each attribute that is a key of the table or of an index.
    fn key_attributes(self) -> Vec<Attribute>;
}

impl TableSchema for TableId {
    fn indexes(self) -> &'static [Index] {
        match self {
            Self::Activity => &[LIST_A, LIST_B, LIST_C],
            Self::Behaviour => &[BY_SHARD, LIST_A],
            Self::Catalog => &[
                VIDEOS_BY_ID,
                FEED_CANDIDATES,
                BY_TIME,
                BY_SCORE,
                BY_PIN,
                BY_SUBJECT,
                BY_RELEASE,
                NEWEST,
                CHANGES,
            ],
            Self::Community | Self::Ledger => &[LIST_A, LIST_B],
            Self::Publishing => &[LIST_A, DUE],
            Self::StaffLog => &[LIST_A],
            Self::Accounts
            | Self::Conversion
            | Self::Credentials
            | Self::Operations
            | Self::Staff
            | Self::Webhooks => &[],
        }
    }

    fn key_attributes(self) -> Vec<Attribute> {
        let mut attributes = vec![Attribute::Text(PARTITION_KEY), Attribute::Text(SORT_KEY)];
        for attribute in self.indexes().iter().flat_map(|index| [index.partition, index.sort]) {
            if !attributes.contains(&attribute) {
                attributes.push(attribute);
            }
        }
        attributes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Text(&'static str),
    Number(&'static str),
}

impl Attribute {
    pub fn name(self) -> &'static str {
        let (Self::Text(name) | Self::Number(name)) = self;
        name
    }

    pub fn type_code(self) -> &'static str {
        match self {
            Self::Text(_) => "S",
            Self::Number(_) => "N",
        }
    }
}

/// A global secondary index.
pub struct Index {
    pub name: &'static str,
    pub partition: Attribute,
    pub sort: Attribute,
    /// The attributes that the index holds besides the keys.
    pub projected: &'static [&'static str],
}

/// Every video, with the attributes that ranking needs and without its texts.
pub(crate) const VIDEOS_BY_ID: Index = Index {
    name: "videos-by-id",
    partition: Attribute::Number("videoShard"),
    sort: Attribute::Text("id"),
    projected: &["format", "listing", "baseline", "tally", "storedScore", "candidateSince"],
};

/// The videos that may be in the feed, by when they became candidates.
pub(crate) const FEED_CANDIDATES: Index = Index {
    name: "feed-candidates",
    partition: Attribute::Number("videoShard"),
    sort: Attribute::Number("candidateSinceMs"),
    projected: &["format", "id", "leadId"],
};

/// The behaviour log in order of time. A shard takes 1,000 events a second.
pub(crate) const BY_SHARD: Index = Index {
    name: "by-shard",
    partition: Attribute::Number("shard"),
    sort: Attribute::Text(SORT_KEY),
    projected: &["format", "event"],
};

/// Describes an index that holds only keys. Each sort key ends with the item's id.
const fn keys_only_index(name: &'static str, list: &'static str, sort_key: &'static str) -> Index {
    Index { projected: &["format"], ..document_index(name, list, sort_key) }
}

pub(crate) const BY_TIME: Index = keys_only_index("by-time", "timeList", "timePlace");
pub(crate) const BY_SCORE: Index = keys_only_index("by-score", "scoreList", "scorePlace");
pub(crate) const BY_PIN: Index = keys_only_index("by-pin", "pinList", "pinPlace");
/// An activity's works, and the dramas of a facet.
pub(crate) const BY_SUBJECT: Index = keys_only_index("by-subject", "subjectList", "subjectPlace");
/// Dramas by their next episode, and VIP videos by their approval.
pub(crate) const BY_RELEASE: Index = keys_only_index("by-release", "releaseList", "releasePlace");
pub(crate) const NEWEST: Index = keys_only_index("newest", "newestList", "newestPlace");
/// The items that `publishing-sweep` must look at, by when they are due.
pub(crate) const DUE: Index = keys_only_index("due", "dueList", "duePlace");
pub(crate) const CHANGES: Index = keys_only_index("changes", "changeList", "changePlace");

/// Describes an index that documents of any kind share. It holds whole documents, and each names
/// its list and its sort key.
const fn document_index(name: &'static str, list: &'static str, sort_key: &'static str) -> Index {
    let projected = &["format", "kind", "writeId", "value"];
    Index { name, partition: Attribute::Text(list), sort: Attribute::Text(sort_key), projected }
}

pub(crate) const LIST_A: Index = document_index("lists-a", "listA", "placeA");
pub(crate) const LIST_B: Index = document_index("lists-b", "listB", "placeB");
pub(crate) const LIST_C: Index = document_index("lists-c", "listC", "placeC");

pub trait TableType: Send + Sync + 'static {
    const ID: TableId;
}

macro_rules! table_types {
    ($($name:ident => $id:ident),*) => {$(
        pub enum $name {}

        impl TableType for $name {
            const ID: TableId = TableId::$id;
        }
    )*};
}

table_types!(
    AccountsTable => Accounts,
    ActivityTable => Activity,
    BehaviourTable => Behaviour,
    CatalogTable => Catalog,
    CommunityTable => Community,
    ConversionTable => Conversion,
    CredentialsTable => Credentials,
    LedgerTable => Ledger,
    OperationsTable => Operations,
    PublishingTable => Publishing,
    StaffTable => Staff,
    StaffLogTable => StaffLog,
    WebhooksTable => Webhooks
);
