//! Compares the origin's traffic under scheduling by popularity and under random routing.
//!
//! Three CDNs each have edges with a least-recently-used cache, and a viewer reaches one edge of the
//! CDN that they are sent to. Every miss is a fetch from the origin. All videos are the same size.

use std::{
    collections::{BTreeMap, HashMap},
    process::ExitCode,
};

use matinee_domain::{
    CdnId, VideoId,
    playback::{Popularity, rank_cdns},
    settings::PlaybackSettings,
};
use matinee_tests::Targets;
use rand::{
    RngExt, SeedableRng,
    distr::{Distribution, weighted::WeightedIndex},
    rngs::StdRng,
};

const VIDEOS: usize = 200_000;
/// The log is twice this long. Its first half fills the counts and the caches.
const PLAYS_IN_30_DAYS: usize = 1_000_000;
const CDNS: usize = 3;

#[derive(Clone, Default)]
struct Cache {
    used_at: HashMap<usize, usize>,
    by_age: BTreeMap<usize, usize>,
}

impl Cache {
    fn is_hit(&mut self, video: usize, now: usize, capacity: usize) -> bool {
        let before = self.used_at.insert(video, now);
        before.map(|before| self.by_age.remove(&before));
        self.by_age.insert(now, video);
        if self.by_age.len() > capacity {
            self.used_at.remove(&self.by_age.pop_first().unwrap().1);
        }
        before.is_some()
    }
}

/// Returns the CDN of each play, chosen by the same rule that playback uses.
fn scheduled(log: &[usize], random: &mut StdRng) -> Vec<usize> {
    let ids = Vec::from_iter((0..CDNS as u128).map(CdnId::from));
    let settings = PlaybackSettings::default();
    let hosts = Vec::from_iter(ids.iter().map(|id| (id, true)));
    let mut plays = vec![0; VIDEOS];
    let route = |(now, &video): (usize, &usize)| {
        if let Some(long_ago) = now.checked_sub(PLAYS_IN_30_DAYS) {
            plays[log[long_ago]] -= 1;
        }
        let heat = Popularity::of(plays[video], &settings);
        plays[video] += 1;
        let first =
            rank_cdns(&hosts, &VideoId::from(video as u128), heat, random.random(), &settings)[0];
        ids.iter().position(|id| id == first).unwrap()
    };
    log.iter().enumerate().map(route).collect()
}

fn origin_fetches(log: &[usize], cdns: &[usize], edges: usize, capacity: usize) -> usize {
    let mut caches = vec![Cache::default(); CDNS * edges];
    let mut places = StdRng::seed_from_u64(3);
    let is_miss = |now: &usize| {
        !caches[cdns[*now] * edges + places.random_range(0..edges)]
            .is_hit(log[*now], *now, capacity)
    };
    (0..log.len()).filter(is_miss).filter(|now| *now >= PLAYS_IN_30_DAYS).count()
}

fn main() -> ExitCode {
    let mut random = StdRng::seed_from_u64(1);
    let zipf = WeightedIndex::new((1..=VIDEOS).map(|rank| 1.0 / rank as f64)).unwrap();
    let log = Vec::from_iter((0..2 * PLAYS_IN_30_DAYS).map(|_| zipf.sample(&mut random)));
    let by_heat = scheduled(&log, &mut random);
    let by_chance = Vec::from_iter(log.iter().map(|_| random.random_range(0..CDNS)));

    println!("\n{PLAYS_IN_30_DAYS} plays of {VIDEOS} videos, by Zipf's law, on {CDNS} CDNs");
    println!("  edges a CDN  a cache holds  origin fetches: random  by heat  ratio  busiest CDN");
    let busiest = (0..CDNS)
        .map(|cdn| by_heat[PLAYS_IN_30_DAYS..].iter().filter(|one| **one == cdn).count())
        .max()
        .unwrap();
    let mut ratios = HashMap::new();
    for (edges, percent) in
        [1, 8].into_iter().flat_map(|edges| [1, 5, 10, 25].map(|percent| (edges, percent)))
    {
        let [random, heat] = [&by_chance, &by_heat]
            .map(|cdns| origin_fetches(&log, cdns, edges, VIDEOS * percent / 100));
        let ratio = *ratios.entry((edges, percent)).or_insert(heat as f64 / random as f64);
        println!(
            "  {edges:>11}  {percent:>12}%  {random:>22}  {heat:>7}  {ratio:.3}  {:>10}%",
            busiest * 100 / PLAYS_IN_30_DAYS
        );
    }
    let mut targets = Targets::default();
    targets.check(
        "origin traffic against random, with 8 edges that each hold 10%",
        ratios[&(8, 10)],
        0.8,
    );
    targets.verdict()
}
