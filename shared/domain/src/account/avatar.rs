//! A viewer's avatar is an image that they uploaded. If it could be any address, whoever runs that
//! host would learn of everyone who reads the viewer's comments. Only staff may give an address.

use super::Account;
use crate::{
    Fields, Invalid,
    event::Event,
    public_file::{avatar_folder, key_under},
};

impl Account {
    /// Checks a viewer's edit of their own profile, which may keep the avatar or remove it.
    pub fn check_own_avatar_edit(&self, patch: &Fields) -> Result<(), Invalid> {
        let Some(given) = patch.get("avatarUrl").and_then(|given| given.as_str()) else {
            return Ok(());
        };
        if self.profile.avatar_url.as_deref() == Some(given) {
            return Ok(());
        }
        Err(Invalid::field("avatarUrl", "can only be null. Send an image to PUT /v1/me/avatar"))
    }

    pub fn set_avatar(&mut self, url: String) {
        self.profile.avatar_url = Some(url);
        self.version += 1;
    }

    /// An account that has no avatar takes that of a guest who is merged into it.
    pub fn inherit_avatar(&mut self, guest: &Self) {
        if self.profile.avatar_url.is_none()
            && let Some(url) = &guest.profile.avatar_url
        {
            self.set_avatar(url.clone());
        }
    }

    /// The event that deletes the uploaded avatar which the account had `before` and has no longer.
    pub fn avatar_replaced_since(&self, before: &Self) -> Option<Event> {
        if self.profile.avatar_url == before.profile.avatar_url {
            return None;
        }
        let key = key_under(&avatar_folder(&self.id), before.profile.avatar_url.as_deref()?)?;
        Some(Event::AvatarReplaced { key: key.to_owned() })
    }
}
