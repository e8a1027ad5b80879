//! `ledger-daily`: the ledger's audit, unasked. A difference fails the run, so that it is noticed.

use std::sync::Arc;

use matinee_domain::operations::audit::AuditFindings;
use matinee_runtime::{Failure, Function};
use matinee_store::wallet::LedgerRecounter;

pub fn function() -> Function {
    Function::job("ledger-daily", 24 * 60, run).timeout_seconds(900).memory_mb(2048)
}

async fn run(recounter: Arc<LedgerRecounter>) -> Result<AuditFindings, Failure> {
    match recounter.audit().await? {
        findings if findings.differing == 0 => Ok(findings),
        findings => Err(Failure::Poison(format!(
            "the ledger differs from its recount: {:?}",
            findings.differences
        ))),
    }
}
