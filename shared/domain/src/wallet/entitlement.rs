//! The one entitlement rule. Every card and every play asks here.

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
pub struct VideoAccess<'a> {
    pub viewer: Option<&'a UserId>,
    pub is_vip: bool,
    pub has_unlocked: bool,
    pub spent_free_view_today: bool,
    pub has_free_views_left: bool,
}

/// Any one of these would unlock the video.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Unlock {
    pub vip: bool,
    pub coin_price: Option<Coins>,
    pub free_trial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entitlement {
    /// Plays for everyone, so its address is no secret.
    Free,
    /// Plays for this viewer.
    Granted,
    Locked(Unlock),
}

/// A video's `access` and `coinPrice`, once its drama has had its say.
pub fn terms(content: &Content, drama: Option<&DramaDetails>) -> (Access, Option<Coins>) {
    let Some(drama) = drama else {
        return (content.access.unwrap_or_default(), content.coin_price);
    };
    let price = content.coin_price.or(drama.coin_price);
    let access = match content.access {
        _ if content.episode_number.is_some_and(|number| Some(number) <= drama.free_episodes) => {
            Access::Free
        }
        Some(own) => own,
        None if price > Some(Coins(0)) => Access::Coins,
        None if drama.vip_included == Some(true) => Access::Vip,
        None => Access::Free,
    };
    (access, price.filter(|_| access == Access::Coins))
}

/// Who may play a visible video.
pub fn entitlement(
    kind: VideoKind,
    content: &Content,
    drama: Option<&DramaDetails>,
    standing: VideoAccess<'_>,
) -> Entitlement {
    let (is_tried, unlock) = match terms(content, drama) {
        (Access::Free, _) => return Entitlement::Free,
        (Access::Vip, _) => {
            let free_trial = standing.has_free_views_left && kind != VideoKind::Episode;
            (standing.spent_free_view_today, Unlock { vip: true, coin_price: None, free_trial })
        }
        (Access::Coins, coin_price) => {
            let vip = drama.is_some_and(|drama| drama.vip_included == Some(true));
            (false, Unlock { vip, coin_price, free_trial: false })
        }
    };
    let is_author = standing.viewer.is_some() && standing.viewer == content.author_id.as_ref();
    // An unlock is for good, whatever the terms have become.
    if is_author || is_tried || standing.has_unlocked || (unlock.vip && standing.is_vip) {
        Entitlement::Granted
    } else {
        Entitlement::Locked(unlock)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Who, of all the kinds of viewer, may play episode 3.
    fn players(access: Access, drama: Option<DramaDetails>) -> Vec<&'static str> {
        let author: UserId = "author".parse().unwrap();
        let content = Content {
            access: Some(access),
            author_id: Some(author.clone()),
            episode_number: Some(3),
            ..Content::default()
        };
        let nobody = VideoAccess::default();
        [
            ("nobody", nobody),
            ("author", VideoAccess { viewer: Some(&author), ..nobody }),
            ("vip", VideoAccess { is_vip: true, ..nobody }),
            ("buyer", VideoAccess { has_unlocked: true, ..nobody }),
            ("trial", VideoAccess { spent_free_view_today: true, ..nobody }),
        ]
        .into_iter()
        .filter(|(_, standing)| {
            let entitlement = entitlement(VideoKind::Episode, &content, drama.as_ref(), *standing);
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
            entitlement(VideoKind::Short, &content, None, VideoAccess::default()),
            Entitlement::Locked(Unlock { vip: true, coin_price: None, free_trial: false })
        );
    }
}
