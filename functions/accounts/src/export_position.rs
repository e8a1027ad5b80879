//! The sections of a viewer's export, their order, and how far an export has got.

use matinee_domain::name_of;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Section {
    MergedGuest,
    Reaction,
    Watch,
    ResumePoint,
    ActivityTotals,
    Drama,
    Post,
    CommentCredits,
    Vote,
    Relation,
    Report,
    Wallet,
    LedgerEntry,
    Unlock,
    Order,
    Payment,
    PaymentCallback,
    Transfer,
    /// This comes before the archive, so that an event which is archived during an export is not
    /// missed.
    Behaviour,
    ArchivedBehaviour,
    Interest,
    Abuse,
    Upload,
    UploadAllowance,
    PostedVideo,
    EpisodesReached,
    GuideImpressions,
    Experiment,
}

impl Section {
    /// The account's sections, in the order of the export.
    pub const OF_ACCOUNT: &[Self] = &[
        Self::Reaction,
        Self::Watch,
        Self::ResumePoint,
        Self::ActivityTotals,
        Self::Drama,
        Self::Post,
        Self::CommentCredits,
        Self::Vote,
        Self::Relation,
        Self::Report,
        Self::Wallet,
        Self::LedgerEntry,
        Self::Unlock,
        Self::Order,
        Self::Payment,
        Self::PaymentCallback,
        Self::Transfer,
        Self::Behaviour,
        Self::ArchivedBehaviour,
        Self::Interest,
        Self::Abuse,
        Self::Upload,
        Self::UploadAllowance,
        Self::PostedVideo,
        Self::EpisodesReached,
        Self::GuideImpressions,
        Self::Experiment,
    ];
    /// The sections that stay under a guest's id after a merge. The rest has moved to the account.
    pub const OF_GUEST: &[Self] = &[
        Self::MergedGuest,
        Self::Wallet,
        Self::LedgerEntry,
        Self::Order,
        Self::Payment,
        Self::PaymentCallback,
        Self::Transfer,
        Self::Behaviour,
        Self::ArchivedBehaviour,
        Self::Abuse,
        Self::Experiment,
    ];

    /// Returns the `kind` of the section's records. Archived events have the same kind as recent
    /// ones.
    pub fn kind(self, is_of_guest: bool) -> String {
        match self {
            Self::Behaviour | Self::ArchivedBehaviour if is_of_guest => {
                "GUEST_BEHAVIOUR".to_owned()
            }
            Self::ArchivedBehaviour => name_of(&Self::Behaviour),
            _ => name_of(&self),
        }
    }
}

/// Where an export has got to. It goes through the account's sections, and then each merged guest's.
#[derive(Serialize, Deserialize)]
pub struct ExportPosition {
    /// The guest's position among those that were merged into the account. A cursor is not signed, so
    /// it must not be able to name a user.
    pub guest: Option<GuestPosition>,
    pub section: Section,
    pub after: Option<String>,
}

/// Names the first of the account's guests whose id sorts after `after`.
#[derive(Clone, Serialize, Deserialize)]
pub struct GuestPosition {
    pub after: Option<String>,
}

impl ExportPosition {
    pub const FIRST: Self = Self { guest: None, section: Section::Reaction, after: None };

    /// Returns whether this is the very beginning of a section.
    pub fn begins_section(&self) -> bool {
        self.after.is_none()
    }

    pub fn begins_guest(&self) -> bool {
        self.section == Section::MergedGuest
    }
}
