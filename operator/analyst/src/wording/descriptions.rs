use sonde_protocol::{Analysis, Formula};

use super::{Draft, Phrases};

pub fn describe(phrases: &Phrases) -> Draft {
    let is_childless = matches!(phrases.formula(phrases.recipe.subjects()[0]), Some(Formula::HasNo(_)));
    let mean = format!("The mean is {{mean~}} {}.", phrases.certainty('~'));
    match () {
        () if matches!(phrases.formula(phrases.recipe.subjects()[0]), Some(Formula::IsBefore(_))) => (
            "{0} in {count} of {rows} rows, which looks impossible.".into(),
            vec![format!("That is {{effect%}} {}. Any time between these dates is in doubt.", phrases.certainty('%'))],
        ),
        () if phrases.has("count") => {
            let summary = if is_childless { "{mean%} of {table} rows have no {child}: {count} of {rows}." } else { "{Measure} is {mean%}: {count} of {rows} rows." };
            (summary.into(), vec![format!("The share is {{effect%}} {}.", phrases.certainty('%'))])
        }
        () if phrases.has("mean_of_rows") => (
            "Overall, {0} is {mean~}, though the mean row has {mean_of_rows~}.".into(),
            vec![format!("The overall figure weights each row by {{weight}} {}; the plain mean counts small and large rows alike.", phrases.certainty('~'))],
        ),
        () if phrases.number("top_tenth_share") > 0.5 => (
            "The top tenth of {cases} hold {top_tenth_share%} of all {0}; the median is {median~} and the mean {mean~}.".into(),
            vec![mean, "Values run from {min~} to {max~}.".into()],
        ),
        () => ("{0} has a mean of {mean~} and a median of {median~}; the middle half lies between {p25~} and {p75~}.".into(), vec![mean, "Values run from {min~} to {max~}.".into()]),
    }
}

pub fn share(phrases: &Phrases) -> Draft {
    if phrases.has("bottom_total") {
        return (
            "Total {0} is highest where {1} is {top_value} ({top_total~}) and lowest where it is {bottom_value} ({bottom_total~}).".into(),
            vec!["The totals have both signs, so they are no shares of the {total~} in all.".into()],
        );
    }
    let is_summed = matches!(phrases.recipe.analysis, Analysis::Share { measure: Some(_), .. });
    let (by, whole, total) = if is_summed {
        ("{1}", "all {0}", "{top_total~} of {total~}")
    } else {
        ("{0}", "rows", "{top_total} of {total}")
    };
    let leader = format!("The leading {by} is {{top_value}}, with {{top_share%}} of {whole} ({total})");
    let second = if phrases.has("second_value") { ", ahead of {second_value} with {second_share%}" } else { "" };
    let certainty = format!("The leader's share is {{effect%}} {}.", phrases.certainty('%'));
    if phrases.has("leaders") && phrases.number("leaders_share") > 2.2 * phrases.number("top_share") {
        (
            format!("The top {{leaders}} of {{items}} values of {by} have {{leaders_share%}} of {whole}."),
            vec![format!("{leader}{second}."), certainty],
        )
    } else {
        let leaders = phrases
            .has("leaders")
            .then(|| "The top {leaders} of {items} have {leaders_share%} between them.".to_owned());
        (format!("{leader}{second}."), leaders.into_iter().chain([certainty]).collect())
    }
}

pub fn outliers(phrases: &Phrases) -> Draft {
    if phrases.number("count") == 0.0 {
        return ("{0} has no outliers; its {rows} values run from {usual_min~} to {usual_max~}.".into(), Vec::new());
    }
    let summary = match phrases.number("count") {
        1.0 => "{0} has one outlier, {extreme~}; all other values lie between {usual_min~} and {usual_max~}.",
        _ => {
            "{0} has {count} outliers, as far out as {extreme~}; all other values lie between {usual_min~} and {usual_max~}."
        }
    };
    (
        summary.into(),
        vec![
            "The mean is {mean~} as it stands and {mean_without~} without outliers; the median is {median~}.".into(),
            format!("Outliers are {{effect%}} of all {}.", phrases.certainty('%')),
        ],
    )
}

pub fn words(phrases: &Phrases) -> Draft {
    let kind = if phrases.has("is_identifier") { "identifier" } else { "word" };
    let second = phrases
        .has("second_word")
        .then(|| format!("The next commonest {kind}, {{second_word}}, is in {{second_count}}."));
    let verb =
        if phrases.has("is_identifier") { "{word} is named" } else { "“{word}” is the commonest word, found" };
    (
        format!("{verb} in {{0}} in {{count}} of {{rows}} rows."),
        [format!("That is {{effect%}} {}.", phrases.certainty('%'))].into_iter().chain(second).collect(),
    )
}

pub fn duplicates(phrases: &Phrases, has_ids: bool) -> Draft {
    let apart = if has_ids { " in all but {ignored}" } else { "" };
    let summary = match (phrases.number("records"), phrases.number("most_copies")) {
        (0.0, _) => return (format!("None of the {{rows}} rows repeats another{apart}."), Vec::new()),
        (1.0, _) => format!("One record ({{most_copied}}) appears {{most_copies}} times, identical{apart}."),
        (_, 2.0) => format!("{{repeats}} rows repeat another{apart}."),
        _ => format!(
            "{{repeats}} rows repeat another{apart}; one record ({{most_copied}}) appears {{most_copies}} times."
        ),
    };
    (summary, vec![format!("Repeats are {{effect%}} of all {}, and every total counts them.", phrases.certainty('%'))])
}
