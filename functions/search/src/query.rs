//! Finding and ranking.
//!
//! Ranking is BM25. The rarity of each term is measured for the first page and then travels in the
//! cursor, so no score moves while a viewer pages, whatever is added to the index or taken out.

use std::{cmp::Reverse, collections::HashMap, ops::Bound};

use matinee_domain::VideoId;
use matinee_store::{PageRequest, Paged};
use tantivy::{
    Searcher, Term,
    query::{
        Bm25StatisticsProvider, BooleanQuery, BoostQuery, EnableScoring, Occur, Query, TermQuery,
    },
    schema::{Field, IndexRecordOption},
};

use crate::{
    index::{CARD, TEXT_FIELDS, analyzer},
    text::{Piece, pieces},
};

/// Rarities are shares of this many documents.
const DOCUMENTS: u64 = 1 << 20;
/// Scores are compared in these steps, which the order of a float's additions cannot move.
const STEPS_PER_POINT: f32 = 100.0;

/// A hit has at least one term of every group.
pub struct SearchQuery(Vec<Vec<String>>);

/// For each of a query's terms: one document in 2^(n/2) has it.
pub type Rarities = Vec<u8>;

impl SearchQuery {
    /// Each character of a run must be in a pair that the text has. So 美食教程 finds a text with
    /// 美食 and 教程 apart, and 美食 does not find 美丽的食堂.
    pub fn new(text: &str) -> Self {
        let (mut analyzer, mut groups) = (analyzer(), Vec::new());
        for piece in pieces(text) {
            match piece {
                Piece::Word(word) => {
                    let mut stem = analyzer.token_stream(&word);
                    groups.push(vec![stem.next().map_or(&word, |token| &token.text).clone()]);
                }
                Piece::Run(run) => {
                    let pairs =
                        Vec::from_iter(run.windows(2.min(run.len())).map(String::from_iter));
                    let around =
                        |at: usize| pairs[at.saturating_sub(1)..pairs.len().min(at + 1)].to_vec();
                    groups.extend((0..run.len()).map(around));
                }
            }
        }
        groups.sort_unstable();
        groups.dedup();
        Self(groups)
    }

    fn terms(&self) -> impl Iterator<Item = &String> {
        std::collections::BTreeSet::from_iter(self.0.iter().flatten()).into_iter()
    }

    pub fn term_count(&self) -> usize {
        self.terms().count()
    }

    pub fn rarities(&self, searcher: &Searcher) -> tantivy::Result<Rarities> {
        let rarity =
            |text: &String| {
                let holders = in_each_field(text).map(|(term, _)| searcher.doc_freq(&term));
                let holders = holders.sum::<tantivy::Result<u64>>()?.max(1);
                Ok((2.0 * (searcher.num_docs() as f64 / holders as f64).log2())
                    .round()
                    .clamp(1.0, 40.0) as u8)
            };
        self.terms().map(rarity).collect()
    }

    /// The best first, and ties by id.
    pub fn find(
        &self,
        searcher: &Searcher,
        rarities: &Rarities,
        page_request: &PageRequest,
    ) -> tantivy::Result<Paged<VideoId>> {
        let statistics = Statistics::new(self.terms().zip(rarities));
        let weight = self
            .query()
            .weight(EnableScoring::enabled_from_statistics_provider(&statistics, searcher))?;
        let after = page_request.after.as_ref().and_then(|place| place.split_once('#'));
        let (after_score, after_id) =
            after.map_or((u32::MAX, ""), |(score, id)| (score.parse().unwrap_or(0), id));

        let mut best = Vec::new();
        for segment in searcher.segment_readers() {
            let Some(cards) = segment.fast_fields().str(CARD)? else { continue };
            // In a segment, ids are numbered in order.
            let first = match cards
                .dictionary()
                .term_bounds_to_ord(Bound::Excluded(after_id), Bound::Unbounded)?
                .0
            {
                Bound::Included(next) => next,
                Bound::Excluded(same) => same.saturating_add(1),
                Bound::Unbounded => 0,
            };
            let (start, mut hits) = ((Reverse(after_score), first), Vec::new());
            weight.for_each(segment, &mut |document, score| {
                let score = Reverse((score * STEPS_PER_POINT).round() as u32);
                let hit = cards.ords().first(document).map(|number| (score, number));
                hits.extend(hit.filter(|hit| *hit >= start && !segment.is_deleted(document)));
            })?;
            if hits.len() > page_request.limit + 1 {
                hits.select_nth_unstable(page_request.limit + 1);
                hits.truncate(page_request.limit + 1);
            }
            for (score, number) in hits {
                let mut id = String::new();
                cards.ord_to_str(number, &mut id)?;
                best.push((score, id));
            }
        }
        best.sort_unstable();
        let entries = best.into_iter().map(|(Reverse(score), id)| (format!("{score}#{id}"), ()));
        Ok(Paged::of(entries.collect(), page_request.limit).ids())
    }

    fn query(&self) -> BooleanQuery {
        let any_of = |group: &Vec<String>| {
            let terms = group.iter().flat_map(|text| in_each_field(text)).map(|(term, weight)| {
                let query = Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs));
                Box::new(BoostQuery::new(query, weight)) as Box<dyn Query>
            });
            (Occur::Must, Box::new(BooleanQuery::union(terms.collect())) as Box<dyn Query>)
        };
        BooleanQuery::new(self.0.iter().map(any_of).collect())
    }
}

fn in_each_field(text: &str) -> impl Iterator<Item = (Term, f32)> {
    TEXT_FIELDS.into_iter().map(move |one| (Term::from_field_text(one.field, text), one.weight))
}

struct Statistics(HashMap<Term, u64>);

impl Statistics {
    fn new<'a>(rarities: impl Iterator<Item = (&'a String, &'a u8)>) -> Self {
        let holders = rarities.flat_map(|(text, rarity)| {
            let holders = (DOCUMENTS as f64 / (f64::from(*rarity) / 2.0).exp2()) as u64;
            in_each_field(text).map(move |(term, _)| (term, holders))
        });
        Self(holders.collect())
    }
}

impl Bm25StatisticsProvider for Statistics {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        Ok(DOCUMENTS
            * TEXT_FIELDS.iter().find(|one| one.field == field).map_or(1, |one| one.usual_len))
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        Ok(DOCUMENTS)
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        Ok(self.0.get(term).copied().unwrap_or(1))
    }
}
