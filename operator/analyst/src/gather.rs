//! Of many tables, chooses those that a question needs.

use std::collections::{HashMap, HashSet};
use std::pin::Pin;

use itertools::Itertools;
use sonde_protocol::{Snapshot, TableProfile, words};

use crate::{Briefing, Run};

pub const MAX_TABLES: usize = 15;
const MAX_PARTNERS: usize = 10;
const MAX_SHARING: usize = 8;
/// What the best match of words adds to a cosine. An embedding blurs rare names, which words match exactly.
const WORDS_WEIGHT: f32 = 0.35;

/// A vector of length one for each text, or None if there is no embedding model.
pub type Embeddings<'a> = Pin<Box<dyn Future<Output = Option<Vec<Vec<f32>>>> + Send + 'a>>;

pub trait Embed: Sync {
    fn embeddings(&self, texts: Vec<String>) -> Embeddings<'_>;
}

pub async fn tables(run: &Run, briefing: Briefing<'_>) -> Vec<String> {
    let tables = &briefing.snapshot.profile.tables;
    if tables.len() <= MAX_TABLES {
        return tables.iter().map(|table| table.name.clone()).collect();
    }
    let asked = run.earlier.iter().map(|turn| &turn.question).chain([&run.question.text]).tail(3).join(" ");
    let used = run.earlier.iter().filter_map(|turn| turn.program.as_ref()).map(sonde_protocol::Program::text).join(" ");
    let mut scores = by_words(&asked, tables);
    let texts = tables.iter().map(subject).chain([asked]).collect();
    if let Some((question, vectors)) =
        briefing.embedder.embeddings(texts).await.as_ref().and_then(|all| all.split_last())
    {
        for (score, vector) in scores.iter_mut().zip(vectors) {
            *score += vector.iter().zip(question).map(|(a, b)| a * b).sum::<f32>();
        }
    }
    let used: HashSet<_> = used.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let score = |index: usize| scores[index] + f32::from(used.contains(tables[index].name.as_str()));
    let best = (0..tables.len())
        .k_largest_by(MAX_TABLES, |&a, &b| score(a).total_cmp(&score(b)).then(b.cmp(&a)))
        .collect_vec();
    let partners = partners(&best, briefing.snapshot);
    best.into_iter().chain(partners).map(|index| tables[index].name.clone()).collect()
}

fn subject(table: &TableProfile) -> String {
    let columns = table.columns.iter().take(30).map(|column| words(&column.name).join(" ")).join(", ");
    format!("{}: {columns}. {}", words(&table.name).join(" "), table.description.as_deref().unwrap_or_default())
}

/// The rarer a word that a table shares with the question, the more it counts; and most in the table's name.
fn by_words(question: &str, tables: &[TableProfile]) -> Vec<f32> {
    let stems = |text: &str| -> HashSet<String> {
        words(text).iter().map(|word| word.trim_end_matches('s').chars().take(6).collect()).collect()
    };
    let asked = stems(question);
    // Postgres folds a name such as sbCustomer into one word.
    let inside = |name: &str| {
        asked.iter().filter(|word| word.len() > 4 && name.to_lowercase().contains(*word)).cloned().collect_vec()
    };
    let of_name =
        |table: &TableProfile| stems(&table.name).into_iter().chain(inside(&table.name)).collect::<HashSet<_>>();
    let all = tables.iter().map(|table| &stems(&subject(table)) | &of_name(table)).collect_vec();
    let counts: HashMap<_, _> = all.iter().flat_map(|own| own.intersection(&asked)).counts();
    let score = |(table, own): (&TableProfile, &HashSet<String>)| {
        let name = of_name(table);
        let weight = |word: &String| {
            let rarity = (tables.len() as f32 / counts[word] as f32).ln();
            rarity * if name.contains(word) { 1.0 + 2.0 / name.len() as f32 } else { 1.0 }
        };
        own.intersection(&asked).sorted().map(weight).sum::<f32>()
    };
    let scores = tables.iter().zip(&all).map(score).collect_vec();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.into_iter().map(|score| WORDS_WEIGHT * score / best).collect()
}

/// The tables that join to the chosen ones: first those that join to several, and to the best.
fn partners(chosen: &[usize], snapshot: &Snapshot) -> Vec<usize> {
    let places: HashMap<_, _> = snapshot.profile.tables.iter().map(|table| &table.name).zip(0..).collect();
    let links = snapshot.screening.meanings.iter().enumerate().flat_map(|(child, meaning)| {
        let parents = meaning.links.iter().filter_map(|link| places.get(&link.table));
        parents.flat_map(move |&parent| [(child, parent), (parent, child)])
    });
    // With no declared key, two tables join on an id whose name few others have.
    let ids = snapshot.profile.tables.iter().enumerate().flat_map(|(index, table)| {
        let names = table.columns.iter().map(|column| column.name.to_lowercase());
        names
            .filter(|name| ["id", "code", "key"].iter().any(|end| name.ends_with(end) && name != end))
            .map(move |name| (name, index))
    });
    let sharing = ids.into_group_map().into_values().filter(|tables| tables.len() <= MAX_SHARING);
    let links = links.chain(sharing.flat_map(|tables| tables.clone().into_iter().cartesian_product(tables)));
    let pulls =
        links.sorted().dedup().filter(|(own, _)| !chosen.contains(own)).filter_map(|(own, other)| {
            Some((own, 1.0 / (chosen.iter().position(|&index| index == other)? as f32 + 2.0)))
        });
    let pulls = pulls.into_grouping_map().sum().into_iter();
    pulls.k_largest_by(MAX_PARTNERS, |a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|(index, _)| index).collect()
}
