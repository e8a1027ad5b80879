//! Works out what Matinee costs at list prices, from the calls and capacity units of each action.

mod actions;
mod bill;
mod report;
mod viral;

use std::process::ExitCode;

use matinee_tests::Targets;

#[tokio::main]
async fn main() -> ExitCode {
    let mut targets = Targets::default();
    let (actions, idle) = actions::measure().await;
    bill::print(&actions, &idle, &mut targets);
    viral::measure(&mut targets).await;
    report::measure(&mut targets).await;
    targets.verdict()
}
