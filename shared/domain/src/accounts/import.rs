//! An account as a row of an import or an export.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Account, AccountStatus, Gender, Identity, Logins, Phone};
use crate::{
    Fields, Invalid, UserId, operations::import::check_past, settings::Settings, wallet::Wallet,
};

const APPLE: &str = "apple";
const GOOGLE: &str = "google";
/// OpenID Connect's limit.
const MAX_SUBJECT_CHARS: usize = 255;
const MAX_OTHER_IDENTITIES: usize = 10;

/// A field that is absent or `null` is left as it is.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UserRow {
    pub id: UserId,
    phone: Option<String>,
    /// The `sub` of the provider's ID tokens.
    apple_subject: Option<String>,
    google_subject: Option<String>,
    /// Each is `provider:subject`, for another issuer of the `oidc` settings.
    other_identities: Option<Vec<String>>,
    /// Makes a guest, whose `deviceSecret` has this SHA-256 in hex.
    device_secret_sha256: Option<String>,
    registered_at: Option<DateTime<Utc>>,
    has_paid: Option<bool>,
    /// `ACTIVE` or `DISABLED`. An import never enables a disabled account.
    status: Option<AccountStatus>,
    /// For a `DISABLED` account: whether its works stay up. An import never shows hidden works again.
    keep_works: Option<bool>,
    nickname: Option<String>,
    avatar_url: Option<String>,
    bio: Option<String>,
    gender: Option<Gender>,
    birthday: Option<NaiveDate>,
    /// Store purchases from before this time give no coins: they are in the opening balance. It is
    /// the time of the old system's dump. A new user needs it, and it is not exported.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_at: Option<DateTime<Utc>>,
}

impl UserRow {
    pub fn of(account: Account, logins: &Logins, wallet: &Wallet) -> Self {
        let keep_works = account.is_disabled().then_some(account.keep_works);
        let Account { id, status, registered_at, profile, paid_before_import, .. } = account;
        let subject = |provider: &str| logins.identity(provider).map(|one| one.subject.clone());
        let others = (logins.identities.iter())
            .filter(|one| {
                ![Identity::PHONE, Identity::DEVICE, APPLE, GOOGLE].contains(&&*one.provider)
            })
            .map(|one| format!("{}:{}", one.provider, one.subject));
        Self {
            id,
            phone: subject(Identity::PHONE),
            apple_subject: subject(APPLE),
            google_subject: subject(GOOGLE),
            other_identities: Some(others.collect()),
            device_secret_sha256: subject(Identity::DEVICE),
            registered_at: Some(registered_at),
            has_paid: Some(paid_before_import || wallet.has_bought_coins()),
            status: Some(status),
            keep_works,
            nickname: Some(profile.nickname),
            avatar_url: profile.avatar_url,
            bio: Some(profile.bio),
            gender: profile.gender,
            birthday: profile.birthday,
            moved_at: None,
        }
    }

