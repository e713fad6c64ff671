//! The analyst's steps on a laptop: no cluster, and no database unless one is given.

pub mod ask;
mod conversation;
pub mod input;
mod manifest;
pub mod memory;
pub mod model;
pub mod profile;
pub mod provision;
pub mod run;
pub mod session;
pub mod state;
