//! Viewers' accounts: signing in, the profile, export and deletion.

pub mod account_erase;
pub mod account_export;
pub mod code_send;
pub mod devices;
pub mod erasure_log;
pub mod erasure_replay;
pub mod logins;
pub mod profile;
pub mod session_refresh;
pub mod sign_in;
pub mod user_admin;
pub mod user_export;
pub mod user_import;
pub mod user_token;

mod account_closer;
mod apple_notifications;
mod export_position;
mod export_records;
mod identity_proofs;
mod identity_records;
mod login_summary;
mod session_tokens;
mod sign_in_service;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        account_erase::function(),
        account_export::function(),
        code_send::function(),
        devices::function(),
        erasure_log::function(),
        erasure_replay::function(),
        logins::function(),
        profile::function(),
        session_refresh::function(),
        sign_in::function(),
        user_admin::function(),
        user_export::function(),
        user_import::function(),
        user_token::function(),
    ]
}
