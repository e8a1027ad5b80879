//! Closing an account. One transaction freezes it and removes every way in. The rest of its data is
//! moved or erased afterwards, by each area's consumer of the event.

use matinee_base::handles;
use matinee_domain::{UserId, accounts::Account};
use matinee_store::{
    Changes, Draft, Result, Write,
    accounts::{
        DeviceLists,
        credentials::{Identities, LoginRecords},
        sessions::SessionLists,
    },
    outbox::Outbox,
    sqs::topic,
};

handles! {
    pub struct Closing {
        identities: Identities<Write>,
        logins: LoginRecords<Write>,
        session_lists: SessionLists<Write>,
        devices: DeviceLists<Write>,
        pub outbox: Outbox<topic::Closures>,
    }
}

impl Closing {
    /// Adds to `changes` what merges the account into `heir`, or deletes it.
    pub async fn close(
        &self,
        mut changes: Changes,
        mut draft: Draft<Account>,
        heir: Option<&UserId>,
    ) -> Result<Changes> {
        let Some(account) = draft.as_mut() else { return Ok(changes) };
        let (mut logins, mut devices) =
            futures::try_join!(self.logins.load(&account.id), self.devices.load(&account.id))?;

        for identity in logins.take().unwrap_or_default().identities {
            changes = changes.and(&self.identities.removal(&identity).await?);
        }
        if let Some((own, heir)) = devices.take().zip(heir) {
            let mut heirs = self.devices.load(heir).await?;
            own.0.into_iter().for_each(|device| heirs.get_or_insert_default().register(device));
            changes = changes.and(&heirs);
        }
        changes = changes.and_if_changed(&self.session_lists.matching(&account.id, &logins).await?);
        let closed = account.close(heir);
        Ok(changes.and(&draft).and(&logins).and(&devices).with_event(closed))
    }
}