    /// The ways in that it gives, each with its field.
    pub fn identities(
        &self,
        settings: &Settings,
    ) -> Result<Vec<(&'static str, Identity)>, Invalid> {
        let (mut invalid, mut found) = (Invalid::default(), Vec::new());
        if let Some(typed) = &self.phone {
            found
                .push(("phone", Identity::of_phone(&Phone::parse(typed, &settings.phone_region)?)));
        }
        let others = self.other_identities.as_deref().unwrap_or_default();
        invalid.check_count("otherIdentities", others, MAX_OTHER_IDENTITIES);
        let others = others
            .iter()
            .map(|one| ("otherIdentities", Some(one.split_once(':').unwrap_or(("", one)))));
        let named = [
            ("appleSubject", APPLE, &self.apple_subject),
            ("googleSubject", GOOGLE, &self.google_subject),
        ]
        .map(|(field, provider, subject)| {
            (field, subject.as_deref().map(|subject| (provider, subject)))
        });
        for (field, (provider, subject)) in
            named.into_iter().chain(others).filter_map(|(field, one)| Some((field, one?)))
        {
            invalid.check_line(field, subject, MAX_SUBJECT_CHARS);
            if field == "otherIdentities" && !settings.oidc.contains_key(provider) {
                invalid
                    .add(field, "must be `provider:subject`, with a provider of the oidc settings");
            } else if found.iter().any(|(_, one): &(_, Identity)| one.provider == provider) {
                invalid.add(field, format!("names {provider} twice"));
            }
            found.push((
                field,
                Identity { provider: provider.to_owned(), subject: subject.to_owned() },
            ));
        }
        // Only a guest has a device's secret: it would open an account after every logout.
        if let Some(hash) = self.device_secret_sha256.as_ref().filter(|_| found.is_empty()) {
            if hash.len() != 64 || !hash.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                invalid.add("deviceSecretSha256", "must be 64 hexadecimal digits");
            }
            let identity =
                Identity { provider: Identity::DEVICE.to_owned(), subject: hash.to_lowercase() };
            found.push(("deviceSecretSha256", identity));
        }
        invalid.or(found)
    }

    pub fn has_unreachable_phone(&self, settings: &Settings) -> bool {
        let phone =
            self.phone.as_ref().and_then(|typed| Phone::parse(typed, &settings.phone_region).ok());
        phone.is_some_and(|phone| !settings.sends_codes_to(phone.country()))
    }

    /// Whether it asks for what an import does not do.
    pub fn would_revive(&self, account: &Account) -> bool {
        account.is_closed()
            || (account.hides_works() && self.keep_works == Some(true))
            || (account.status, self.status)
                == (AccountStatus::Disabled, Some(AccountStatus::Active))
    }

    /// Everything but the identities.
    pub fn apply(
        &self,
        account: &mut Account,
        is_new: bool,
        now: DateTime<Utc>,
    ) -> Result<(), Invalid> {
        check_past("registeredAt", self.registered_at, now)?;
        check_past("movedAt", self.moved_at, now)?;
        if is_new && self.moved_at.is_none() {
            let why = "is required for a new user: give the time at which the old system's data \
                       was dumped, in this column or with --moved-at";
            return Err(Invalid::field("movedAt", why));
        }
        let Self { nickname, avatar_url, bio, gender, birthday, .. } = self;
        let profile = [
            ("nickname", json!(nickname)),
            ("avatarUrl", json!(avatar_url)),
            ("bio", json!(bio)),
            ("gender", json!(gender)),
            ("birthday", json!(birthday)),
        ];
        let given = profile.into_iter().filter(|(_, value)| !value.is_null());
        account
            .edit(&Fields::from_iter(given.map(|(field, value)| (field.to_owned(), value))), now)?;
        account.is_avatar_trusted |= avatar_url.is_some();
        // An old file must not undo what staff have done since.
        let status = self.status.filter(|status| *status != AccountStatus::Active);
        let keep_works = if account.hides_works() { None } else { self.keep_works };
        account.set_status(status, keep_works)?;
        account.registered_at = self.registered_at.unwrap_or(account.registered_at);
        account.paid_before_import = self.has_paid.unwrap_or(account.paid_before_import);
        account.imported_at = self.moved_at.or(account.imported_at);
        Ok(())
    }
}

impl Logins {
    /// A member has no use for a device's secret.
    pub fn lacks(&self, identity: &Identity) -> bool {
        let is_member = self.identities.iter().any(|other| other.provider != Identity::DEVICE);
        !(self.identities.contains(identity) || is_member && identity.provider == Identity::DEVICE)
    }

    /// Links an imported identity, and returns those that it displaces. Once the user has signed in
    /// here, their ways in are theirs to change: an old file must not bring back an old number.
    pub fn link_imported(
        &mut self,
        account: &mut Account,
        identity: Identity,
    ) -> Result<Vec<Identity>, &'static str> {
        if self.has_signed_in {
            return Err(
                "is not the user's now, and they have signed in here, so only they can change it",
            );
        }
        if !self.has_room_for(&identity) {
            return Err("is one more identity than an account can have");
        }
        account.is_guest = identity.provider == Identity::DEVICE;
        Ok(self.link(identity))
    }
}
