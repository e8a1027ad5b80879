//! Guides, banners and experiments, which editors write, and what viewers do about them.

mod promotions;
mod report_sums;

pub use promotions::{ActiveExperiment, ActiveSlot, Experiments, LivePromotions, Promotions};
pub use report_sums::{
    CountedEvents, CountedMarker, FunnelProgressRecords, ImpressionRecords, MAX_REPORT_ITEMS,
    Participants, ReportSums, Sales, SubscriptionOrigins,
};
