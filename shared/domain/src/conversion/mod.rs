//! What operators show to sell more, and how they learn whether it did.

mod banner;
mod experiment;
mod guide;
mod promotion;
mod report;
mod report_sums;
mod sale;
pub mod statistics;

pub use self::{
    banner::{Banner, LinkType},
    experiment::{Badge, Experiment, ExperimentDetails, ExperimentStatus, Variant, bucket},
    guide::{Guide, Impressions, is_listed_as_vip_content},
    promotion::{MAX_PROMOTIONS, Promotion, PromotionContent, SceneName},
    report::{ExperimentReport, Revenue},
    report_sums::{
        CardEvent, CardEventType, FunnelProgress, Grouping, Participant, ReportDelta, ReportKind,
        RowKey, Sums,
    },
    sale::{Credit, Sale, SubscriptionOrigin},
};
