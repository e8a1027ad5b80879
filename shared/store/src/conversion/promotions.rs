//! Guides, banners and experiments. They are stored in the catalogue's table.

use std::sync::Arc;

use chrono::TimeDelta;
use matinee_base::{ConfigError, Connections, Handle, Needs};
use matinee_domain::{
    ExperimentId, PromotionId,
    conversion::{Experiment, ExperimentKind, MAX_PROMOTIONS, Promotion, PromotionContent},
};
use serde::{Deserialize, Serialize};

use crate::{
    Documents, Draft, PageRequest, Paged, Read, Readable, Result,
    cached::Cached,
    documents::{Document, SortOrder},
    dynamo::Key,
    schema::CatalogTable,
};

const CACHE_TTL: TimeDelta = TimeDelta::seconds(5);

pub type PromotionRecords<C, A> = Documents<Promotion<C>, A>;
pub type ExperimentRecords<A> = Documents<Experiment, A>;
pub type ActiveExperimentRecords<A> = Documents<ActiveSlot, A>;

fn promotions<C: PromotionContent>() -> Key {
    Key::new(format!("PROMOTIONS#{}", C::NAME), "ID#")
}

impl<C: PromotionContent> Document for Promotion<C> {
    type Table = CatalogTable;
    type Id<'a> = &'a PromotionId;
    const KIND: &'static str = C::NAME;

    fn key(id: &PromotionId) -> Key {
        promotions::<C>().with_suffix(id)
    }
}

impl<C: PromotionContent, A: Readable> PromotionRecords<C, A> {
    /// Returns them in order of id.
    pub async fn all(&self) -> Result<Vec<Promotion<C>>> {
        self.all_with_prefix(promotions::<C>(), MAX_PROMOTIONS).await
    }
}

/// A cached copy of the promotions, for the routes that viewers call.
pub struct LivePromotions<C: PromotionContent> {
    stored: PromotionRecords<C, Read>,
    cache: Cached<Arc<[Promotion<C>]>>,
}

impl<C: PromotionContent> Handle for LivePromotions<C> {
    fn needs() -> Needs {
        PromotionRecords::<C, Read>::needs()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(Self { stored: Handle::open(connections)?, cache: Handle::open(connections)? })
    }
}

impl<C: PromotionContent> LivePromotions<C> {
    /// Returns the promotions as they were at most five seconds ago.
    pub async fn recent(&self) -> Result<Arc<[Promotion<C>]>> {
        self.cache.get(CACHE_TTL, async { Ok(self.stored.all().await?.into()) }).await
    }
}

fn experiments() -> Key {
    Key::new("EXPERIMENTS", "ID#")
}

impl Document for Experiment {
    type Table = CatalogTable;
    type Id<'a> = &'a ExperimentId;
    const KIND: &'static str = "experiment";

    fn key(id: &ExperimentId) -> Key {
        experiments().with_suffix(id)
    }
}

impl<A: Readable> ExperimentRecords<A> {
    /// Returns them in order of id.
    pub async fn all(&self, page_request: &PageRequest) -> Result<Paged<Experiment>> {
        Ok(self
            .range(experiments(), SortOrder::Ascending, page_request)
            .await?
            .filter_map(Draft::into_value))
    }
}

/// Each kind of experiment has one slot, so at most one is active. It can hold a copy, because an
/// experiment's variants do not change once it is published.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ActiveSlot {
    pub experiment: Experiment,
}

impl Document for ActiveSlot {
    type Table = CatalogTable;
    type Id<'a> = ExperimentKind;
    const KIND: &'static str = "activeExperiment";

    fn key(kind: ExperimentKind) -> Key {
        let slot = match kind {
            ExperimentKind::Vip => "SLOT",
            ExperimentKind::Feed => "FEED",
        };
        Key::new("ACTIVE_EXPERIMENT", slot)
    }
}

impl<A: Readable> ActiveExperimentRecords<A> {
    /// Returns the VIP experiment that is running now, without caching.
    pub async fn running(&self) -> Result<Option<Experiment>> {
        Ok(self.get(ExperimentKind::Vip).await?.map(|slot| slot.experiment))
    }
}
