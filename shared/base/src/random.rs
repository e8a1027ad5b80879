//! Ids and secrets, from a secure generator that the system seeds.

/// An id that no other call will produce.
pub fn unique_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}

pub fn random_id<Id: From<u128>>() -> Id {
    rand::random::<u128>().into()
}

/// Evenly from 0 to 999,999.
pub fn random_six_digits() -> String {
    format!("{:06}", rand::random_range(0..1_000_000))
}

/// 256 bits, in hex.
pub fn random_secret() -> String {
    unique_id() + &unique_id()
}

/// A unique id that sorts by the system's clock, which moves even when the product's is stopped.
pub fn time_ordered_id() -> String {
    let now = chrono::Utc::now().timestamp_nanos_opt().unwrap_or_default();
    format!("{now:016x}{:016x}", rand::random::<u64>())
}
