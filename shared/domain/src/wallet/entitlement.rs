//! Decides who may play a video. Every card and every play uses this one rule.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Coins, UserId,
    catalog::{
        drama::DramaDetails,
        video::{Access, Content, VideoKind},
    },
};

/// What a viewer holds that bears on one video.
#[derive(Clone, Copy, Debug, Default)]
pub struct ViewerHoldings<'a> {
    pub viewer: Option<&'a UserId>,
    pub is_vip: bool,
    pub has_unlocked: bool,
    pub spent_free_view_today: bool,
    pub has_free_views_left: bool,
}

/// The ways to open a locked video. Any one of them is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnlockOptions {
    pub vip: bool,
    pub coin_price: Option<Coins>,
    pub free_trial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entitlement {
    /// The video plays for everyone, so its address is no secret.
    Free,
    /// The video is not free, but plays for this viewer.
    Granted,
    Locked(UnlockOptions),
}

/// Returns the `access` and `coinPrice` that apply to a video, given its drama's pricing.
pub fn effective_pricing(
    content: &Content,
    drama: Option<&DramaDetails>,
) -> (Access, Option<Coins>) {
    let Some(drama) = drama else {
        return (content.access.unwrap_or_default(), content.coin_price);
    };
    let price = content.coin_price.or(drama.coin_price);
    if drama.is_free_episode(content.episode_number) {
        return (Access::Free, None);
    }
    let access = match content.access {
        Some(own) => own,
        None if price > Some(Coins(0)) => Access::Coins,
        None if drama.vip_included == Some(true) => Access::Vip,
        None => Access::Free,
    };
    if access == Access::Coins { (access, price) } else { (access, None) }
}

/// Decides whether a viewer may play a video that is visible to them.
pub fn entitlement(
    kind: VideoKind,
    content: &Content,
    drama: Option<&DramaDetails>,
    holdings: ViewerHoldings<'_>,
) -> Entitlement {
    let (access, coin_price) = effective_pricing(content, drama);
    let unlock = match access {
        Access::Free => return Entitlement::Free,
        Access::Vip => {
            let free_trial = holdings.has_free_views_left && kind != VideoKind::Episode;
            UnlockOptions { vip: true, coin_price: None, free_trial }
        }
        Access::Coins => {
            let vip = drama.is_some_and(|drama| drama.vip_included == Some(true));
            UnlockOptions { vip, coin_price, free_trial: false }
        }
    };
    let used_free_view = access == Access::Vip && holdings.spent_free_view_today;
    let is_author = holdings.viewer.is_some() && holdings.viewer == content.author_id.as_ref();
    // An unlock lasts, even if the video's price or `access` has changed since.
    if is_author || used_free_view || holdings.has_unlocked || (unlock.vip && holdings.is_vip) {
        Entitlement::Granted
    } else {
        Entitlement::Locked(unlock)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the kinds of viewer who may play episode 3.
    fn players(access: Access, drama: Option<DramaDetails>) -> Vec<&'static str> {
        let author: UserId = "author".parse().unwrap();
        let content = Content {
            access: Some(access),
            author_id: Some(author.clone()),
            episode_number: Some(3),
            ..Content::default()
        };
        let nobody = ViewerHoldings::default();
        [
            ("nobody", nobody),
            ("author", ViewerHoldings { viewer: Some(&author), ..nobody }),
            ("vip", ViewerHoldings { is_vip: true, ..nobody }),
            ("buyer", ViewerHoldings { has_unlocked: true, ..nobody }),
            ("trial", ViewerHoldings { spent_free_view_today: true, ..nobody }),
        ]
        .into_iter()
        .filter(|(_, holdings)| {
            let entitlement = entitlement(VideoKind::Episode, &content, drama.as_ref(), *holdings);
            !matches!(entitlement, Entitlement::Locked(_))
        })
        .map(|(name, _)| name)
        .collect()
    }

    #[test]
    fn who_may_play() {
        let drama = |free, is_included| {
            Some(DramaDetails {
                free_episodes: Some(free),
                vip_included: Some(is_included),
                ..DramaDetails::default()
            })
        };
        let everyone = ["nobody", "author", "vip", "buyer", "trial"];
        assert_eq!(players(Access::Free, None), everyone);
        assert_eq!(players(Access::Coins, drama(3, false)), everyone);
        assert_eq!(players(Access::Vip, None), ["author", "vip", "buyer", "trial"]);
        assert_eq!(players(Access::Coins, drama(2, false)), ["author", "buyer"]);
        assert_eq!(players(Access::Coins, drama(2, true)), ["author", "vip", "buyer"]);
    }

    #[test]
    fn an_anonymous_viewer_is_not_the_author_of_a_video_without_one() {
        let content = Content { access: Some(Access::Vip), ..Content::default() };
        assert_eq!(
            entitlement(VideoKind::Short, &content, None, ViewerHoldings::default()),
            Entitlement::Locked(UnlockOptions { vip: true, coin_price: None, free_trial: false })
        );
    }
}
