//! Guides, banners and experiments, which editors write, and what viewers do about them.

mod figures;
mod offers;

pub use figures::{
    Counted, CountedEvents, ImpressionRecords, MAX_SHEET_ITEMS, Participants, Reaches, Sales,
    Sheets, SubscriptionOrigins,
};
pub use offers::{ActiveExperiment, ActiveSlot, Experiments, LivePromotions, Promotions};
