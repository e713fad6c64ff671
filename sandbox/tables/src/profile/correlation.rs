//! Pearson's r for every pair of numeric columns, each over the rows where both have a value.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{ColumnProfile, Correlation, Role};

use crate::Table;

pub const MAX_COLUMNS: usize = 500;
const KEPT: usize = 100;
const TILE_ROWS: usize = 512;
/// Fixed, so that sums are added in the same order on any machine.
const LANES: usize = 4;

pub fn takes(column: &ColumnProfile) -> bool {
    column.distribution.is_some() && !matches!(column.role, Role::Id | Role::Constant)
}

pub fn strongest(table: &Table, profiles: &[ColumnProfile]) -> Result<Vec<Correlation>> {
    let columns = profiles.iter().positions(takes).take(MAX_COLUMNS).collect_vec();
    if columns.len() < 2 {
        return Ok(Vec::new());
    }
    let lane = |lane: usize| -> Result<PairSums> {
        let mut sums = PairSums::new(columns.len());
        for (index, &rows) in table.chunk_rows.iter().enumerate().skip(lane).step_by(LANES) {
            let chunks: Vec<_> =
                columns.iter().map(|&column| table.columns[column].chunks[index].load()).try_collect()?;
            // Centring first keeps the sums small, and so exact enough.
            let means = columns.iter().map(|&column| profiles[column].mean.unwrap_or(0.0)).collect_vec();
            sums.add(rows, |column, row| chunks[column].number(row) - means[column]);
        }
        Ok(sums)
    };
    let lanes = (0..LANES).into_par_iter().map(lane).collect::<Result<Vec<_>>>()?;
    let sums = lanes.into_iter().reduce(PairSums::merged).expect("there are lanes");
    let pairs = (0..columns.len()).array_combinations().filter_map(|[a, b]| Some((a, b, sums.pearson(a, b)?)));
    let name = |column: usize| profiles[columns[column]].name.clone();
    let strongest =
        pairs.k_smallest_by(KEPT, |x, y| y.2.0.abs().total_cmp(&x.2.0.abs()).then((x.0, x.1).cmp(&(y.0, y.1))));
    Ok(strongest.map(|(a, b, (r, rows))| Correlation { a: name(a), b: name(b), r, rows }).collect())
}

/// Sums over rows from which r follows, as matrices with a row and a column for each variable.
///
/// Missing values count as zero in one matrix product. What each pair must leave out is then taken from the rows
/// that have gaps, which are usually few.
pub struct PairSums {
    width: usize,
    products: Vec<f64>,
    /// Each variable's count, sum and sum of squares, one after the other.
    totals: Vec<f64>,
    /// The same, for each variable, over the rows in which that variable is missing.
    gaps: Vec<f64>,
}

impl PairSums {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            products: vec![0.0; width * width],
            totals: vec![0.0; 3 * width],
            gaps: vec![0.0; 3 * width * width],
        }
    }

    /// `value(variable, row)` is NaN where there is none.
    pub fn add(&mut self, rows: usize, value: impl Fn(usize, usize) -> f64) {
        let width = self.width;
        let (mut tile, mut terms, mut missing) =
            (vec![0.0; TILE_ROWS.min(rows) * width], vec![0.0; 3 * width], Vec::new());
        for start in (0..rows).step_by(TILE_ROWS) {
            let tile = &mut tile[..TILE_ROWS.min(rows - start) * width];
            for variable in 0..width {
                tile[variable..]
                    .iter_mut()
                    .step_by(width)
                    .zip(start..)
                    .for_each(|(cell, row)| *cell = value(variable, row));
            }
            for row in tile.chunks_exact_mut(width) {
                missing.clear();
                missing.extend(row.iter().positions(|cell| cell.is_nan()));
                let (counts, rest) = terms.split_at_mut(width);
                let (sums, squares) = rest.split_at_mut(width);
                counts.fill(1.0);
                for &variable in &missing {
                    (row[variable], counts[variable]) = (0.0, 0.0);
                }
                sums.copy_from_slice(row);
                squares.iter_mut().zip(&*row).for_each(|(square, cell)| *square = cell * cell);
                accumulate(&mut self.totals, &terms);
                for &variable in &missing {
                    accumulate(&mut self.gaps[3 * width * variable..], &terms);
                }
            }
            products(tile, width, &mut self.products);
        }
    }

    fn merged(mut self, other: Self) -> Self {
        let Self { products, totals, gaps, .. } = other;
        accumulate(&mut self.products, &products);
        accumulate(&mut self.totals, &totals);
        accumulate(&mut self.gaps, &gaps);
        self
    }

    /// r and the number of rows behind it.
    pub fn pearson(&self, a: usize, b: usize) -> Option<(f64, usize)> {
        let width = self.width;
        let beside = |own: usize, other: usize| {
            [0, 1, 2].map(|term| self.totals[term * width + own] - self.gaps[(3 * other + term) * width + own])
        };
        let ([count, sum_a, squares_a], [_, sum_b, squares_b]) = (beside(a, b), beside(b, a));
        let (spread_a, spread_b) = (squares_a - sum_a * sum_a / count, squares_b - sum_b * sum_b / count);
        let varies = |spread: f64, own: usize| spread > 1e-12 * self.totals[2 * width + own];
        let r = (self.products[a * width + b] - sum_a * sum_b / count) / (spread_a.sqrt() * spread_b.sqrt());
        (count >= 3.0 && varies(spread_a, a) && varies(spread_b, b) && r.is_finite())
            .then(|| (r.clamp(-1.0, 1.0), count as usize))
    }
}

fn accumulate(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// Adds the tile's transpose times the tile to `sums`.
#[allow(unsafe_code, reason = "matrixmultiply takes pointers")]
fn products(tile: &[f64], width: usize, sums: &mut [f64]) {
    assert!(tile.len().is_multiple_of(width) && sums.len() == width * width);
    let (rows, stride, cells) = (tile.len() / width, width as isize, tile.as_ptr());
    // SAFETY: the assertion shows that the tile is rows × width and the sums are width × width.
    unsafe {
        matrixmultiply::dgemm(
            width,
            rows,
            width,
            1.0,
            cells,
            1,
            stride,
            cells,
            stride,
            1,
            1.0,
            sums.as_mut_ptr(),
            stride,
            1,
        );
    };
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option::weighted;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use statrs::statistics::Statistics;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn r_is_that_of_the_complete_rows(rows in vec(vec(weighted(0.8, -9.0..9.0f64), 3), 30..700)) {
            let mut sums = PairSums::new(3);
            sums.add(rows.len(), |variable, row| rows[row][variable].unwrap_or(f64::NAN));
            let (x, y): (Vec<f64>, Vec<f64>) = rows.iter().filter_map(|row| row[0].zip(row[2])).unzip();
            let (r, count) = sums.pearson(0, 2).unwrap();
            prop_assert_eq!(count, x.len());
            prop_assert!((r - (&x).covariance(&y) / ((&x).std_dev() * (&y).std_dev())).abs() < 1e-9);
        }
    }
}
