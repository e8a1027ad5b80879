//! What an account's identities carry with them when the account is deleted.

use matinee_base::{Clock, handles};
use matinee_domain::{accounts::Account, wallet::Wallet};
use matinee_store::{
    Changes, Read, Result, Write,
    accounts::{credentials::LoginRecords, former_identities::FormerIdentityRecords},
};

handles! {
    pub struct IdentityHistoryWriter {
        clock: Clock,
        logins: LoginRecords<Read>,
        former_identities: FormerIdentityRecords<Write>,
    }
}

impl IdentityHistoryWriter {
    /// Adds to `changes` a record for each of the account's identities, so that whoever next signs
    /// in with one takes over what the account has used and owes.
    pub async fn stage_former_identities(
        &self,
        mut changes: Changes,
        account: &Account,
        wallet: &Wallet,
    ) -> Result<Changes> {
        let prior_use = account.prior_use_to_pass_on(wallet);
        let logins = self.logins.get(&account.id).await?.unwrap_or_default();
        let now = self.clock.now();
        for identity in &logins.identities {
            changes = self
                .former_identities
                .stage_record(changes, identity, prior_use.clone(), now)
                .await?;
        }
        Ok(changes)
    }
}
