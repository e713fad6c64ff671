use itertools::Itertools;

use super::plots::{bars, exact};
use crate::analysis::stats::Estimate;
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};
use crate::profile::shown;

const SHOWN: usize = 8;

pub fn run(study: &Study, ignoring: &[String], labels: &[String]) -> Result<Found> {
    let mut hashed = study.all.row_hashes(ignoring)?.into_iter().zip(0u32..).collect_vec();
    hashed.sort_unstable();
    let repeated = hashed.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).map(|same| (same.len(), same[0].1));
    let repeated = repeated.sorted_by_key(|&(copies, row)| (std::cmp::Reverse(copies), row)).collect_vec();
    let (rows, extra) = (hashed.len(), repeated.iter().map(|(copies, _)| copies - 1).sum::<usize>());
    (rows > 0).then_some(()).ok_or_else(|| too_few("rows"))?;
    let found = Found::new(
        rows,
        Estimate::of_share(extra as f64 / rows as f64, rows as f64),
        facts!("repeats": extra, "records": repeated.len()),
    );
    let Some(&(most, _)) = repeated.first() else { return Ok(found) };
    let first_rows = repeated.iter().take(SHOWN).map(|&(_, row)| row).collect_vec();
    let columns: Vec<_> = labels
        .iter()
        .map(|label| Ok::<_, sonde_protocol::Failure>(study.all.load(label)?.gather(&first_rows)))
        .try_collect()?;
    let name = |place: usize| {
        let values =
            columns.iter().filter_map(|column| Some(shown(&column.groups().labels[column.groups().get(place)?])));
        Some(values.format(", ").to_string())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("row {}", first_rows[place] + 1))
    };
    let names = (0..first_rows.len()).map(name).collect_vec();
    let size =
        (0.25 + (extra as f64 / rows as f64).sqrt() + 0.01 * most as f64).min(0.6) * if extra < 3 { 0.4 } else { 1.0 };
    let found = found.with(facts!("most_copies": most, "most_copied": names[0].as_str())).sized(size);
    let copies =
        names.iter().zip(&repeated).map(|(name, &(copies, _))| (name.as_str(), exact(copies as f64))).collect_vec();
    Ok(if copies.len() > 1 { found.plotted(bars("record", "copies", false, &copies)) } else { found })
}
