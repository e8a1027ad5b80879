use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A whole number of the app's coins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
pub struct Coins(pub u64);
