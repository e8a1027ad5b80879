//! Which of a viewer's sessions are open.
//!
//! Sessions are stored with the credentials, which most functions may not read. So their ids are
//! copied to the accounts table, in the transaction that changes them. An account has no copy until
//! one of its sessions has ended, which saves a write for each new guest.

use matinee_base::handles;
use matinee_domain::{
    SessionId, UserId,
    accounts::{Logins, OpenSessionIds},
};

use crate::{
    Attempt, Changes, Documents, Draft, Result, Write, accounts::credentials::LoginRecords,
    documents::Document, dynamo::Key, schema::AccountsTable, until_saved,
};

pub type OpenSessionRecords<A> = Documents<OpenSessionIds, A>;

impl Document for OpenSessionIds {
    type Table = AccountsTable;
    type Id<'a> = &'a UserId;
    const KIND: &'static str = "openSessions";

    fn key(id: &UserId) -> Key {
        Key::new(format!("USER#{id}"), "SESSIONS")
    }
}

impl OpenSessionRecords<Write> {
    /// Returns the list as it must be after `record` is saved. Commit the two together.
    pub async fn draft_in_step_with(
        &self,
        user: &UserId,
        record: &Draft<Logins>,
    ) -> Result<Draft<OpenSessionIds>> {
        let mut list = self.load(user).await?;
        let Some(logins) = record.as_ref() else {
            *list = None;
            return Ok(list);
        };
        let open = OpenSessionIds::of(&logins.sessions);
        let has_ended_one = record.before().is_some_and(|before| !open.has_all(&before.sessions));
        if list.is_some() || has_ended_one {
            *list = Some(open);
        }
        Ok(list)
    }
}

handles! {
    /// Saves changes to a viewer's sessions, and keeps the list of open ones in step.
    pub struct SessionWriter {
        logins: LoginRecords<Write>,
        lists: OpenSessionRecords<Write>,
    }
}

impl SessionWriter {
    /// Returns `false` if someone else wrote first.
    pub async fn save(&self, user: &UserId, record: &Draft<Logins>) -> Result<bool> {
        let list = self.lists.draft_in_step_with(user, record).await?;
        if list.is_changed() {
            Changes::of(record).and(&list).commit().await
        } else {
            record.save().await
        }
    }

    pub async fn end(&self, user: &UserId, is_ended: impl Fn(&SessionId) -> bool) -> Result<()> {
        until_saved(|| async {
            let mut record = self.logins.load(user).await?;
            if let Some(logins) = record.as_mut() {
                logins.sessions.end(&is_ended);
            }
            let is_saved = self.save(user, &record).await?;
            Ok(Attempt::if_saved(is_saved, ()))
        })
        .await
    }
}
