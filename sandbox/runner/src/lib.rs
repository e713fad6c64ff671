//! What runs inside a Job, and in place of one on a laptop.
//!
//! [`ingest`] fetches a source and makes its snapshot. A [`Sandbox`] runs one program as a child behind the inner
//! [`wall`], and watches what it uses. [`job`] does either for the operator, through its gateway.

mod gateway;
mod ingest;
mod intake;
pub mod job;
mod live;
pub mod native;
mod outputs;
pub mod probe;
mod python;
mod sandbox;
mod source;
mod supervise;
mod wall;

pub use ingest::{Purpose, ingest, profile};
pub use live::ask_live;
pub use python::PYTHON_VARIABLE;
pub use sandbox::{Engine, Host, Sandbox};
pub use source::Credentials;
pub use wall::require_file_rules;

/// Two crypto libraries are linked, so rustls has to be told which to use before any client is built.
pub fn choose_tls_provider() {
    let _already_chosen = rustls::crypto::aws_lc_rs::default_provider().install_default();
}
