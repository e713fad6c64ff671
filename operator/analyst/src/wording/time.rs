use super::{Draft, Phrases};

fn opening(phrases: &Phrases) -> &'static str {
    let times = phrases.table.iter().flat_map(|table| &table.columns).filter(|column| column.kind.is_temporal());
    match (times.count() > 1, phrases.recipe.only.is_some()) {
        (true, true) => "By {time}, where {segment}, {measure}",
        (true, false) => "By {time}, {measure}",
        (false, true) => "Where {segment}, {measure}",
        (false, false) => "{Measure}",
    }
}

fn when(phrases: &Phrases, is_one: bool) -> &'static str {
    match (is_one, phrases.says("period", "week"), phrases.says("period", "day")) {
        (true, true, _) => "in the week of {from_period}",
        (true, _, true) => "on {from_period}",
        (true, ..) => "in {from_period}",
        (false, true, _) => "from the week of {from_period} to that of {to_period}",
        (false, ..) => "from {from_period} to {to_period}",
    }
}

/// Too few or too uneven periods can hide a trend, so its absence makes a series stable only if the ends are alike.
pub fn is_unsettled(phrases: &Phrases) -> bool {
    let (early, late) = (phrases.number("early"), phrases.number("late"));
    phrases.says("shape", "flat") && (late - early).abs() > 0.2 * early.abs().max(late.abs())
}

/// A series can swing widely and end where it began.
pub fn is_varied(phrases: &Phrases) -> bool {
    phrases.says("shape", "flat") && phrases.number("period_sd") > 0.35 * phrases.number("level").abs()
}

pub fn trend(phrases: &Phrases) -> Draft {
    let (opening, certainty, is_up) = (opening(phrases), phrases.certainty('^'), phrases.number("effect") > 0.0);
    let line = format!("A straight line changes by {{effect^}} over that time {certainty}.");
    let ends =
        phrases.has("early").then(|| "Each end is the mean of {compared_periods} {period}s on record.".to_owned());
    let (summary, takeaway) = match () {
        () if is_unsettled(phrases) => (
            format!(
                "{opening} went from about {{early~}} to {{late~}} between {{first_period}} and {{last_period}}, which is no clear trend and could be chance."
            ),
            line,
        ),
        () if is_varied(phrases) => (
            format!(
                "{opening} varies around {{level~}}, with no overall rise or fall from {{first_period}} to {{last_period}}."
            ),
            line,
        ),
        () if phrases.says("shape", "flat") => {
            (format!("{opening} is stable at about {{level~}}, from {{first_period}} to {{last_period}}."), line)
        }
        () if phrases.says("shape", "shift") => (
            format!(
                "{opening} stepped {} {}, from {{otherwise~}} before to {{during~}} since.",
                if is_up { "up" } else { "down" },
                when(phrases, true)
            ),
            format!("The step is {{effect^}} {certainty}."),
        ),
        () if phrases.says("shape", "episode") => (
            format!(
                "{opening} was {} {}: {{during~}}, against {{otherwise~}} at other times.",
                if is_up { "high" } else { "low" },
                when(phrases, false)
            ),
            format!("The difference is {{effect^}} {certainty}."),
        ),
        () => (
            format!(
                "{opening} {} between {{first_period}} and {{last_period}}, from about {{early~}} early on to {{late~}} towards the end.",
                if phrases.says("shape", "rise") { "rose" } else { "fell" }
            ),
            line,
        ),
    };
    (
        summary,
        [takeaway]
            .into_iter()
            .chain(ends.filter(|_| !phrases.says("shape", "flat") || is_unsettled(phrases)))
            .collect(),
    )
}

pub fn spike(phrases: &Phrases) -> Draft {
    let verb = if phrases.number("effect") > 0.0 { "spiked" } else { "dipped" };
    let verb = if phrases.number("deviations").abs() < 4.0 || phrases.number("p_value") >= 0.05 {
        "has no clear spike; it came nearest, going"
    } else {
        verb
    };
    let is_one = phrases.fill("{from_period}").to_string() == phrases.fill("{to_period}").to_string();
    let summary = format!(
        "{} {verb} to {{during~}} {}, against about {{otherwise~}} around then.",
        opening(phrases),
        when(phrases, is_one)
    );
    (summary, vec![format!("It is off by {{effect^}} {}.", phrases.certainty('^'))])
}

pub fn season(phrases: &Phrases) -> Draft {
    let at = if phrases.says("period", "month") {
        "in"
    } else if phrases.says("period", "day") {
        "on"
    } else {
        "at"
    };
    let claim = if phrases.number("p_value") < 0.05 { "follows a {cycle} cycle" } else { "has no clear {cycle} cycle" };
    let summary = format!(
        "{} {claim}: it is highest {at} {{high}} ({{high_value~}}) and lowest {at} {{low}} ({{low_value~}}).",
        opening(phrases)
    );
    (summary, vec![format!("The swing is {{effect^}} {}.", phrases.certainty('^'))])
}
