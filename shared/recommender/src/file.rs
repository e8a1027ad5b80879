//! A model is stored as one file: a line of JSON with the item index, and then its numbers in
//! little-endian order.

use crate::{ItemIndex, Model, model::ItemPrior};

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(&(self.factor_count, &self.index)).unwrap_or_default();
        bytes.push(b'\n');
        let priors =
            self.priors.iter().flat_map(|prior| [prior.magnitude, prior.boost, prior.popularity]);
        bytes.extend(priors.chain(self.directions.iter().copied()).flat_map(f32::to_le_bytes));
        bytes
    }

    /// Reads a model, or returns `None` if the file is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let (factor_count, index): (usize, ItemIndex) =
            serde_json::from_slice(parts.next()?).ok()?;
        let numbers =
            Vec::from_iter(parts.next()?.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let (priors, directions) = numbers.split_at_checked(3 * index.0.len())?;
        let priors = priors.as_chunks().0.iter().map(|&[magnitude, boost, popularity]| ItemPrior {
            magnitude,
            boost,
            popularity,
        });
        if directions.len() != factor_count.checked_mul(index.0.len())? {
            return None;
        }
        Some(Self {
            index,
            factor_count,
            directions: directions.to_vec(),
            priors: priors.collect(),
        })
    }
}
