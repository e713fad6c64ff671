use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use sonde_analyst::CATEGORIES;

use super::{Metrics, Vectors, mean, mentions, share, words};
use crate::Trial;

/// The share of their words that two questions have in common if one repeats the other.
const REPEAT: f64 = 0.75;

/// Questions are compared only with those of the same dataset, arm and repetition.
pub fn metrics(all: &[&Trial], vectors: &Vectors) -> Metrics {
    let groups = all.iter().copied().into_group_map_by(|trial| &trial.setting).into_iter();
    // In a fixed order, so that sums round the same way each time.
    let mut groups = groups.sorted_by_key(|(setting, _)| *setting).map(|(_, group)| group).collect_vec();
    groups.iter_mut().for_each(|group| group.retain(|trial| !trial.question.is_empty()));
    let is_grounded = |trial: &&Trial| trial.known_columns.iter().any(|column| mentions(&trial.question, column));
    let coverage = groups.iter().filter_map(|group| {
        let categories =
            group.iter().filter_map(|trial| trial.category.as_deref()).filter(|own| CATEGORIES.contains(own));
        Some(categories.unique().count() as f64 / CATEGORIES.len() as f64).filter(|&covered| covered > 0.0)
    });
    vec![
        ("questions_per_dataset", mean(groups.iter().map(|group| group.len() as f64))),
        ("column_grounding", share(groups.iter().flatten().map(is_grounded))),
        ("category_coverage", mean(coverage)),
        ("redundancy", share(groups.iter().flat_map(|group| repeats(group)))),
        ("semantic_diversity", mean(groups.iter().filter_map(|group| diversity(group, vectors)))),
    ]
}

/// For each question, whether it repeats an earlier one.
fn repeats(group: &[&Trial]) -> Vec<bool> {
    // For each word, the distinct earlier questions that have it, and each one's number of words.
    let (mut users, mut sizes) = (HashMap::<String, Vec<usize>>::new(), Vec::new());
    let is_repeat = |trial: &&Trial| {
        let own: HashSet<_> = words(&trial.question).into_iter().collect();
        let mut shared = vec![0usize; sizes.len()];
        own.iter().filter_map(|word| users.get(word)).flatten().for_each(|&earlier| shared[earlier] += 1);
        let overlaps = shared.iter().zip(&sizes).map(|(&both, size)| both as f64 / (own.len() + size - both) as f64);
        let most = overlaps.fold(0.0, f64::max);
        if most < 1.0 {
            sizes.push(own.len());
            own.into_iter().for_each(|word| users.entry(word).or_default().push(sizes.len() - 1));
        }
        most >= REPEAT
    };
    group.iter().map(is_repeat).collect()
}

/// The mean cosine distance. Embeddings have a length of one, so the square of their sum gives all pairs at once.
fn diversity(group: &[&Trial], vectors: &Vectors) -> Option<f64> {
    let own: Vec<_> = group.iter().map(|trial| vectors.get(&trial.question)).collect::<Option<_>>()?;
    let (count, mut sum, mut squares) = (own.len() as f64, vec![0.0; own.get(1)?.len()], 0.0);
    for (place, value) in own.iter().flat_map(|vector| vector.iter().map(|&value| f64::from(value)).enumerate()) {
        sum[place] += value;
        squares += value * value;
    }
    let products = sum.iter().map(|total| total * total).sum::<f64>() - squares;
    Some((1.0 - products / (count * (count - 1.0))).max(0.0))
}
