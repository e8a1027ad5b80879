//! A card together with the reason why the viewer gets it.

use matinee_domain::discovery::ranking::CandidateSource;
use serde::Serialize;
use utoipa::ToSchema;

use super::draft::Placement;
use crate::cards::Card;

#[derive(Serialize, ToSchema)]
pub struct RecommendedCard {
    #[serde(flatten)]
    pub card: Card,
    pub reason: CandidateSource,
}

impl RecommendedCard {
    /// Gives each card the reason of its placement.
    pub fn of_placements(cards: Vec<Card>, placements: &[Placement]) -> Vec<Self> {
        let mut recommended = Vec::new();
        for card in cards {
            if let Some(placement) = placements.iter().find(|placement| placement.id == card.id) {
                recommended.push(Self { card, reason: placement.reason });
            }
        }
        recommended
    }

    pub fn all(cards: Vec<Card>, reason: CandidateSource) -> Vec<Self> {
        cards.into_iter().map(|card| Self { card, reason }).collect()
    }
}
