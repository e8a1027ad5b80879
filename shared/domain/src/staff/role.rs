//! The roles that staff and service keys hold.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Role {
    /// An admin also holds every other role.
    Admin,
    Editor,
    Reviewer,
    Support,
}

pub type Roles = BTreeSet<Role>;

/// Returns whether a caller with the roles `held` may use a route for `wanted`. If `wanted` is
/// empty, any role will do.
pub fn has_any_role(held: &Roles, wanted: &Roles) -> bool {
    wanted.is_empty() || held.contains(&Role::Admin) || !held.is_disjoint(wanted)
}
