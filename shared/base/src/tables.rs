//! The names of the tables, which a function asks for access to. `matinee_store::schema` has their indexes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableId {
    /// Viewers' accounts and devices.
    Accounts,
    /// Reactions, history, counters, rate limits, and the outbox.
    Activity,
    /// The log of what viewers did, and the statistics that come of it.
    Behaviour,
    /// Videos, dramas, modules, categories, promotions and experiments.
    Catalog,
    /// Comments, danmaku, votes, follows, blocks, reports and filter words.
    Community,
    /// What viewers were shown and bought, and the sums of the reports on that.
    Conversion,
    /// Phone numbers, codes, sessions and password hashes.
    Credentials,
    /// Wallets, entries, unlocks, products, orders and payments.
    Ledger,
    /// Settings and audits.
    Operations,
    /// Uploads, reviews and transcodes.
    Publishing,
    /// Members and service keys, which every staff route reads.
    Staff,
    /// What staff wrote, which every staff route adds to.
    StaffLog,
    /// Webhooks with their secrets, and what was sent to them.
    Webhooks,
}

impl TableId {
    pub const ALL: [Self; 13] = [
        Self::Accounts,
        Self::Activity,
        Self::Behaviour,
        Self::Catalog,
        Self::Community,
        Self::Conversion,
        Self::Credentials,
        Self::Ledger,
        Self::Operations,
        Self::Publishing,
        Self::Staff,
        Self::StaffLog,
        Self::Webhooks,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accounts => "accounts",
            Self::Activity => "activity",
            Self::Behaviour => "behaviour",
            Self::Catalog => "catalog",
            Self::Community => "community",
            Self::Conversion => "conversion",
            Self::Credentials => "credentials",
            Self::Ledger => "ledger",
            Self::Operations => "operations",
            Self::Publishing => "publishing",
            Self::Staff => "staff",
            Self::StaffLog => "staff-log",
            Self::Webhooks => "webhooks",
        }
    }
}
