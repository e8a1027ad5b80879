//! Counts events towards trending.

mod counter;
mod recorder;

pub use self::{
    counter::{PARALLEL_CALLS, TrendingCounter},
    recorder::{TrendingRecorder, TrendingRequest},
};
