//! Measures lists of videos against what their viewers went on to enjoy.

use std::collections::HashSet;

use matinee_domain::VideoId;

pub const TOP: usize = 20;

#[derive(Default)]
pub struct Scores {
    pub lists: usize,
    ndcg: f64,
    recall: f64,
    picked: HashSet<VideoId>,
}

impl Scores {
    /// `relevant` must not be empty.
    pub fn add(&mut self, list: Vec<VideoId>, relevant: &HashSet<&VideoId>) {
        let gain = |rank: usize| (rank as f64 + 2.0).log2().recip();
        let hits = Vec::from_iter((0..list.len()).filter(|rank| relevant.contains(&list[*rank])));
        let ideal: f64 = (0..relevant.len().min(TOP)).map(gain).sum();
        self.lists += 1;
        self.recall += hits.len() as f64 / relevant.len() as f64;
        self.ndcg += hits.into_iter().map(gain).sum::<f64>() / ideal;
        self.picked.extend(list);
    }

    pub fn print_header() {
        say!("{:14} NDCG@{TOP}  recall@{TOP}  videos picked", "");
    }

    pub fn print(&self, name: &str) {
        let ndcg = self.ndcg / self.lists as f64;
        let recall = self.recall / self.lists as f64;
        say!("{name:14} {ndcg:7.4}  {recall:9.4}  {:13}", self.picked.len());
    }
}
