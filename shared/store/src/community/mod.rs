//! Comments, danmaku, votes, follows, blocks, reports and filter words.

mod filters;
mod hidden_creators;
mod posts;
mod relations;
mod reports;
mod votes;

pub use filters::{FilterEditor, Filters};
pub(crate) use hidden_creators::Revision as HiddenCreatorsRevision;
pub use hidden_creators::{CreatorFilters, HiddenCreatorBackfill, HiddenCreatorIndex};
pub use posts::{Authorship, Authorships, CommentOrder, CreditRecords, Posts};
pub use relations::{Blocklists, Circle, Relations};
pub use reports::{Filing, Filings, Reports};
pub use votes::Votes;
