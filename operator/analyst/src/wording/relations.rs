use super::{Draft, Phrases};

pub fn compare(phrases: &Phrases) -> Draft {
    let certainty = phrases.certainty('^');
    let (means, medians) = (
        phrases.number("top_mean") - phrases.number("bottom_mean"),
        phrases.number("top_median") - phrases.number("bottom_median"),
    );
    // The test is on ranks, and so can pass where a few far values hide the gap from the means, or turn it round.
    let is_hidden = medians < 0.0 || medians > 0.0 && phrases.number("effect_low") < 0.0;
    if is_hidden && phrases.number("groups") == 2.0 && phrases.number("p_value") < 0.05 {
        return (
            "The median of {0} is {top_median~} where {1} is {top_group}, against {bottom_median~} where it is {bottom_group}.".into(),
            vec![format!("The means, which far values move more, are {{top_mean~}} and {{bottom_mean~}}: a gap of {{effect^}} {certainty}.")],
        );
    }
    let (summary, gap) = match () {
        () if phrases.number("p_value") >= 0.05 => (
            "{Measure} does not clearly differ by {1}: it is highest for {top_group} ({top_mean~}) and lowest for {bottom_group} ({bottom_mean~}), which could be chance.",
            "Overall it is {mean~}, in {groups} groups.".into(),
        ),
        () if phrases.says("standout", "top") => (
            "{Measure} is highest where {1} is {top_group}: {top_mean~}, against {rest_mean~} for the rest.",
            format!(
                "It is {{effect^}} above the rest {certainty}. The lowest is {{bottom_group}}, at {{bottom_mean~}}."
            ),
        ),
        () if phrases.says("standout", "bottom") => (
            "{Measure} is lowest where {1} is {bottom_group}: {bottom_mean~}, against {rest_mean~} for the rest; the highest is {top_group}, at {top_mean~}.",
            format!("It differs from the rest by {{effect^}} {certainty}."),
        ),
        () if phrases.number("groups") == 2.0 => (
            "{Measure} is {top_mean~} where {1} is {top_group}, against {bottom_mean~} where it is {bottom_group}.",
            format!("The gap is {{effect^}} {certainty}."),
        ),
        () => (
            "{Measure} is highest where {1} is {top_group} ({top_mean~}) and lowest where it is {bottom_group} ({bottom_mean~}).",
            format!("The gap between those two is {{effect^}} {certainty}."),
        ),
    };
    let skew = (medians < 0.7 * means).then(|| {
        let how = if medians < 0.0 { "the other way round" } else { "closer" };
        format!(
            "Their medians are {how}, at {{top_median~}} and {{bottom_median~}}, so the tails make much of the gap."
        )
    });
    let explained =
        (phrases.number("groups") > 2.0).then(|| "{1} accounts for {explained%} of the variation.".to_owned());
    // A smaller group lies beyond the ones that are named.
    let summary = if phrases.has("min_rows") {
        summary.replace("{Measure}", "Among groups of {min_rows} or more cases, {measure}")
    } else {
        summary.into()
    };
    (summary, [gap].into_iter().chain(skew.or(explained)).collect())
}

pub fn associate(phrases: &Phrases) -> Draft {
    let summary = if phrases.number("p_value") >= 0.05 {
        "The mix of {0} does not clearly differ by {1}: where that is {group}, {value} has {group_share%} of rows, against {rest_share%} elsewhere, which could be chance."
    } else {
        "Where {1} is {group}, {0} is {value} in {group_share%} of rows, against {rest_share%} elsewhere."
    };
    let gap = "The gap is {effect^} (95% interval {effect_low^} to {effect_high^}; {group_rows} against {rest_rows}).";
    (
        summary.into(),
        vec![
            gap.into(),
            "Over all their values, the two go together with a bias-corrected Cramér's V of {cramers_v}, where one is perfect.".into(),
        ],
    )
}

pub fn correlate(phrases: &Phrases) -> Draft {
    let certainty = phrases.certainty('^');
    let ends = "{low_mean~} where {1} is up to {low_cut}";
    if phrases.has("turn_mean") {
        let turn = if phrases.says("shape", "peak") { "peaks" } else { "is lowest" };
        let summary = format!(
            "{{Measure}} {turn} at middling {{1}}: {{turn_mean~}} from {{turn_from}} to {{turn_to}}, against {ends} and {{high_mean~}} over {{high_cut}}."
        );
        return (
            summary,
            vec![
                format!("The middle differs from the two ends by {{effect^}} {certainty}."),
                "A straight line misses this: the correlation is {pearson}.".into(),
            ],
        );
    }
    let gap = format!("The difference is {{effect^}} {certainty}.");
    let reversal = if phrases.has("is_reversed") { ", but runs the other way with {held} held equal" } else { "" };
    if phrases.says("shape", "step") {
        return (
            format!("{{Measure}} changes at a threshold{reversal}: it is {ends}, and {{high_mean~}} above that."),
            vec![gap, "There are {low_rows} at or below the threshold and {high_rows} above it.".into()],
        );
    }
    let direction = if phrases.number("effect") > 0.0 { "rises" } else { "falls" };
    let ranks = if (phrases.number("spearman") - phrases.number("pearson")).abs() > 0.1 {
        ", and {spearman} by ranks"
    } else {
        ""
    };
    let correlation =
        format!("The correlation is {{pearson}} (95% interval {{pearson_low}} to {{pearson_high}}){ranks}.");
    if phrases.number("p_value") >= 0.05 {
        return (
            "{0} and {1} have a correlation of {pearson}, which is no clear sign of a relation.".into(),
            vec![correlation],
        );
    }
    if phrases.says("shape", "uneven") {
        return (
            "{Measure} differs between ranges of {1}, but neither rises nor falls steadily with it.".into(),
            vec![correlation],
        );
    }
    (
        format!(
            "{{Measure}} {direction} with {{1}}{reversal}: it is {ends}, and {{high_mean~}} where that is over {{high_cut}}."
        ),
        vec![gap, correlation],
    )
}

