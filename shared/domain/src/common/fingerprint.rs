//! Short hashes of ids, and a bounded set of them that fits in a stored item.

use serde::{Deserialize, Serialize};

use crate::VideoId;

const FINGERPRINT_BYTES: usize = 8;

/// A 64-bit hash of an id. Fingerprints are stored, so the hash function must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(bytes))
    }

    /// Returns a shard number below `shards`. Ids spread evenly, and an id always gets the same
    /// one.
    pub fn shard(self, shards: u32) -> u32 {
        (self.0 % u64::from(shards)) as u32
    }
}

impl From<&VideoId> for Fingerprint {
    fn from(id: &VideoId) -> Self {
        Self::of(id.as_str())
    }
}

/// A set of the latest `CAPACITY` fingerprints. When it is full, adding one drops the oldest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecentFingerprints<const CAPACITY: usize> {
    #[serde(with = "serde_bytes")]
    packed: Vec<u8>,
    /// Whether any fingerprint has ever been dropped to make room.
    overflowed: bool,
}

impl<const CAPACITY: usize> RecentFingerprints<CAPACITY> {
    /// Returns the fingerprints as little-endian bytes, oldest first.
    pub fn as_bytes(&self) -> &[u8] {
        &self.packed
    }

    /// Returns whether the fingerprint is in the set. Returns `None` if it is absent but may have
    /// been dropped to make room.
    pub fn holds(&self, fingerprint: Fingerprint) -> Option<bool> {
        if self.position(fingerprint).is_some() {
            return Some(true);
        }
        if self.overflowed { None } else { Some(false) }
    }

    /// Adds the fingerprint, and returns whether it was new.
    pub fn insert(&mut self, fingerprint: Fingerprint) -> bool {
        if self.position(fingerprint).is_some() {
            return false;
        }
        if self.packed.len() >= CAPACITY * FINGERPRINT_BYTES {
            self.packed.drain(..FINGERPRINT_BYTES);
            self.overflowed = true;
        }
        self.packed.extend(fingerprint.0.to_le_bytes());
        true
    }

    /// Adds every fingerprint of another set.
    pub fn absorb(&mut self, other: &Self) {
        for hash in unpack(&other.packed) {
            self.insert(Fingerprint(hash));
        }
    }

    pub fn count(&self) -> usize {
        self.packed.len() / FINGERPRINT_BYTES
    }

    pub fn remove(&mut self, fingerprint: Fingerprint) {
        if let Some(index) = self.position(fingerprint) {
            let start = index * FINGERPRINT_BYTES;
            self.packed.drain(start..start + FINGERPRINT_BYTES);
        }
    }

    fn position(&self, fingerprint: Fingerprint) -> Option<usize> {
        unpack(&self.packed).position(|hash| hash == fingerprint.0)
    }
}

/// Reads packed bytes as little-endian 64-bit values.
pub(crate) fn unpack(bytes: &[u8]) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_xxh3_for_good() {
        assert_eq!(Fingerprint::of(""), Fingerprint(0x2D06_8005_38D3_94C2));
    }

    #[test]
    fn a_full_memory_admits_what_it_no_longer_knows() {
        let [a, b, c] = ["a", "b", "c"].map(Fingerprint::of);
        let mut recent = RecentFingerprints::<2>::default();
        assert!(recent.insert(a) && recent.insert(b) && !recent.insert(a));
        assert_eq!([a, b, c].map(|one| recent.holds(one)), [Some(true), Some(true), Some(false)]);

        recent.insert(c);
        recent.remove(b);
        assert_eq!([a, b, c].map(|one| recent.holds(one)), [None, None, Some(true)]);
    }
}
