//! The tables, split by who may write them. The template and the local stack both create them
//! from this description.

use matinee_base::TableId;

/// Every table is keyed by these two strings.
pub const PARTITION_KEY: &str = "pk";
pub const SORT_KEY: &str = "sk";
/// Epoch seconds. It only cleans up: no rule depends on an item being gone.
pub const TTL_ATTRIBUTE: &str = "ttl";

pub trait TableSchema {
    fn indexes(self) -> &'static [Index];

    /// Every attribute that is a key of the table or of an index, once.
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
    /// What it holds beside the keys.
    pub projected: &'static [&'static str],
}

/// Every video, with what ranking needs and none of its text.
pub(crate) const VIDEOS_BY_ID: Index = Index {
    name: "videos-by-id",
    partition: Attribute::Number("videoShard"),
    sort: Attribute::Text("id"),
    projected: &["format", "listing", "baseline", "tally", "storedScore", "candidateSince"],
};

/// Only the videos that are fit for the feed, by when they became so.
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

/// An index whose places end with an id, and which holds nothing else.
const fn order(name: &'static str, list: &'static str, place: &'static str) -> Index {
    Index { projected: &["format"], ..lists(name, list, place) }
}

pub(crate) const BY_TIME: Index = order("by-time", "timeList", "timePlace");
pub(crate) const BY_SCORE: Index = order("by-score", "scoreList", "scorePlace");
pub(crate) const BY_PIN: Index = order("by-pin", "pinList", "pinPlace");
/// An activity's works, and the dramas of a facet.
pub(crate) const BY_SUBJECT: Index = order("by-subject", "subjectList", "subjectPlace");
/// Dramas by their next episode, and VIP videos by their approval.
pub(crate) const BY_RELEASE: Index = order("by-release", "releaseList", "releasePlace");
pub(crate) const NEWEST: Index = order("newest", "newestList", "newestPlace");
/// What the publishing sweep has to look at, by when.
pub(crate) const DUE: Index = order("due", "dueList", "duePlace");
pub(crate) const CHANGES: Index = order("changes", "changeList", "changePlace");

/// An index that documents of any kind share. Each names the list that it is in, and its place.
const fn lists(name: &'static str, list: &'static str, place: &'static str) -> Index {
    let projected = &["format", "kind", "writeId", "value"];
    Index { name, partition: Attribute::Text(list), sort: Attribute::Text(place), projected }
}

pub(crate) const LIST_A: Index = lists("lists-a", "listA", "placeA");
pub(crate) const LIST_B: Index = lists("lists-b", "listB", "placeB");
pub(crate) const LIST_C: Index = lists("lists-c", "listC", "placeC");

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
