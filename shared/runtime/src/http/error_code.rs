//! Every `code` that a problem document can have. The manual's table of errors is made from this list.

use axum::http::StatusCode;

macro_rules! error_codes {
    ($($(#[doc = $doc:literal])+ $name:ident = ($status:ident, $text:literal),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ErrorCode {
            $($(#[doc = $doc])+ $name,)*
        }

        impl ErrorCode {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }

            pub fn status(self) -> StatusCode {
                match self {
                    $(Self::$name => StatusCode::$status,)*
                }
            }

            /// What it means, and what a client should do.
            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$name => concat!($($doc),+).trim_ascii(),)*
                }
            }
        }
    };
}

error_codes! {
    /// Mend the fields in `errors`.
    InvalidInput = (BAD_REQUEST, "INVALID_INPUT"),
    /// Check the provider's secret.
    SignatureInvalid = (BAD_REQUEST, "SIGNATURE_INVALID"),
    /// Sign in again.
    AccountDeleted = (UNAUTHORIZED, "ACCOUNT_DELETED"),
    /// Sign in again.
    AccountMerged = (UNAUTHORIZED, "ACCOUNT_MERGED"),
    /// Let the viewer try again.
    CodeVoid = (UNAUTHORIZED, "CODE_VOID"),
    /// Let the viewer try again.
    CodeWrong = (UNAUTHORIZED, "CODE_WRONG"),
    /// Let the viewer try again.
    CredentialsWrong = (UNAUTHORIZED, "CREDENTIALS_WRONG"),
    /// Let the viewer try again.
    IdTokenInvalid = (UNAUTHORIZED, "ID_TOKEN_INVALID"),
    /// Sign in again.
    RefreshTokenReused = (UNAUTHORIZED, "REFRESH_TOKEN_REUSED"),
    /// Sign in again.
    SessionEnded = (UNAUTHORIZED, "SESSION_ENDED"),
    /// Get or refresh a token.
    TokenExpired = (UNAUTHORIZED, "TOKEN_EXPIRED"),
    /// Get or refresh a token.
    TokenInvalid = (UNAUTHORIZED, "TOKEN_INVALID"),
    /// Get or refresh a token.
    TokenRequired = (UNAUTHORIZED, "TOKEN_REQUIRED"),
    /// Get or refresh a token.
    TokenRevoked = (UNAUTHORIZED, "TOKEN_REVOKED"),
    /// Offer coins.
    InsufficientCoins = (PAYMENT_REQUIRED, "INSUFFICIENT_COINS"),
    /// Offer what `unlock` names.
    VideoLocked = (PAYMENT_REQUIRED, "VIDEO_LOCKED"),
    /// Tell the viewer.
    AccountDisabled = (FORBIDDEN, "ACCOUNT_DISABLED"),
    /// Call `play` again.
    AddressInvalid = (FORBIDDEN, "ADDRESS_INVALID"),
    /// Tell the viewer.
    Blocked = (FORBIDDEN, "BLOCKED"),
    /// Tell the viewer.
    CheckoutOff = (FORBIDDEN, "CHECKOUT_OFF"),
    /// Tell the viewer.
    CountryNotAllowed = (FORBIDDEN, "COUNTRY_NOT_ALLOWED"),
    /// Ask an admin.
    GrantLimitReached = (FORBIDDEN, "GRANT_LIMIT_REACHED"),
    /// Tell the viewer.
    ListHidden = (FORBIDDEN, "LIST_HIDDEN"),
    /// Tell the viewer.
    NotYours = (FORBIDDEN, "NOT_YOURS"),
    /// Sign in, and send it again.
    RecentSignInRequired = (FORBIDDEN, "RECENT_SIGN_IN_REQUIRED"),
    /// Use another token.
    RoleRequired = (FORBIDDEN, "ROLE_REQUIRED"),
    /// Sign in, and send it again.
    SignUpRequired = (FORBIDDEN, "SIGN_UP_REQUIRED"),
    /// Tell the viewer.
    SmsOff = (FORBIDDEN, "SMS_OFF"),
    /// Tell the viewer.
    TransfersOff = (FORBIDDEN, "TRANSFERS_OFF"),
    /// Tell the viewer that a payment is disputed.
    WalletFrozen = (FORBIDDEN, "WALLET_FROZEN"),
    /// Use another token.
    WrongTokenKind = (FORBIDDEN, "WRONG_TOKEN_KIND"),
    /// Read `detail`.
    NotFound = (NOT_FOUND, "NOT_FOUND"),
    /// Show `detail`, which says why an unlock does not play or is not sold.
    Withdrawn = (NOT_FOUND, "WITHDRAWN"),
    /// Read `detail`.
    MethodNotAllowed = (METHOD_NOT_ALLOWED, "METHOD_NOT_ALLOWED"),
    /// Read `detail`.
    AccountNotActive = (CONFLICT, "ACCOUNT_NOT_ACTIVE"),
    /// Read `detail`.
    AlreadyDecided = (CONFLICT, "ALREADY_DECIDED"),
    /// Read `detail`.
    BuildDisabled = (CONFLICT, "BUILD_DISABLED"),
    /// Retry after `Retry-After`.
    BuildRunning = (CONFLICT, "BUILD_RUNNING"),
    /// Show `losses`, and confirm the deletion.
    ConfirmationRequired = (CONFLICT, "CONFIRMATION_REQUIRED"),
    /// Read `detail`.
    ExperimentPublished = (CONFLICT, "EXPERIMENT_PUBLISHED"),
    /// Read `detail`.
    ExperimentRetired = (CONFLICT, "EXPERIMENT_RETIRED"),
    /// Read `detail`.
    IdentityTaken = (CONFLICT, "IDENTITY_TAKEN"),
    /// Read `detail`.
    KeyEnded = (CONFLICT, "KEY_ENDED"),
    /// Read `detail`.
    LastIdentity = (CONFLICT, "LAST_IDENTITY"),
    /// Read `detail`.
    LimitReached = (CONFLICT, "LIMIT_REACHED"),
    /// Read `detail`.
    NotAMember = (CONFLICT, "NOT_A_MEMBER"),
    /// Read `detail`.
    NotFlagged = (CONFLICT, "NOT_FLAGGED"),
    /// Read `detail`.
    NotForCoins = (CONFLICT, "NOT_FOR_COINS"),
    /// Read the upload, and send its `parts`.
    PartsMissing = (CONFLICT, "PARTS_MISSING"),
    /// Read `detail`.
    PhoneRequired = (CONFLICT, "PHONE_REQUIRED"),
    /// Read the price again, and show it.
    PriceChanged = (CONFLICT, "PRICE_CHANGED"),
    /// Read `detail`.
    QueueIncomplete = (CONFLICT, "QUEUE_INCOMPLETE"),
    /// Read the review again.
    ReviewClaimed = (CONFLICT, "REVIEW_CLAIMED"),
    /// Read the review again.
    RevisionStale = (CONFLICT, "REVISION_STALE"),
    /// Show `detail`, which says why an unlock does not play or is not sold.
    SaleEnded = (CONFLICT, "SALE_ENDED"),
    /// Read `detail`.
    SelfLockout = (CONFLICT, "SELF_LOCKOUT"),
    /// Read `detail`.
    TakenDown = (CONFLICT, "TAKEN_DOWN"),
    /// Retry after `Retry-After`.
    TransferPending = (CONFLICT, "TRANSFER_PENDING"),
    /// Read the document again.
    VersionConflict = (CONFLICT, "VERSION_CONFLICT"),
    /// Read the review again.
    WrongStep = (CONFLICT, "WRONG_STEP"),
    /// Show `detail`, which says why an unlock does not play or is not sold.
    NoLongerAvailable = (GONE, "NO_LONGER_AVAILABLE"),
    /// Send less.
    BodyTooLarge = (PAYLOAD_TOO_LARGE, "BODY_TOO_LARGE"),
    /// Read `detail`, and see payments.
    CheckoutRefused = (UNPROCESSABLE_ENTITY, "CHECKOUT_REFUSED"),
    /// Read `detail`, and see payments.
    EventNotUnderstood = (UNPROCESSABLE_ENTITY, "EVENT_NOT_UNDERSTOOD"),
    /// Show `detail`, and choose another file.
    FileTooLarge = (UNPROCESSABLE_ENTITY, "FILE_TOO_LARGE"),
    /// Change the text, or the key.
    IdempotencyKeyReused = (UNPROCESSABLE_ENTITY, "IDEMPOTENCY_KEY_REUSED"),
    /// Read `detail`.
    ImageRefused = (UNPROCESSABLE_ENTITY, "IMAGE_REFUSED"),
    /// Ask for less.
    ReplyTooLarge = (UNPROCESSABLE_ENTITY, "REPLY_TOO_LARGE"),
    /// Ask for less.
    ReportTooLarge = (UNPROCESSABLE_ENTITY, "REPORT_TOO_LARGE"),
    /// Change the text, or the key.
    TextRefused = (UNPROCESSABLE_ENTITY, "TEXT_REFUSED"),
    /// Show `detail`, and choose another file.
    UnreadableFile = (UNPROCESSABLE_ENTITY, "UNREADABLE_FILE"),
    /// Show `detail`, and choose another file.
    UploadRefused = (UNPROCESSABLE_ENTITY, "UPLOAD_REFUSED"),
    /// Wait for `Retry-After`. `detail` names the limit.
    RateLimited = (TOO_MANY_REQUESTS, "RATE_LIMITED"),
    /// Keep the address and headers under 10,240 bytes.
    HeadersTooLarge = (REQUEST_HEADER_FIELDS_TOO_LARGE, "HEADERS_TOO_LARGE"),
    /// Look the `requestId` up in the logs.
    Internal = (INTERNAL_SERVER_ERROR, "INTERNAL"),
    /// Retry after `Retry-After`.
    TimedOut = (SERVICE_UNAVAILABLE, "TIMED_OUT"),
    /// Retry after `Retry-After`.
    Unavailable = (SERVICE_UNAVAILABLE, "UNAVAILABLE"),
}
