//! Closes an account, by merging or deleting it. One transaction freezes the account and removes
//! its identities and sessions. Each area's consumer of the event then moves or erases the rest.

use matinee_base::handles;
use matinee_domain::{UserId, accounts::Account};
use matinee_store::{
    Changes, Draft, Result, Write,
    accounts::{
        DeviceRecords,
        credentials::{IdentityOwnerRecords, LoginRecords},
        sessions::OpenSessionRecords,
    },
    outbox::Outbox,
    sqs::topic,
};

handles! {
    pub struct AccountCloser {
        identities: IdentityOwnerRecords<Write>,
        logins: LoginRecords<Write>,
        session_lists: OpenSessionRecords<Write>,
        devices: DeviceRecords<Write>,
        pub outbox: Outbox<topic::Closures>,
    }
}

impl AccountCloser {
    /// Adds to `changes` the writes that merge the account into `merged_into`, or that delete it if
    /// that is `None`.
    pub async fn close(
        &self,
        mut changes: Changes,
        mut draft: Draft<Account>,
        merged_into: Option<&UserId>,
    ) -> Result<Changes> {
        let Some(account) = draft.as_mut() else { return Ok(changes) };
        let (mut logins, mut devices) =
            futures::try_join!(self.logins.load(&account.id), self.devices.load(&account.id))?;

        for identity in logins.take().unwrap_or_default().identities {
            changes = changes.and(&self.identities.draft_removal(&identity).await?);
        }
        if let Some(guest_devices) = devices.take()
            && let Some(target) = merged_into
        {
            let mut target_devices = self.devices.load(target).await?;
            for device in guest_devices.0 {
                target_devices.get_or_insert_default().register(device);
            }
            changes = changes.and(&target_devices);
        }
        changes = changes
            .and_if_changed(&self.session_lists.draft_in_step_with(&account.id, &logins).await?);
        let closed = account.close(merged_into);
        Ok(changes.and(&draft).and(&logins).and(&devices).with_event(closed))
    }
}
