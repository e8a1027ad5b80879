//! What editors arrange and viewers browse: videos, dramas, modules and creators' lists.

pub mod category_admin;
pub mod drama_admin;
pub mod drama_digest;
pub mod drama_fans;
pub mod drama_import;
pub mod drama_lists;
pub mod drama_read;
pub mod drama_release;
pub mod module_admin;
pub mod module_read;
pub mod submission_admin;
pub mod update_markers;
pub mod video_admin;
pub mod video_import;
pub mod video_read;
pub mod work_edit;
pub mod works;

mod admin_search;
mod drama_pricing;
mod drama_view;
mod drama_writer;
mod episode_batch;
mod source_fetch;
