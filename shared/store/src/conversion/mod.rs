//! The guides, banners and experiments that editors write, and the records behind their reports.

mod promotions;
mod records;
mod report_sums;

pub use promotions::{
    ActiveExperimentRecords, ActiveSlot, ExperimentRecords, LivePromotions, PromotionRecords,
};
pub use records::{
    CountedMarker, CountedMarkerRecords, FeedParticipantRecords, FunnelProgressRecords,
    ImpressionRecords, ParticipantRecords, SaleRecords, SubscriptionOriginRecords,
};
pub use report_sums::{MAX_REPORT_ITEMS, ReportSums};
