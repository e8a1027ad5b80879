//! Payment guides, banners, experiments, and the reports on what sells.

pub mod banners;
pub mod conversion_handover;
pub mod conversion_reports;
pub mod experiment_admin;
pub mod experiment_events;
pub mod funnel_count;
pub mod payment_guides;
pub mod promotion_admin;
pub mod sales_count;

mod report_format;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        banners::function(),
        conversion_handover::function(),
        conversion_reports::function(),
        experiment_admin::function(),
        experiment_events::function(),
        funnel_count::function(),
        payment_guides::function(),
        promotion_admin::function(),
        sales_count::function(),
    ]
}
