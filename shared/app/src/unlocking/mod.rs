//! Sells videos for coins. The unlock routes and `play` both sell here, so each rule exists once.

mod basket;
mod request;
mod sales;
mod selection;

pub use self::{
    request::{EpisodeChoice, EpisodeOrder, UnlockRequest},
    sales::{UnlockOutcome, UnlockQuote, UnlockSales},
};

/// A sale either succeeds, is refused by a rule, or meets a store that has failed.
type SaleResult<T> = Result<T, matinee_store::OperationError<matinee_domain::wallet::SaleRefusal>>;
