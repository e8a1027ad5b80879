//! Whether a service key still works, which depends on whoever made or adopted it.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{ProcessMemory, handles};
use matinee_domain::{
    KeyId, StaffId,
    staff::{KeyMaker, KeyStatus, ServiceKey},
};

use crate::{
    PageRequest, Read, Result, Write,
    documents::sortable_time,
    staff::{AuditLogRecords, LOG_KEPT_FOR, ServiceKeyRecords, StaffMemberRecords},
};

/// A key may make a key. This many keys, counting the first, may stand between a request and a person.
pub const MAX_KEY_CHAIN: usize = 4;
/// A request is logged before it runs, and it cannot run for this long.
const LOGGED_WITHIN: TimeDelta = TimeDelta::minutes(1);
const LOG_PAGE_LEN: usize = 20;
const MAX_LOG_PAGES: usize = 25;

pub struct ServiceKeyCheck {
    pub status: KeyStatus,
    /// The member at the end of an active key's chain of makers, if it ends in one.
    pub member_id: Option<StaffId>,
}

impl ServiceKeyCheck {
    fn without_member(status: KeyStatus) -> Self {
        Self { status, member_id: None }
    }
}

handles! {
    pub struct ServiceKeyChecker {
        members: StaffMemberRecords<Read>,
        keys: ServiceKeyRecords<Read>,
        /// The log is only read here. Every staff route may write it, so this handle adds nothing
        /// to a role.
        log: AuditLogRecords<Write>,
        found_in_log: ProcessMemory<HashMap<KeyId, Option<KeyMaker>>>,
    }
}

impl ServiceKeyChecker {
    pub async fn check(&self, key: &ServiceKey, now: DateTime<Utc>) -> Result<ServiceKeyCheck> {
        let status_ignoring_maker = key.status_ignoring_maker(now);
        if status_ignoring_maker != KeyStatus::Active {
            return Ok(ServiceKeyCheck::without_member(status_ignoring_maker));
        }
        let mut key = key.clone();
        for _ in 0..MAX_KEY_CHAIN {
            let Some(maker) = self.maker_of(&key).await? else {
                // The log's entry has expired, and it may have named someone who has left.
                if now - key.created_at >= LOG_KEPT_FOR {
                    break;
                }
                return Ok(ServiceKeyCheck::without_member(KeyStatus::Active));
            };
            if let Some(member_id) = maker.member_id() {
                let member = self.members.get(&member_id).await?;
                if member.is_some_and(|member| member.keeps_key_active(&maker, &key.roles)) {
                    return Ok(ServiceKeyCheck {
                        status: KeyStatus::Active,
                        member_id: Some(member_id),
                    });
                }
                break;
            }
            // A token that was signed by hand belongs to the deployment, which never leaves.
            let Some(parent_id) = maker.key_id() else {
                return Ok(ServiceKeyCheck::without_member(KeyStatus::Active));
            };
            match self.keys.get(&parent_id).await? {
                Some(parent) if parent.status_ignoring_maker(now) == KeyStatus::Active => {
                    key = parent
                }
                _ => break,
            }
        }
        Ok(ServiceKeyCheck::without_member(KeyStatus::Orphaned))
    }

    /// Returns the key's maker. For a key that was stored without one, it is found in the audit
    /// log.
    pub async fn maker_of(&self, key: &ServiceKey) -> Result<Option<KeyMaker>> {
        if key.maker.is_some() {
            return Ok(key.maker.clone());
        }
        let remembered = self.found_in_log.lock().get(&key.id).cloned();
        if let Some(maker) = remembered {
            return Ok(maker);
        }
        let maker = self.find_in_log(key).await?;
        self.found_in_log.lock().insert(key.id.clone(), maker.clone());
        Ok(maker)
    }

    /// Reads the log backwards from the moment that the key was made.
    async fn find_in_log(&self, key: &ServiceKey) -> Result<Option<KeyMaker>> {
        let start = sortable_time(key.created_at + TimeDelta::microseconds(1));
        let mut page_request = PageRequest { after: Some(start), limit: LOG_PAGE_LEN };
        for _ in 0..MAX_LOG_PAGES {
            let page = self.log.entries(None, &page_request).await?;
            for entry in page.items() {
                if entry.at < key.created_at - LOGGED_WITHIN {
                    return Ok(None);
                }
                if entry.may_have_created_key(key) {
                    return Ok(Some(KeyMaker { actor: entry.actor.clone(), generation: 0 }));
                }
            }
            if page.next.is_none() {
                break;
            }
            page_request.after = page.next;
        }
        Ok(None)
    }
}
