//! How much of a relation is left when a third column is held equal.

use crate::analysis::stats::{Line, Variation, clamped, residuals};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts};

impl Found {
    pub fn holding(self, study: &Study, held: Option<&str>) -> Result<Self> {
        let (Some(held), [measure, factor]) = (held, &study.recipe.analysis.subjects()[..]) else { return Ok(self) };
        let (y, third) = (clamped(&*study.all.numbers(measure)?), study.all.get(held)?);
        let x = if self.says("shape", "monotone") || self.says("shape", "uneven") {
            clamped(&*study.all.numbers(factor)?)
        } else {
            let [groups, _] = study.factor(factor, 10)?;
            Variation::new(&y, &groups).fitted(&groups)
        };
        // Within a bin of a measure much of it would still vary, so its line is taken out as well.
        let [strata, _] = study.factor(held, 10)?;
        let slope = (!third.is_text()).then(|| residuals(third.numbers(), &strata));
        let without = |values: &[f64]| {
            let mut left = residuals(values, &strata);
            if let Some((along, line)) =
                slope.as_ref().map(|along| (along, Line::of(along, &left))).filter(|own| own.1.x.squares > 1e-12)
            {
                left.iter_mut().zip(along).for_each(|(value, &along)| *value -= line.at(along));
            }
            left
        };
        let (before, after) = (Line::of(&x, &y).slope(), Line::of(&without(&x), &without(&y)));
        let left = after.slope() / before;
        let is_reversed = left < -0.25 && after.r().abs() * after.x.cases.sqrt() > 4.0;
        Ok(self.with(facts!("left_when_held": left, "is_reversed": is_reversed)))
    }
}
