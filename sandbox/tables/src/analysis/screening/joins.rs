//! How tables join: by the keys that are declared, and by those that names and values show.

use hashbrown::HashSet;
use itertools::Itertools;
use sonde_protocol::{
    ColumnProfile, ColumnType, Failure, Hints, Link, NONE, Profile, Reason, Role, TableProfile, words,
};

use crate::analysis::Result;
use crate::analysis::data::{Source, spread};

/// With more tables than this, only declared keys are followed.
const MAX_SEARCHED: usize = 60;
const MAX_PARENT_ROWS: usize = 3_000_000;

/// For each table, its many-to-one keys.
pub fn find(source: &dyn Source, profile: &Profile, hints: &Hints) -> Result<Vec<Vec<Link>>> {
    let is_key = |link: &Link| {
        let parent = profile.table(Some(&link.table)).filter(|parent| parent.rows <= MAX_PARENT_ROWS);
        parent.and_then(|parent| parent.column(&link.to).map(|key| key.distinct + key.nulls == parent.rows))
            == Some(true)
    };
    let of_table = |(index, table): (usize, &TableProfile)| {
        let link = |column: &ColumnProfile| {
            let from = column.name.clone();
            if let Some(given) = hints.column(&table.name, &from).references {
                return given.rsplit_once('.').map(|(parent, to)| Link {
                    from,
                    table: parent.to_owned(),
                    to: to.to_owned(),
                });
            }
            match table.keys.foreign.iter().find(|key| key.columns == [from.as_str()]) {
                Some(key) => Some(Link { from, table: key.parent.clone(), to: key.parent_columns.first()?.clone() }),
                None if table.keys.foreign.is_empty() && profile.tables.len() <= MAX_SEARCHED => {
                    inferred(source, profile, index, column)
                }
                None => None,
            }
        };
        for column in &table.columns {
            if let Some(given) = hints.column(&table.name, &column.name).references.filter(|given| given != NONE)
                && !link(column).is_some_and(|link| is_key(&link))
            {
                let message = format!(
                    "column {:?} references {given:?}, which is no table.column with unique values",
                    column.name
                );
                return Err(Failure::new(Reason::Unreadable, message));
            }
        }
        Ok(table.columns.iter().filter_map(link).filter(|link| link.table != table.name && is_key(link)).collect())
    };
    profile.tables.iter().enumerate().map(of_table).collect()
}

fn inferred(source: &dyn Source, profile: &Profile, child: usize, column: &ColumnProfile) -> Option<Link> {
    let own = &profile.tables[child];
    let stem = |name: &str| {
        words(name).iter().map(|word| word.trim_end_matches("ies").trim_end_matches(['s', 'y']).to_owned()).join("")
    };
    let is_repeated = column.distinct + column.nulls < own.rows;
    let keys = profile
        .tables
        .iter()
        .enumerate()
        .filter(|&(parent, table)| parent != child && table.rows <= MAX_PARENT_ROWS)
        .flat_map(|(parent, table)| table.columns.iter().map(move |key| (parent, table, key)));
    let mut named = keys.filter(|(_, table, key)| {
        let is_unique =
            key.distinct == table.rows && key.kind == column.kind && key.distinct * 10 >= column.distinct * 9;
        let names_parent = stem(&column.name) == stem(&format!("{} {}", table.name, key.name))
            || stem(&column.name).starts_with(&stem(&table.name)) && key.name == column.name;
        let is_namesake = key.name == column.name
            && words(&key.name) != ["id"]
            && key.role != Role::Measure
            && !key.kind.is_temporal();
        // Small whole numbers are found in any list of ids, so only text can be a key by its values alone.
        is_unique
            && (names_parent || is_repeated && (is_namesake || key.kind == ColumnType::String && column.distinct >= 3))
    });
    let (_, table, key) = named.find(|&(parent, _, key)| {
        let Ok((values, keys)) = source
            .load(child, &column.name, spread(own.rows, 2000).as_deref())
            .and_then(|values| Ok((values, source.load(parent, &key.name, None)?)))
        else {
            return false;
        };
        let (known, labels): (HashSet<_>, _) = (keys.groups().labels.iter().collect(), &values.groups().labels);
        !labels.is_empty() && labels.iter().filter(|label| known.contains(label)).count() * 10 >= labels.len() * 9
    })?;
    Some(Link { from: column.name.clone(), table: table.name.clone(), to: key.name.clone() })
}
