//! Running the app: audits, and moving data in and out.

pub mod audit;
pub mod import;
