//! Running the app: settings, audits and exports.

pub mod audits;
pub mod exports;
pub mod settings;
