//! Builds cards. A card is a video as one viewer sees it in a list, with their likes and locks.

mod card;
mod include;
mod loader;

pub use matinee_store::catalog::video_batch::VideoBatch;

pub use self::{
    card::{Card, DramaBrief},
    include::Include,
    loader::CardLoader,
};
