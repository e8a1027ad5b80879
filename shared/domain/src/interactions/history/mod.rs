//! Watch history, and the rows in which it is imported and exported.

mod import;
mod watch;

pub use self::{
    import::ProgressRow,
    watch::{History, Watch},
};
