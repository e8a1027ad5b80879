//! A page of a list, in which each entry has its place.

use std::str::FromStr;

use super::SortOrder;

/// A page can pass about a thousand entries in a row, such as the videos of one blocked creator.
const MAX_REFILLS: usize = 10;
/// With the three items that a list reads beside its videos, a refill is one call of 100 keys.
const REFILL_LEN: usize = 97;

/// Which part of a list to read.
#[derive(Clone, Debug)]
pub struct PageRequest {
    /// The `next` of the page before.
    pub after: Option<String>,
    pub limit: usize,
}

impl PageRequest {
    pub const fn first(limit: usize) -> Self {
        Self { after: None, limit }
    }
}

#[derive(Clone)]
pub struct Paged<T> {
    /// Each with its place in the list.
    pub(crate) entries: Vec<(String, T)>,
    /// The place of the last entry that was looked at, if more may follow.
    pub next: Option<String>,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), next: None }
    }
}

impl<T> Paged<T> {
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(_, item)| item)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn into_items(self) -> Vec<T> {
        self.entries.into_iter().map(|(_, item)| item).collect()
    }

    pub fn filter_map<U>(self, mut convert: impl FnMut(T) -> Option<U>) -> Paged<U> {
        let entries = self.entries.into_iter();
        let entries = entries.filter_map(|(place, item)| Some((place, convert(item)?)));
        Paged { entries: entries.collect(), next: self.next }
    }

    /// A page of ids becomes the things that they name. An id that names none is left out.
    pub fn resolve_ids<U>(self, mut found: Vec<U>, id_of: impl Fn(&U) -> &T) -> Paged<U>
    where
        T: PartialEq,
    {
        self.filter_map(|id| found.extract_if(.., |one| *id_of(one) == id).next())
    }

    pub fn filter(self, keep: impl Fn(&T) -> bool) -> Self {
        self.filter_map(|item| Some(item).filter(&keep))
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Paged<U> {
        self.filter_map(|item| Some(convert(item)))
    }

    pub fn try_map<U, E>(self, mut convert: impl FnMut(T) -> Result<U, E>) -> Result<Paged<U>, E> {
        let entries = self.entries.into_iter().map(|(place, item)| Ok((place, convert(item)?)));
        Ok(Paged { entries: entries.collect::<Result<_, E>>()?, next: self.next })
    }

    /// The `limit` entries after the first `skip`.
    pub fn slice(mut self, skip: usize, limit: usize) -> Self {
        self.entries.drain(..skip.min(self.entries.len()));
        if self.entries.len() > limit {
            self.entries.truncate(limit);
            self.next = self.entries.last().map(|(place, _)| place.clone());
        }
        self
    }

    /// A page that was not read from a list. `entries` are all that follow the page before.
    pub fn of(entries: Vec<(String, T)>, limit: usize) -> Self {
        Self { entries, next: None }.slice(0, limit)
    }

    /// A page of a falling list that is in memory.
    pub fn from_unsorted(mut entries: Vec<(String, T)>, page_request: &PageRequest) -> Self {
        entries.retain(|(place, _)| page_request.after.as_ref().is_none_or(|after| place < after));
        entries.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        Self::of(entries, page_request.limit)
    }

    /// A page of a list that is in memory, and in order already. It goes on after the item that
    /// ended the last page, wherever that is now, or else from the place that it left.
    pub fn from_ordered(
        items: Vec<T>,
        name_of: impl Fn(&T) -> String,
        page_request: &PageRequest,
    ) -> Self {
        let placed = (0..=u32::MAX)
            .rev()
            .zip(items)
            .map(|(rank, item)| (format!("{rank:010}#{}", name_of(&item)), item));
        let entries = Vec::from_iter(placed);
        let after = page_request.after.as_ref().and_then(|after| after.split_once('#')).map(
            |(rank, name)| {
                let same = entries.iter().find(|(_, item)| name_of(item) == name);
                same.map_or_else(|| format!("{rank}#{}", char::MAX), |(place, _)| place.clone())
            },
        );
        Self::from_unsorted(entries, &PageRequest { after, ..page_request.clone() })
    }

    /// Reads on while `read` leaves out so much that the page is short, up to a bound. So a
    /// page can still be short, or empty, and not the last.
    pub async fn read_until_full<E, Read>(
        page_request: PageRequest,
        read: impl Fn(PageRequest) -> Read,
    ) -> Result<Self, E>
    where
        Read: Future<Output = Result<Self, E>>,
    {
        let limit = page_request.limit;
        let mut page = read(page_request).await?;
        for _ in 0..MAX_REFILLS {
            let Some(after) = page.next.take_if(|_| page.entries.len() < limit) else { break };
            let more = read(PageRequest { after: Some(after), limit: REFILL_LEN }).await?;
            page.entries.extend(more.entries);
            page.next = more.next;
        }
        Ok(page.slice(0, limit))
    }

    /// One page out of the pages of several shards.
    pub(crate) fn merged(pages: Vec<Self>, order: SortOrder, limit: usize) -> Self {
        // A shard that has more has filled its page, so the cut finds the place.
        let next = pages.iter().find_map(|page| page.next.clone());
        let mut entries = Vec::from_iter(pages.into_iter().flat_map(|page| page.entries));
        entries.sort_unstable_by(
            |(a, _), (b, _)| if order == SortOrder::Ascending { a.cmp(b) } else { b.cmp(a) },
        );
        Self { entries, next }.slice(0, limit)
    }

    pub(crate) fn sort_keys(self) -> Paged<String> {
        let entries = self.entries.into_iter().map(|(place, _)| (place.clone(), place));
        Paged { entries: entries.collect(), next: self.next }
    }

    /// The ids that the places end with.
    pub fn ids<Id: FromStr>(self) -> Paged<Id> {
        self.sort_keys().filter_map(|place| place.rsplit('#').next()?.parse().ok())
    }
}
