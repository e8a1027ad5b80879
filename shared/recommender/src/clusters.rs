//! Videos with similar directions form clusters. A search compares the viewer with each cluster's
//! centre and then reads only the best videos, so its time does not grow with the catalogue.

use std::collections::BinaryHeap;

use crate::vector::{add_scaled, dot, normalise};

const MAX_CLUSTERS: usize = 256;
const VIDEOS_PER_CLUSTER: usize = 8;
const ROUNDS: usize = 3;

/// Returns the cluster of each direction, by spherical k-means.
pub fn assign(directions: &[&[f32]]) -> Vec<u8> {
    let known =
        Vec::from_iter(directions.iter().filter(|direction| dot(direction, direction) > 0.0));
    let count = known.len().div_ceil(VIDEOS_PER_CLUSTER).min(MAX_CLUSTERS);
    let mut centres = Vec::from_iter((0..count).map(|n| known[n * known.len() / count].to_vec()));
    let mut assignments = vec![0; directions.len()];
    for _ in 0..ROUNDS {
        let mut sums = Vec::from_iter(centres.iter().map(|centre| vec![0.0; centre.len()]));
        for (direction, assignment) in std::iter::zip(directions, &mut assignments) {
            let likenesses = centres.iter().map(|centre| dot(centre, direction)).enumerate();
            let Some((nearest, _)) = likenesses.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            *assignment = nearest as u8;
            add_scaled(&mut sums[nearest], 1.0, direction);
        }
        for sum in &mut sums {
            normalise(sum);
        }
        centres = sums;
    }
    assignments
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    /// The mean of the members' directions.
    pub centre: Vec<f32>,
    /// Each member's position and strength, the strongest first.
    pub members: Vec<(u32, f32)>,
}

/// Returns the members of all clusters, the most promising first. `promise` is given a cluster's
/// likeness to `direction`, and a member's strength is added with `strength_weight`.
pub fn search<'a>(
    clusters: &'a [Cluster],
    direction: &[f32],
    promise: impl Fn(f32) -> f32,
    strength_weight: f32,
) -> impl Iterator<Item = u32> + 'a {
    let promises =
        Vec::from_iter(clusters.iter().map(|cluster| promise(dot(&cluster.centre, direction))));
    let entry = move |cluster: usize, member: usize| {
        let (_, strength) = clusters[cluster].members.get(member)?;
        // A heap needs a total order, which whole numbers have.
        let estimate = ((promises[cluster] + strength_weight * strength) * 1e4) as i32;
        Some((estimate, cluster, member))
    };
    let mut heap =
        BinaryHeap::from_iter((0..clusters.len()).filter_map(|cluster| entry(cluster, 0)));
    std::iter::from_fn(move || {
        let (_, cluster, member) = heap.pop()?;
        heap.extend(entry(cluster, member + 1));
        Some(clusters[cluster].members[member].0)
    })
}
