//! Finds the few things worth asking about.
//!
//! First [`meaning`] works out what a table's rows and measures are, and [`terms`] lists what can be analysed,
//! derived columns included. A quick [`scan`] of every pair and many triples nominates [`trials`], which run real
//! recipes on a sample, as do those over [`time`]. The false discovery rate is controlled over every hypothesis that
//! the scan saw. What survives joins the [`descriptions`], and [`rank`] orders them and says each thing once.

mod descriptions;
mod families;
mod formulas;
mod headline;
mod joins;
mod meaning;
mod rank;
mod scan;
mod segments;
mod subject;
mod terms;
mod time;
mod time_scan;
mod trials;

use itertools::Itertools;
use rank::Lead;
use sonde_protocol::{Hints, Meaning, Profile, Screening};
use subject::Subject;

use super::Result;
use super::data::{Frame, Source, spread};
use crate::Table;

/// Of a database with more tables, the largest are screened.
const MAX_TABLES: usize = 30;
const MAX_ROWS: usize = 200_000;
const MAX_CELLS: usize = 8_000_000;

/// Only how the tables join, which is all that a given question needs.
pub fn relate(tables: &[Table], profile: &Profile, hints: &Hints) -> Result<Screening> {
    let meanings =
        joins::find(&tables, profile, hints)?.into_iter().map(|links| Meaning { links, ..Meaning::default() });
    Ok(Screening { meanings: meanings.collect(), ..Screening::default() })
}

pub fn screen(tables: &[Table], profile: &Profile, hints: &Hints) -> Result<Screening> {
    let (source, mut meanings): (&dyn Source, _) = (&tables, relate(tables, profile, hints)?.meanings);
    let links = meanings.iter().map(|meaning| meaning.links.clone()).collect_vec();
    let cells = |table: &usize| profile.tables[*table].rows * profile.tables[*table].columns.len();
    let screened = (0..tables.len()).filter(|table| cells(table) > 0).k_largest_by_key(MAX_TABLES, cells);
    let (mut ledger, mut leads, mut figures) = (rank::Ledger::default(), Vec::<Lead>::new(), Vec::new());
    for table in screened {
        let own = &profile.tables[table];
        let picks = spread(own.rows, (MAX_CELLS / own.columns.len()).min(MAX_ROWS));
        let plain = Frame::of_table(source, table, &[], picks.clone())?;
        meanings[table] = meaning::understand(&plain, own, hints, links[table].clone())?;
        let (terms, derive) = terms::list(&plain, table, profile, &meanings[table], &links, hints)?;
        drop(plain);
        let frame = Frame::of_table(source, table, &derive, picks)?;
        let mut subject = Subject::new(&frame, terms, &derive, own, &meanings[table], hints, tables.len() > 1)?;
        leads.extend(trials::run(&mut subject, &mut ledger)?);
        leads.extend(descriptions::all(&subject));
        figures.push(headline::recipes(&subject));
        meanings[table].attributes = subject.attributes();
    }
    Ok(Screening {
        tests: ledger.total(),
        headline: headline::compute(figures, source),
        candidates: rank::select(leads, &ledger, hints),
        meanings,
    })
}
