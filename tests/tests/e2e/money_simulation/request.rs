//! What a step asks of the product, in terms that suit both the whole stack and the pure rules.

use std::fmt;

use chrono::{DateTime, Utc};

use super::model::{Product, Purchase, UNLOCK_COINS};

#[derive(Clone, Copy, Debug)]
pub enum StripeAction {
    Pay,
    Refund,
    /// `total` includes the earlier part refunds.
    PartRefund {
        amount: i64,
        total: i64,
    },
    Dispute {
        status: &'static str,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum StoreEventKind {
    Purchase,
    /// The buyer turned off the renewal.
    Cancellation,
    Refund,
}

#[derive(Clone)]
pub struct StoreEvent {
    pub kind: StoreEventKind,
    pub purchase: Purchase,
    pub at: DateTime<Utc>,
}

impl StoreEvent {
    pub fn new(kind: StoreEventKind, purchase: &Purchase, at: DateTime<Utc>) -> Self {
        Self { kind, purchase: purchase.clone(), at }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnlockWay {
    UnlockRoute,
    Play,
    AutoUnlock,
    NextTwo,
}

/// One of the things for sale. Its number says whether it is a video or a drama, and how it is bought.
#[derive(Clone, Copy)]
pub struct Unlock(pub usize);

impl Unlock {
    pub fn way(self) -> UnlockWay {
        use UnlockWay::*;
        [UnlockRoute, Play, AutoUnlock, NextTwo][self.0 % 4]
    }

    pub fn drama(self) -> Option<String> {
        match self.way() {
            UnlockWay::UnlockRoute | UnlockWay::Play => None,
            UnlockWay::AutoUnlock | UnlockWay::NextTwo => Some(format!("d{}", self.0)),
        }
    }

    /// Returns the videos that it buys. A drama's first episode is free.
    pub fn videos(self) -> Vec<String> {
        let Self(number) = self;
        match self.way() {
            UnlockWay::UnlockRoute | UnlockWay::Play => vec![format!("v{number}")],
            UnlockWay::AutoUnlock => vec![format!("d{number}-2")],
            UnlockWay::NextTwo => vec![format!("d{number}-2"), format!("d{number}-3")],
        }
    }

    pub fn coins(self) -> i64 {
        UNLOCK_COINS * self.videos().len() as i64
    }
}

pub enum Request {
    Grant {
        kind: &'static str,
        coins: i64,
    },
    GiveVip {
        days: i64,
    },
    Order(Product),
    /// If it `is_lost`, Stripe acts and its callback never comes.
    Stripe {
        order: String,
        action: StripeAction,
        is_lost: bool,
    },
    PayAfterRefund {
        order: String,
    },
    StoreEvent(StoreEvent),
    /// The store has acted, and sends nothing for now.
    HeldBack(StoreEvent),
    Unlock(Unlock),
    CheckIn,
    Ad,
    Transfer,
    Reclaim,
}

impl Request {
    /// Asking Stripe again for a part refund or a dispute would make another.
    pub fn is_repeatable(&self) -> bool {
        let Self::Stripe { action, .. } = self else { return true };
        matches!(action, StripeAction::Pay | StripeAction::Refund)
    }
}

/// This is how a step appears in the history that comes with a violation.
impl fmt::Display for Request {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grant { kind, coins } => write!(out, "grant {coins} {kind}"),
            Self::GiveVip { days } => write!(out, "give {days} days"),
            Self::Order(product) => write!(out, "order a {}", product.id),
            Self::Stripe { order, action, is_lost: false } => write!(out, "{action:?} of {order}"),
            Self::Stripe { order, action, is_lost: true } => {
                write!(out, "lost {action:?} of {order}")
            }
            Self::PayAfterRefund { order } => write!(out, "refund and then pay {order}"),
            Self::StoreEvent(event) => write!(out, "send {event}"),
            Self::HeldBack(event) => write!(out, "hold back {event}"),
            Self::Unlock(unlock) => {
                write!(out, "unlock {:?} by {:?}", unlock.videos(), unlock.way())
            }
            Self::CheckIn => out.write_str("check in"),
            Self::Ad => out.write_str("watch an ad"),
            Self::Transfer => out.write_str("transfer"),
            Self::Reclaim => out.write_str("reclaim"),
        }
    }
}

impl fmt::Display for StoreEvent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Purchase { id, product, paid_at, .. } = &self.purchase;
        let name = if self.purchase.is_trial() { "trial" } else { product.id };
        write!(out, "{:?} of the {name} {id} from {paid_at}", self.kind)
    }
}
