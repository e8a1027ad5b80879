//! Small, bounded memories of ids.

use serde::{Deserialize, Serialize};

use crate::VideoId;

/// Eight bytes that stand for an id. Fingerprints are stored, so the hash must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(bytes))
    }

    /// One of `shards` buckets, evenly and for good.
    pub fn shard(self, shards: u32) -> u32 {
        (self.0 % u64::from(shards)) as u32
    }
}

impl From<&VideoId> for Fingerprint {
    fn from(id: &VideoId) -> Self {
        Self::of(id.as_str())
    }
}

/// The latest `CAPACITY` fingerprints added, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecentFingerprints<const CAPACITY: usize> {
    #[serde(with = "serde_bytes")]
    packed: Vec<u8>,
    overflowed: bool,
}

impl<const CAPACITY: usize> RecentFingerprints<CAPACITY> {
    pub fn as_bytes(&self) -> &[u8] {
        &self.packed
    }

    /// Whether it was added and not removed; `None` if it may have been pushed out since.
    pub fn holds(&self, fingerprint: Fingerprint) -> Option<bool> {
        let found = self.position(fingerprint).is_some();
        (found || !self.overflowed).then_some(found)
    }

    /// Returns whether the fingerprint is new.
    pub fn insert(&mut self, fingerprint: Fingerprint) -> bool {
        if self.position(fingerprint).is_some() {
            return false;
        }
        if self.packed.len() >= CAPACITY * 8 {
            self.packed.drain(..8);
            self.overflowed = true;
        }
        self.packed.extend(fingerprint.0.to_le_bytes());
        true
    }

    pub fn absorb(&mut self, other: &Self) {
        for word in unpack(&other.packed) {
            self.insert(Fingerprint(word));
        }
    }

    pub fn count(&self) -> usize {
        self.packed.len() / 8
    }

    pub fn remove(&mut self, fingerprint: Fingerprint) {
        if let Some(index) = self.position(fingerprint) {
            self.packed.drain(index * 8..(index + 1) * 8);
        }
    }

    fn position(&self, fingerprint: Fingerprint) -> Option<usize> {
        unpack(&self.packed).position(|word| word == fingerprint.0)
    }
}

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
