//! Estimates, intervals and tests. Distributions come from statrs.

mod bins;
mod dependence;
mod moments;
mod ranks;
mod significance;

pub use bins::Bins;
pub use dependence::{Dependence, INDEPENDENT};
pub use moments::{Estimate, Line, Moments, Weights, by_group, quantile, sorted};
pub use ranks::{clamped, ranks, standardised};
pub use significance::{
    Contingency, Test, Variation, any_of, chi_square_p, f_p, normal_p, order_p, residuals, unusual_flags,
};
