//! What operators show to sell more, and how they learn whether it did.

mod banner;
mod experiment;
mod figures;
mod guide;
mod promotion;
mod report;
mod sale;
pub mod statistics;

pub use self::{
    banner::{Banner, LinkType},
    experiment::{Badge, Experiment, ExperimentDetails, ExperimentStatus, Variant, bucket},
    figures::{
        CardEvent, CardEventType, Cell, Figures, Grouping, Participant, Reach, Sheet, Sums,
    },
    guide::{Guide, Impressions, is_vip_news},
    promotion::{Creative, MAX_PROMOTIONS, Promotion, SceneName},
    report::{ExperimentReport, Revenue},
    sale::{Credit, Sale, SubscriptionOrigin},
};
