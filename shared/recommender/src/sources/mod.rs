//! Each source offers a bounded number of videos for the scorer to judge. To add one, write a file
//! with an `offer` function and list it here.

mod affinity;
mod exploration;
mod following;
mod model;
mod neighbours;
mod popular;
mod queue;
mod trials;

use crate::candidates::Candidates;

/// Trials and follows come first, because the order in which they offer videos decides which get
/// the places that a page keeps for them.
pub(crate) const SOURCES: [fn(&mut Candidates<'_>); 8] = [
    trials::offer,
    following::offer,
    queue::offer,
    model::offer,
    neighbours::offer,
    affinity::offer,
    popular::offer,
    exploration::offer,
];
