//! The places where a video or a drama can be shown. Each has its own visibility rules.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Any list or page that no other variant names.
    Browse,
    /// The home page's list of the newest videos.
    Latest,
    /// The main feed.
    Feed { includes_dramas: bool },
    /// Trending, picks and similar videos.
    Recommended,
    /// Search results, and the videos that are opened with a search result's token.
    Search,
    /// A creator's own list of their videos.
    Owner,
}

impl Surface {
    /// Whether the app chooses what is shown here, so that `recommendable` applies.
    pub(super) fn recommends(self) -> bool {
        matches!(self, Self::Feed { .. } | Self::Recommended)
    }
}
