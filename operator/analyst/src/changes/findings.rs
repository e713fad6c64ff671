//! Judges a finding that was computed on both the old and the new data.

use sonde_protocol::{Analysis, Output, Profile, Retrial, SIGNIFICANCE, Value};

use super::{Difference, DifferenceKind, deviate};
use crate::wording;

/// A report has about ten findings, so each is held to a tenth of 1%.
const ALARM_RATE: f64 = 0.001;

/// A test's normal deviate for each case. Unlike an effect's size it is on one scale for every kind of analysis, and it
/// allows for rows that depend on each other, as the p-value does.
struct Evidence {
    p: f64,
    strength: f64,
    cases: f64,
}

fn number(output: &Output, name: &str) -> Option<f64> {
    output.facts.get(name)?.as_number()
}

impl Evidence {
    fn of(output: &Output) -> Option<Self> {
        let (p, cases) = (number(output, "p_value")?, number(output, "tested_rows").or(number(output, "rows"))?);
        Some(Self { p, strength: deviate(p) / cases.sqrt(), cases })
    }
}

pub fn difference(Retrial { recipe, before, after }: &Retrial, old: &Profile, new: &Profile) -> Option<Difference> {
    let (was, is) = (Evidence::of(before)?, Evidence::of(after)?);
    let margin = deviate(ALARM_RATE) * (1.0 / was.cases + 1.0 / is.cases).sqrt();
    let told = |output: &Output, profile| wording::insight(recipe, &output.facts, profile).summary;
    let (then, now) = (told(before, old), told(after, new));
    let has_turned = is_reversed(&recipe.analysis, before, after) == Some(true);
    if has_turned && was.p.max(is.p) <= ALARM_RATE {
        return Some(DifferenceKind::Reversed.told(format!("Reversed. Now: {now} Before: {then}")));
    }
    // A weak side with a small p-value by luck still counts, if it leans the other way or has under a third of the strength.
    let is_absent = |weak: &Evidence, strong: &Evidence| {
        let kept = if has_turned { -weak.strength } else { weak.strength };
        strong.p < weak.p
            && strong.strength - kept > margin
            && (weak.p > SIGNIFICANCE || weak.p > ALARM_RATE && 3.0 * kept < strong.strength)
    };
    if is_absent(&was, &is) {
        Some(DifferenceKind::New.told(format!("New: {now}")))
    } else {
        is_absent(&is, &was).then(|| DifferenceKind::Gone.told(format!("No longer so: {then}")))
    }
}

/// None for an analysis that has no direction.
fn is_reversed(analysis: &Analysis, before: &Output, after: &Output) -> Option<bool> {
    match analysis {
        // The groups that were furthest apart have changed places, and by much of the new spread.
        Analysis::Compare { .. } => {
            let mean = |end: &str| {
                after.table.as_ref()?.rows.iter().find(|row| row.first() == before.facts.get(end))?.get(1)?.as_number()
            };
            let gap = mean("bottom_group")? - mean("top_group")?;
            Some(
                gap > 0.5 * (number(after, "top_mean")? - number(after, "bottom_mean")?)
                    && gap > number(after, "effect_high")? - number(after, "effect")?,
            )
        }
        Analysis::Correlate { .. } | Analysis::Trend(_) => {
            let is_bent = |output: &Output| matches!(output.facts.get("shape"), Some(Value::Text(shape)) if ["peak", "trough", "uneven", "episode"].contains(&&**shape));
            Some(is_bent(before) == is_bent(after) && number(before, "effect")? * number(after, "effect")? < 0.0)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_finding_changes_only_by_more_than_chance() {
        let judged = |before: (f64, f64, u32), after: (f64, f64, u32)| {
            let side = |(p, effect, rows)| json!({"facts": {"p_value": p, "effect": effect, "rows": rows, "shape": "monotone"}});
            let retrial =
                json!({"recipe": {"correlate": {"x": "a", "y": "b"}}, "before": side(before), "after": side(after)});
            difference(&serde_json::from_value(retrial).unwrap(), &Profile::default(), &Profile::default())
                .map(|own| own.kind)
        };
        assert_eq!(judged((0.5, 0.1, 500), (1e-20, 2.0, 500)), Some(DifferenceKind::New));
        assert_eq!(judged((0.0, 2.0, 500), (0.5, 0.1, 500)), Some(DifferenceKind::Gone));
        assert_eq!(judged((1e-9, 2.0, 500), (1e-9, -2.0, 500)), Some(DifferenceKind::Reversed));
        assert_eq!(judged((1e-12, 2.0, 500), (0.012, -0.7, 500)), Some(DifferenceKind::Gone));
        assert_eq!(judged((1e-4, 1.0, 500), (0.1, 0.5, 500)), None, "it was near the threshold");
        assert_eq!(judged((0.2, 1.0, 50), (1e-20, 1.0, 5000)), None, "there were too few rows to see it");
    }
}
