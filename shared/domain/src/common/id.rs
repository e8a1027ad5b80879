//! Identifiers. Each kind is its own type, and none can hold a character that means something in
//! a URL, a storage key or a Redis hash tag.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, thiserror::Error)]
#[error("an id is 1 to 64 characters of A-Z, a-z, 0-9, _ and -")]
pub struct InvalidId;

pub(crate) fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        #[schema(value_type = String, pattern = "^[A-Za-z0-9_-]{1,64}$")]
        pub struct $name(Box<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidId;

            fn try_from(text: String) -> Result<Self, InvalidId> {
                if is_id(&text) { Ok(Self(text.into())) } else { Err(InvalidId) }
            }
        }

        /// The server makes its own ids from random bits or from a hash.
        impl From<u128> for $name {
            fn from(bits: u128) -> Self {
                Self(format!("{bits:032x}").into())
            }
        }

        impl FromStr for $name {
            type Err = InvalidId;

            fn from_str(text: &str) -> Result<Self, InvalidId> {
                text.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    )*};
}

ids!(ActivityId, ActorId, CategoryId, DramaId, ModuleId, VideoId);
ids!(DeviceId, SessionId, UserId);
ids!(FilterListId, PostId, ReportId, TargetId);
ids!(AuditId, KeyId, StaffId);
ids!(OrderId, PaymentId, ProductId, TransferId);
ids!(ExperimentId, PromotionId, VariantKey);
ids!(AnnouncementId, CdnId, ReviewId, TranscodeId, UploadId, WebhookId);

impl CdnId {
    const MAIN: &str = "main";

    /// The id of the stack's own CloudFront distribution.
    pub fn main() -> Self {
        Self(Self::MAIN.into())
    }

    pub fn is_main(&self) -> bool {
        self.as_str() == Self::MAIN
    }
}

/// A review has the same id as the video or drama that it reviews.
macro_rules! review_id_conversions {
    ($($name:ident),*) => {$(
        impl From<&$name> for ReviewId {
            fn from(id: &$name) -> Self {
                Self(id.0.clone())
            }
        }

        impl From<&ReviewId> for $name {
            fn from(id: &ReviewId) -> Self {
                Self(id.0.clone())
            }
        }
    )*};
}

review_id_conversions!(DramaId, VideoId);
