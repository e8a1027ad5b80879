//! Audits, and the findings that each area adds to them.

use chrono::{TimeDelta, Utc};
use matinee_base::handles;
use matinee_domain::{
    AuditId,
    operations::audit::{Audit, AuditFindings},
};

use crate::{
    Result, Write,
    dynamo::{Consistency, Key, Table, Update, encode, number},
    schema::{OperationsTable, TTL_ATTRIBUTE},
};

const KEPT_FOR: TimeDelta = TimeDelta::days(30);

handles! {
    pub struct Audits {
        table: Table<OperationsTable, Write>,
    }
}

fn key(id: &AuditId) -> Key {
    Key::new(format!("AUDIT#{id}"), "AUDIT")
}

impl Audits {
    pub async fn get(&self, id: &AuditId) -> Result<Option<Audit>> {
        self.table.get(key(id), Consistency::Strong).await
    }

    pub async fn create(&self, audit: &Audit) -> Result<()> {
        let expires = number((Utc::now() + KEPT_FOR).timestamp());
        let update = Update::of(key(&audit.id)).set_all(encode(audit)?).set(TTL_ATTRIBUTE, expires);
        self.table.update(update.if_at_version(0)).await.map(drop)
    }

    pub async fn record(
        &self,
        id: &AuditId,
        auditor: &str,
        findings: &AuditFindings,
    ) -> Result<()> {
        let findings = serde_dynamo::to_attribute_value(findings)?;
        let update = Update::of(key(id)).set(&format!("findings.{auditor}"), findings);
        self.table.update(update.if_exists()).await.map(drop)
    }
}