pub fn within(phrases: &Phrases) -> Draft {
    let is_gap = phrases.has("is_gap");
    let is_statement = phrases.formula(phrases.recipe.subjects()[1]).is_some();
    let (overall, inside) = (phrases.number("overall_slope") > 0.0, phrases.number("effect") > 0.0);
    let way = |is_up: bool| match (is_gap, is_up) {
        (true, true) => "is higher",
        (true, false) => "is lower",
        (false, true) => "rises",
        (false, false) => "falls",
    };
    let with = if !is_gap {
        "with {1}"
    } else if is_statement {
        "where {1}"
    } else {
        "where {1} holds"
    };
    let summary = match () {
        () if phrases.number("p_value") >= 0.05 && !phrases.says("pattern", "reverses") => {
            "{0} and {1} have no clear link within each {2}.".into()
        }
        () if phrases.says("pattern", "reverses") && phrases.number("p_value") < 0.05 => format!(
            "Overall, {{measure}} {} {with}, but within each {{2}} it {} (Simpson's paradox).",
            way(overall),
            way(inside)
        ),
        () if phrases.says("pattern", "vanishes") => {
            format!("{{Measure}} {} {with}, but within each {{2}} that link all but vanishes.", way(overall))
        }
        () => format!("{{Measure}} {} {with} within each {{2}}.", way(inside)),
    };
    let unit = if is_gap { "The gap" } else { "The change for each unit of {1}" };
    let mut takeaways = vec![format!(
        "{unit} is {{overall_slope^}} overall, and {{effect^}} within groups {}.",
        phrases.certainty('^')
    )];
    takeaways.extend(
        phrases
            .says("pattern", "reverses")
            .then(|| "It runs against the overall direction in {groups_against} of {groups} groups.".to_owned()),
    );
    takeaways
        .extend((!is_gap).then(|| "The correlation is {overall_r} overall and {within_r} within groups.".to_owned()));
    (summary, takeaways)
}

pub fn interact(phrases: &Phrases) -> Draft {
    let (wide, narrow) = (phrases.number("wide_gap"), phrases.number("narrow_gap"));
    let there =
        if narrow < -0.25 * wide { "but the other way round ({narrow_gap^})" } else { "and only {narrow_gap^}" };
    let (depends, there, doubt) = if phrases.number("p_value") >= 0.05 {
        ("does not clearly depend", "and {narrow_gap^}", ", which could be chance")
    } else {
        ("depends", there, "")
    };
    let summary = format!(
        "The gap in {{measure}} between {{1}} {{high_group}} and {{low_group}} {depends} on {{2}}: it is {{wide_gap^}} where {{2}} is {{wide_in}}, {there} where it is {{narrow_in}}{doubt}."
    );
    let levels = "That is {wide_high~} against {wide_low~} in the first case, and {narrow_high~} against {narrow_low~} in the second.";
    (summary, vec![levels.into(), format!("The two gaps differ by {{effect^}} {}.", phrases.certainty('^'))])
}

pub fn drivers(phrases: &Phrases) -> Draft {
    let leakage = phrases
        .has("leakage")
        .then(|| "Set apart as possible leakage, for predicting it almost perfectly: {leakage}.".to_owned());
    if !phrases.has("first") {
        let summary = if leakage.is_some() {
            "Apart from possible leakage, no column clearly goes with {topic}."
        } else {
            "None of the {examined} columns examined clearly goes with {topic}."
        };
        return (summary.into(), leakage.into_iter().collect());
    }
    let rest = match (phrases.has("second"), phrases.has("third")) {
        (true, true) => ", followed by {second} ({second_explains%}) and {third} ({third_explains%})",
        (true, false) => ", followed by {second} ({second_explains%})",
        _ => "",
    };
    let alone = format!(
        "Each column is taken by itself, so the shares overlap. The first is {{effect%}} {}.",
        phrases.certainty('%')
    );
    (
        format!(
            "What goes most with {{topic}} is {{first}}, which accounts for {{first_explains%}} of its variation{rest}."
        ),
        leakage.into_iter().chain([alone]).collect(),
    )
}
