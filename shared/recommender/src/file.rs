//! A model as one file: a line of JSON with the library, then its numbers in little-endian order.

use crate::{ItemIndex, Model, model::ItemPrior};

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(&(self.factor_count, &self.index)).unwrap_or_default();
        bytes.push(b'\n');
        let priors =
            self.priors.iter().flat_map(|prior| [prior.reach, prior.boost, prior.popularity]);
        bytes.extend(priors.chain(self.directions.iter().copied()).flat_map(f32::to_le_bytes));
        bytes
    }

    /// `None` if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let (factor_count, index): (usize, ItemIndex) =
            serde_json::from_slice(parts.next()?).ok()?;
        let numbers =
            Vec::from_iter(parts.next()?.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let (priors, directions) = numbers.split_at_checked(3 * index.0.len())?;
        let priors = priors.as_chunks().0.iter().map(|&[reach, boost, popularity]| ItemPrior {
            reach,
            boost,
            popularity,
        });
        (Some(directions.len()) == factor_count.checked_mul(index.0.len())).then(|| Self {
            index,
            factor_count,
            directions: directions.to_vec(),
            priors: priors.collect(),
        })
    }
}
