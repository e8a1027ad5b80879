//! The columns of each kind of file.

use super::{
    Agreement,
    CellKind::{self, Choice, Day, End, Flag, Id, Objects, People, Phone, Tags, Text, Time, Whole},
    Column, Layout,
};

/// In the order in which to import them.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Videos,
    /// A row for each episode
    Dramas,
    Users,
    /// Coins, as opening entries of the ledger
    Balances,
    /// VIP and unlocks
    Entitlements,
    /// Each viewer's place in each video
    Progress,
    /// What viewers did, for picks, trending and statistics to learn from
    Interactions,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn layout(self) -> &'static Layout {
        match self {
            Self::Videos => &VIDEOS,
            Self::Dramas => &DRAMAS,
            Self::Users => &USERS,
            Self::Balances => &BALANCES,
            Self::Entitlements => &ENTITLEMENTS,
            Self::Progress => &PROGRESS,
            Self::Interactions => &INTERACTIONS,
        }
    }
}

const fn kept(field: &'static str, kind: CellKind) -> Column {
    Column { name: field, field, aliases: &[], kind, is_cleared_by_empty: false, is_exported: true }
}

const fn optional(field: &'static str, kind: CellKind) -> Column {
    Column { is_cleared_by_empty: true, ..kept(field, kind) }
}

impl Column {
    const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn import_only(self) -> Self {
        Self { is_exported: false, ..self }
    }
}

/// Sheets often give a drama's fields in its first row only, so an empty cell says nothing.
macro_rules! drama {
    ($field:literal, $kind:expr) => {
        kept(concat!("drama.", $field), $kind).named($field)
    };
}

const VIDEOS: Layout = Layout {
    required: "id",
    one_of: &[],
    key: &["id"],
    rules: &[],
    columns: &[
        kept("id", Id),
        kept("kind", Choice),
        optional("title", Text),
        optional("description", Text),
        optional("authorId", Id),
        optional("category", Text),
        optional("zone", Text),
        optional("tags", Tags),
        optional("moduleId", Id),
        optional("durationMs", Whole),
        optional("coverUrl", Text),
        optional("playUrl", Text),
        kept("sourceUrl", Text).import_only(),
        kept("status", Choice),
        kept("approvedAt", Time),
        kept("access", Choice),
        kept("coinPrice", Whole),
        kept("recommendable", Flag),
        optional("pinRank", Whole),
        kept("likeCount", Whole),
        kept("collectCount", Whole),
        kept("commentCount", Whole),
        kept("shareCount", Whole),
        kept("visibility", Choice),
        optional("activityId", Id),
        kept("onlineAt", Time),
        kept("dramaId", Id),
        kept("episodeNumber", Whole),
        optional("pinnedAt", Time),
        optional("pages", Tags),
        optional("subtitles", Objects),
    ],
};

const DRAMAS: Layout = Layout {
    required: "dramaId",
    one_of: &[],
    key: &["dramaId", "episode.episodeNumber", "episode.id"],
    rules: &[
        Agreement { key: &["dramaId"], fields: &["drama."] },
        Agreement { key: &["episode.id"], fields: &["dramaId", "episode.episodeNumber"] },
        Agreement { key: &["dramaId", "episode.episodeNumber"], fields: &["episode."] },
    ],
    columns: &[
        kept("dramaId", Id).or(&["id"]),
        drama!("title", Text).named("dramaTitle").or(&["title"]),
        kept("episode.episodeNumber", Whole).named("episodeNumber").or(&["episode"]),
        kept("episode.id", Id).named("episodeId").or(&["id", "videoId"]),
        optional("episode.title", Text).named("episodeTitle").or(&["title"]),
        optional("episode.playUrl", Text).named("playUrl"),
        kept("episode.sourceUrl", Text).named("sourceUrl").import_only(),
        optional("episode.durationMs", Whole).named("durationMs").or(&["episodeDurationMs"]),
        drama!("freeEpisodes", Whole),
        drama!("coinPrice", Whole),
        drama!("vipIncluded", Flag),
        drama!("status", Choice),
        drama!("visibility", Choice),
        drama!("recommendable", Flag),
        drama!("mediaType", Choice),
        drama!("moduleId", Id),
        drama!("categoryIds", Tags),
        drama!("tags", Tags),
        drama!("cast", People),
        drama!("subtitle", Text),
        drama!("description", Text).or(&["dramaDescription"]),
        drama!("storyLine", Text),
        drama!("coverUrl", Text).or(&["dramaCoverUrl"]),
        drama!("posterUrl", Text),
        drama!("trailerUrl", Text),
        drama!("director", Text),
        drama!("screenwriter", Text),
        drama!("productionCompany", Text),
        drama!("licenceNumber", Text),
        drama!("releaseDate", Day),
        drama!("year", Whole),
        drama!("language", Text),
        drama!("region", Text),
        drama!("quality", Text),
        drama!("ageRating", Text),
        drama!("totalEpisodes", Whole),
        drama!("episodeDurationMs", Whole).named("usualDurationMs"),
        drama!("totalDurationMs", Whole),
        drama!("isFinished", Flag),
        drama!("isNew", Flag),
        drama!("isHot", Flag),
        drama!("isRecommended", Flag),
        drama!("pinRank", Whole),
        drama!("approvedAt", Time),
        drama!("onlineAt", Time),
        drama!("offlineAt", End),
        drama!("createdAt", Time),
        drama!("latestPublishedAt", Time),
        drama!("playCount", Whole),
        drama!("likeCount", Whole),
        drama!("collectCount", Whole),
        drama!("followCount", Whole),
        kept("episode.access", Choice).named("episodeAccess").or(&["access"]),
        kept("episode.coinPrice", Whole).named("episodeCoinPrice"),
        kept("episode.status", Choice).named("episodeStatus"),
        kept("episode.visibility", Choice).named("episodeVisibility"),
        kept("episode.approvedAt", Time).named("episodeApprovedAt"),
        kept("episode.onlineAt", Time).named("episodeOnlineAt"),
        optional("episode.description", Text).named("episodeDescription"),
        optional("episode.coverUrl", Text).named("episodeCoverUrl"),
        optional("episode.authorId", Id).named("authorId"),
        kept("episode.likeCount", Whole).named("episodeLikeCount"),
        kept("episode.collectCount", Whole).named("episodeCollectCount"),
        kept("episode.commentCount", Whole).named("episodeCommentCount"),
        kept("episode.shareCount", Whole).named("episodeShareCount"),
        optional("episode.pages", Tags).named("pages"),
        optional("episode.subtitles", Objects).named("subtitles"),
    ],
};

