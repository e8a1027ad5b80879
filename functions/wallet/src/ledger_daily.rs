//! `ledger-daily`: audits the ledger every day, and fails on a difference so that the alarm goes off.

use std::sync::Arc;

use matinee_domain::operations::audit::AuditFindings;
use matinee_runtime::{Failure, Function};
use matinee_store::wallet::LedgerRecounter;

pub fn function() -> Function {
    Function::job("ledger-daily", 24 * 60, run).timeout_seconds(900).memory_mb(2048)
}

async fn run(recounter: Arc<LedgerRecounter>) -> Result<AuditFindings, Failure> {
    let findings = recounter.audit().await?;
    if findings.differing > 0 {
        let differences = findings.differences;
        return Err(Failure::Poison(format!(
            "the ledger differs from its recount: {differences:?}"
        )));
    }
    Ok(findings)
}
