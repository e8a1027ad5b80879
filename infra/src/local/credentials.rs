//! The region and the keys of the local engines. AWS does not accept these keys.

pub const REGION: &str = "us-east-1";
pub const ACCESS_KEY_ID: &str = "matinee-local";
pub const SECRET_ACCESS_KEY: &str = "matinee-local";