const USERS: Layout = Layout {
    required: "id",
    one_of: &[],
    key: &["id"],
    rules: &[
        Agreement { key: &["phone"], fields: &["id"] },
        Agreement { key: &["appleSubject"], fields: &["id"] },
        Agreement { key: &["googleSubject"], fields: &["id"] },
    ],
    columns: &[
        kept("id", Id).or(&["userId"]),
        kept("phone", Phone).or(&["mobile", "phoneNumber"]),
        kept("appleSubject", Id).or(&["appleSub"]),
        kept("googleSubject", Id).or(&["googleSub"]),
        kept("registeredAt", Time).or(&["createdAt"]),
        kept("hasPaid", Flag).or(&["paid"]),
        kept("status", Choice),
        kept("nickname", Text),
        kept("avatarUrl", Text),
        kept("bio", Text),
        kept("gender", Choice),
        kept("birthday", Day),
        kept("otherIdentities", Tags),
        kept("deviceSecretSha256", Id),
        kept("keepWorks", Flag),
        kept("movedAt", Time).import_only(),
    ],
};

const BALANCES: Layout = Layout {
    required: "userId",
    one_of: &["totalCoins", "paidCoins", "bonusCoins", "debtCoins"],
    key: &["userId"],
    rules: &[],
    columns: &[
        kept("userId", Id).or(&["id"]),
        kept("totalCoins", Whole).import_only(),
        kept("paidCoins", Whole),
        kept("bonusCoins", Whole),
        kept("debtCoins", Whole),
        kept("heldCoins", Whole),
        kept("isWholeWallet", Flag),
        kept("movedAt", Time).import_only(),
    ],
};

const ENTITLEMENTS: Layout = Layout {
    required: "userId",
    one_of: &["vipUntil", "originalTransactionId", "videoId", "dramaId"],
    key: &["userId", "videoId", "dramaId", "episodeNumber", "originalTransactionId"],
    rules: &[
        Agreement { key: &["originalTransactionId"], fields: &["userId"] },
        Agreement { key: &["userId", "originalTransactionId"], fields: &["vipUntil"] },
    ],
    columns: &[
        kept("userId", Id),
        kept("vipUntil", End).or(&["vipExpiresAt"]),
        kept("originalTransactionId", Id),
        kept("videoId", Id).or(&["episodeId"]),
        kept("dramaId", Id).import_only(),
        kept("episodeNumber", Whole).or(&["episode"]).import_only(),
        kept("allEpisodes", Flag).import_only(),
    ],
};

const PROGRESS: Layout = Layout {
    required: "userId",
    one_of: &["videoId", "episodeNumber"],
    key: &["userId", "videoId", "dramaId", "episodeNumber"],
    rules: &[],
    columns: &[
        kept("userId", Id),
        kept("videoId", Id).or(&["episodeId"]),
        kept("dramaId", Id).import_only(),
        kept("episodeNumber", Whole).or(&["episode"]).import_only(),
        kept("positionMs", Whole),
        kept("isFinished", Flag).or(&["finished"]),
        kept("watchedAt", Time).or(&["at", "updatedAt"]),
    ],
};

const INTERACTIONS: Layout = Layout {
    required: "userId",
    one_of: &["videoId"],
    key: &[],
    rules: &[],
    columns: &[
        kept("userId", Id),
        kept("videoId", Id),
        kept("type", Choice),
        kept("at", Time),
        optional("watchMs", Whole),
        optional("positionMs", Whole),
        optional("sessionId", Text),
        optional("eventId", Text),
    ],
};
