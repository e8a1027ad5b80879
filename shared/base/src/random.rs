//! Ids and secrets, from a secure generator that the system seeds.

/// Returns an id that no other call will produce.
pub fn unique_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}

pub fn random_id<Id: From<u128>>() -> Id {
    rand::random::<u128>().into()
}

/// Returns a number from 000000 to 999999, each as likely as any other.
pub fn random_six_digits() -> String {
    format!("{:06}", rand::random_range(0..1_000_000))
}

/// Returns 256 random bits, in hex.
pub fn random_secret() -> String {
    unique_id() + &unique_id()
}

/// Returns a unique id that sorts by the system's clock, which moves even when the product's is stopped.
pub fn time_ordered_id() -> String {
    let now = chrono::Utc::now().timestamp_nanos_opt().unwrap_or_default();
    format!("{now:016x}{:016x}", rand::random::<u64>())
}
