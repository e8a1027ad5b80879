//! The people and services that run the app, and the record of what they change.

mod log_entry;
mod member;
mod role;
mod service_key;

pub use self::{
    log_entry::LogEntry,
    member::{StaffMember, StaffPassword},
    role::{Role, Roles, has_any_role},
    service_key::{KeyMaker, KeyStatus, ServiceKey},
};
