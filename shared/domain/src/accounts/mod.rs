//! A viewer's account, and the ways to sign in to it.

mod account;
mod avatar;
mod code;
mod device;
mod id_token;
mod import;
mod level;
mod logins;
mod password_guard;
mod phone;
mod prior_use;
mod profile;
mod session;

pub use self::{
    account::{Account, AccountStatus, InactiveAccount},
    code::{PhoneCode, PhoneCodeError},
    device::{Device, DeviceDetails, Devices, MAX_DEVICES},
    id_token::SpentIdToken,
    import::UserRow,
    level::LevelProgress,
    logins::{Identity, IdentityOwner, Logins, check_password},
    password_guard::PasswordThrottleState,
    phone::Phone,
    prior_use::{FormerIdentity, PriorUse},
    profile::{Gender, Preferences, Profile},
    session::{OpenSessionIds, RefreshToken, RefreshTokenError, Session, Sessions},
};
