//! What an operator's own servers are told.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AnnouncementId, Digest, DramaId, Fields, Invalid, OrderId, PaymentId, ProductId, ReviewId,
    UserId, VideoId, WebhookId,
    event::Event,
    patched,
    publishing::{Review, ReviewTarget, Step, Submitter},
    settings::check_secure_url,
    wallet::commerce::{Money, Payment},
};

pub const MAX_WEBHOOKS: usize = 10;
/// After this, nobody wants a push message about it.
const TRIED_FOR: TimeDelta = TimeDelta::days(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: WebhookId,
    #[serde(flatten)]
    pub details: WebhookDetails,
    /// Signs each call. It is made with the webhook, and lasts as long.
    pub secret: String,
    pub version: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct WebhookDetails {
    pub url: String,
    /// With none, it gets all.
    pub events: Vec<AnnouncementType>,
    pub enabled: bool,
}

impl Default for WebhookDetails {
    fn default() -> Self {
        Self { url: String::new(), events: Vec::new(), enabled: true }
    }
}

impl WebhookDetails {
    pub fn of(fields: &Fields) -> Result<Self, Invalid> {
        let (details, mut invalid) = (patched(&Self::default(), fields)?, Invalid::default());
        check_secure_url(&mut invalid, "url", &details.url);
        invalid.check_distinct("events", &details.events);
        invalid.or(details)
    }

    pub fn wants(&self, announcement: &Announcement) -> bool {
        self.enabled && (self.events.is_empty() || self.events.contains(&announcement.kind))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AnnouncementType {
    ReviewPublished,
    ReviewRejected,
    ReviewFailed,
    EpisodesReleased,
    PaymentSucceeded,
    PaymentRefunded,
    /// A part refund, or a price or an order that became known later.
    PaymentUpdated,
}

/// The body of a webhook's call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announcement {
    /// The same in each try.
    pub id: AnnouncementId,
    #[serde(rename = "type")]
    pub kind: AnnouncementType,
    pub at: DateTime<Utc>,
    pub data: AnnouncementData,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum AnnouncementData {
    Review {
        id: ReviewId,
        target: ReviewTarget,
        revision: u64,
        creator_id: Option<UserId>,
        reason: Option<String>,
    },
    Episodes {
        drama_id: DramaId,
        title: String,
        episodes: Vec<NewEpisode>,
    },
    Payment {
        payment_id: PaymentId,
        user_id: UserId,
        product_id: ProductId,
        order_id: Option<OrderId>,
        price: Option<Money>,
        is_sandbox: bool,
        #[serde(default)]
        refunded_minor: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewEpisode {
    pub id: VideoId,
    pub number: u32,
}

impl Announcement {
    pub fn event(kind: AnnouncementType, data: AnnouncementData, at: DateTime<Utc>) -> Event {
        let id = Digest::of(&serde_json::json!([kind, data, at]).to_string()).id();
        Event::Announced { announcement: Self { id, kind, at, data } }
    }

    /// For a review that has just come to its step.
    pub fn of_review(review: &Review) -> Option<Event> {
        let kind = match review.step {
            Step::Live => AnnouncementType::ReviewPublished,
            Step::Rejected => AnnouncementType::ReviewRejected,
            Step::Failed => AnnouncementType::ReviewFailed,
            _ => return None,
        };
        let creator_id =
            if let Submitter::Creator(id) = &review.submitter { Some(id.clone()) } else { None };
        let (id, reason) = (review.id.clone(), review.reason.clone());
        let news = AnnouncementData::Review {
            id,
            target: review.target,
            revision: review.revision,
            creator_id,
            reason,
        };
        Some(Self::event(kind, news, review.step_since))
    }

    pub fn of_payment(
        payment: &Payment,
        before: Option<&Payment>,
        now: DateTime<Utc>,
    ) -> Option<Event> {
        let purchase = payment.purchase.as_ref().filter(|purchase| !purchase.predates_import)?;
        let known = before.filter(|before| before.purchase.is_some());
        let kind = match known {
            Some(known) if known.is_refunded == payment.is_refunded => {
                if !payment.differs_for_reports(known) {
                    return None;
                }
                AnnouncementType::PaymentUpdated
            }
            _ if payment.is_refunded => AnnouncementType::PaymentRefunded,
            _ => AnnouncementType::PaymentSucceeded,
        };
        let news = AnnouncementData::Payment {
            payment_id: payment.id.clone(),
            user_id: payment.user_id.clone()?,
            product_id: purchase.product_id.clone(),
            order_id: payment.order_id.clone(),
            price: payment.price.clone(),
            is_sandbox: purchase.is_sandbox,
            refunded_minor: payment.refunded_minor,
        };
        Some(Self::event(kind, news, now))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DeliveryStatus {
    Delivered,
    Retrying,
    GivenUp,
}

/// How one announcement fared with one webhook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookDelivery {
    pub id: AnnouncementId,
    #[serde(rename = "type")]
    pub kind: AnnouncementType,
    pub status: DeliveryStatus,
    pub tries: u32,
    pub last_tried_at: DateTime<Utc>,
    pub last_failure: Option<String>,
}

impl WebhookDelivery {
    pub fn after(
        earlier: Option<&Self>,
        announcement: &Announcement,
        failure: Option<String>,
        now: DateTime<Utc>,
    ) -> Self {
        let status = match failure {
            None => DeliveryStatus::Delivered,
            Some(_) if now - announcement.at < TRIED_FOR => DeliveryStatus::Retrying,
            Some(_) => DeliveryStatus::GivenUp,
        };
        let tries = earlier.map_or(1, |earlier| earlier.tries + 1);
        Self {
            id: announcement.id.clone(),
            kind: announcement.kind,
            status,
            tries,
            last_tried_at: now,
            last_failure: failure,
        }
    }
}
