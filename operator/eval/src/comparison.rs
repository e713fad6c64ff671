//! Compares each arm with the first, one dataset to a pair.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;
use sonde_analyst::spell;
use sonde_protocol::{Chart, FORMAT_VERSION, Mark, Plot, Point, SIGNIFICANCE, Scale, Series};

use crate::metrics::mean;
use crate::statistics::{Paired, holm, paired};
use crate::{Summary, Trial, Vectors};

#[derive(Serialize)]
pub struct Comparison<'a> {
    version: u32,
    control: &'a str,
    datasets: Vec<&'a str>,
    /// Over all of an arm's trials.
    arms: BTreeMap<&'a str, Summary>,
    pub differences: Vec<Difference<'a>>,
}

#[derive(Serialize)]
pub struct Difference<'a> {
    pub arm: &'a str,
    pub metric: String,
    pub control_mean: f64,
    pub arm_mean: f64,
    #[serde(flatten)]
    pub paired: Paired,
    /// With Holm's correction for every metric and arm that shows any difference.
    pub t_test_adjusted: f64,
    pub wilcoxon_adjusted: f64,
    /// By the adjusted t-test. If every pair differs by the same amount, Wilcoxon must agree.
    pub significant: bool,
    /// Each dataset, with its mean over repetitions in the control and in the arm.
    values: Vec<(&'a str, f64, f64)>,
}

impl<'a> Comparison<'a> {
    /// `arms` has the control first.
    pub fn of(trials: &'a [Trial], arms: &[&'a str], vectors: &Vectors) -> Self {
        let of_arm = |arm: &str| trials.iter().filter(|trial| trial.setting.arm.as_deref() == Some(arm)).collect_vec();
        let datasets = trials.iter().map(|trial| &*trial.setting.dataset).unique().collect_vec();
        let units = trials
            .iter()
            .into_group_map_by(|trial| &trial.setting)
            .into_iter()
            .sorted_by_key(|(setting, _)| setting.repetition);
        let cells = units
            .map(|(own, trials)| ((own.arm.as_deref(), &*own.dataset), Summary::of(&trials, vectors)))
            .into_group_map();
        let value = |arm, dataset, metric: &str| {
            mean(cells.get(&(Some(arm), dataset))?.iter().filter_map(|summary| summary.metrics[metric].as_f64()))
        };
        let metrics = Summary::of(&[], vectors).metrics.into_iter().map(|(name, _)| name);
        let compared = arms[1..].iter().cartesian_product(metrics.collect_vec()).filter_map(|(&arm, metric)| {
            let values = datasets
                .iter()
                .filter_map(|&own| Some((own, value(arms[0], own, &metric)?, value(arm, own, &metric)?)))
                .collect_vec();
            let paired = paired(&values.iter().map(|(_, control, own)| own - control).collect_vec())?;
            let control_mean = mean(values.iter().map(|own| own.1))?;
            let arm_mean = mean(values.iter().map(|own| own.2))?;
            Some(Difference {
                arm,
                metric,
                control_mean,
                arm_mean,
                paired,
                t_test_adjusted: 1.0,
                wilcoxon_adjusted: 1.0,
                significant: false,
                values,
            })
        });
        let mut differences = compared.collect_vec();
        let tested = differences.iter_mut().filter(|own| own.varies()).collect_vec();
        let adjusted = |p: fn(&Paired) -> f64| holm(&tested.iter().map(|own| p(&own.paired)).collect_vec());
        let adjusted = adjusted(|own| own.t_test_p).into_iter().zip(adjusted(|own| own.wilcoxon_p));
        for (own, (t, wilcoxon)) in tested.into_iter().zip(adjusted) {
            (own.t_test_adjusted, own.wilcoxon_adjusted) = (t, wilcoxon);
            // Equal differences give the t-test a p of zero, however few they are.
            let has_spread = own.paired.high - own.paired.low > 1e-9 * own.paired.difference.abs();
            own.significant = t <= SIGNIFICANCE && (has_spread || own.paired.wilcoxon_p <= SIGNIFICANCE);
        }
        let summaries = arms.iter().map(|&arm| (arm, Summary::of(&of_arm(arm), vectors))).collect();
        Self { version: FORMAT_VERSION, control: arms[0], datasets, arms: summaries, differences }
    }

    pub fn html(&self, title: &str) -> Result<String> {
        let mut templates = Environment::new();
        templates.add_filter("spell", |Serde(number): Serde<Option<f64>>| {
            number.map(|own| spell(&own.into())).unwrap_or_default()
        });
        templates.add_template("experiment.html", include_str!("../templates/experiment.html"))?;
        let draw = |own: &Difference| {
            let drawn =
                own.varies().then(|| sonde_report::themed_image(&Chart::Plot(own.plot(self.control)))).transpose()?;
            anyhow::Ok(drawn.map(|(_, svg)| String::from_utf8(svg)).transpose()?)
        };
        let charts: Vec<_> = self.differences.iter().map(draw).try_collect()?;
        let values = context! {title, style => sonde_report::STYLE, result => Serde(self), charts => Serde(charts)};
        Ok(templates.get_template("experiment.html")?.render(values)?)
    }
}

impl Difference<'_> {
    fn varies(&self) -> bool {
        self.values.iter().any(|(_, control, own)| control != own)
    }

    fn plot(&self, control: &str) -> Plot {
        let Paired { difference, low, high, .. } = self.paired;
        let each = self.values.iter().zip(1..).map(|((_, control, own), place)| Point {
            x: place.into(),
            y: own - control,
            interval: None,
        });
        let series = |points| Series { name: String::new(), mark: Mark::Bar, points };
        let names = self.values.iter().map(|own| own.0.rsplit('/').next().unwrap_or_default());
        Plot {
            x_label: "dataset".into(),
            y_label: format!("{} minus {control}", self.arm),
            x_scale: Scale::Category(["mean of all"].into_iter().chain(names).map(Into::into).collect()),
            percent: false,
            series: vec![series(
                [Point { x: 0.0, y: difference, interval: Some((low, high)) }].into_iter().chain(each).collect(),
            )],
        }
    }
}
