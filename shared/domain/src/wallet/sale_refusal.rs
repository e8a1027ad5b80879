//! The reasons for which an unlock is not sold.

use chrono::{DateTime, SecondsFormat, Utc};

use crate::{
    Coins,
    accounts::InactiveAccount,
    wallet::{WalletError, unlocks::MAX_UNLOCKS},
};

/// An `Idempotency-Key` came with another request than the one that first used it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyReused;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaleRefusal {
    #[error("There is no such video.")]
    NoSuchVideo,
    #[error("There is no such drama.")]
    NoSuchDrama,
    #[error("This video is for VIPs, and coins do not unlock it.")]
    NotForCoins,
    #[error(
        "This drama goes offline at {}, so it is no longer sold.",
        .offline_at.to_rfc3339_opts(SecondsFormat::Secs, true)
    )]
    SaleEnded { offline_at: DateTime<Utc> },
    #[error("This drama's episodes are unlocked in order. Unlock episode {next} first.")]
    OutOfOrder { next: u32 },
    #[error("The price is {} coins, not {}.", .price.0, .expected.0)]
    PriceChanged { price: Coins, expected: Coins },
    #[error("The episodes for sale are no longer those of the quote.")]
    EpisodesChanged,
    #[error("A viewer can unlock at most {} episodes of a drama.", MAX_UNLOCKS)]
    TooManyUnlocks,
    #[error("The Idempotency-Key was used for a different request.")]
    KeyReused,
    #[error(transparent)]
    Wallet(WalletError),
    #[error(transparent)]
    Inactive(InactiveAccount),
}
