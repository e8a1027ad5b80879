//! The guides, banners and experiments that editors write, and the records behind their reports.

mod promotions;
mod records;
mod report_sums;

pub use promotions::{ActiveExperiment, ActiveSlot, Experiments, LivePromotions, Promotions};
pub use records::{
    CountedEvents, CountedMarker, FunnelProgressRecords, ImpressionRecords, Participants, Sales,
    SubscriptionOrigins,
};
pub use report_sums::{MAX_REPORT_ITEMS, ReportSums};
