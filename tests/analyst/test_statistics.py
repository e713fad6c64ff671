"""Each test statistic and interval, against scipy or statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as models
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

COMPARE = {"compare": {"measure": "y", "by": "group"}}


def close(value, rel=1e-6):
    return pytest.approx(value, rel=rel, abs=1e-12)


def interval(facts, name="effect"):
    return facts[f"{name}_low"], facts[f"{name}_high"]


@pytest.fixture
def rng():
    return np.random.default_rng(20)


@pytest.mark.parametrize("rows", [8, 900])
def test_a_mean_has_students_interval(analyst, rng, rows):
    frame = pd.DataFrame({"y": rng.gamma(2, 3, rows)})
    facts = analyst.facts(frame, {"describe": {"column": "y"}})
    assert interval(facts) == close(tuple(stats.ttest_1samp(frame["y"], 0).confidence_interval()))


@pytest.mark.parametrize(("hits", "rows"), [(1, 12), (3, 400), (199, 200)])
def test_a_rate_has_wilsons_interval(analyst, hits, rows):
    facts = analyst.facts(pd.DataFrame({"y": np.arange(rows) < hits}), {"describe": {"column": "y"}})
    assert interval(facts) == close(proportion_confint(hits, rows, method="wilson"))


@pytest.mark.parametrize("sizes", [(6, 11), (700, 90)])
def test_a_gap_in_means_has_welchs_interval(analyst, rng, sizes):
    high, low = rng.normal(20, 1, sizes[0]), rng.normal(10, 5, sizes[1])
    frame = pd.DataFrame({"group": np.repeat(["high", "low"], sizes), "y": [*high, *low]})
    facts = analyst.facts(frame.sample(frac=1, random_state=1), COMPARE)
    assert interval(facts) == close(tuple(stats.ttest_ind(high, low, equal_var=False).confidence_interval()))


@pytest.mark.parametrize("counts", [(9, 10, 3, 10), (56, 700, 0, 80)])
def test_a_gap_in_rates_has_newcombes_interval(analyst, counts):
    hits, sizes = counts[::2], counts[1::2]
    flags = np.concatenate([np.arange(size) < own for own, size in zip(hits, sizes, strict=True)])
    frame = pd.DataFrame({"group": np.repeat(["high", "low"], sizes), "y": flags}).sample(frac=1, random_state=1)
    assert interval(analyst.facts(frame, COMPARE)) == close(confint_proportions_2indep(*counts, method="newcomb"))


@pytest.mark.parametrize("groups", [2, 5])
def test_groups_of_tied_values_are_tested_by_kruskal_wallis(analyst, rng, groups):
    codes = rng.integers(0, groups, 400)
    frame = pd.DataFrame({"group": [f"g{code}" for code in codes], "y": rng.poisson(4 + 0.6 * codes / groups)})
    expected = stats.kruskal(*(values for _, values in frame.groupby("group")["y"]))
    facts = analyst.facts(frame, COMPARE)
    assert facts["kruskal_wallis"] == close(expected.statistic)
    assert facts["explained"] == close(models.ols("y ~ group", frame).fit().rsquared)
    if groups == 2:
        assert facts["p_value"] == close(expected.pvalue)


def test_two_categories_are_tested_by_chi_square(analyst, rng):
    group = rng.choice(list("abcd"), 900)
    frame = pd.DataFrame({"group": group, "y": np.where(rng.random(900) < 0.2, group, rng.choice(list("abc"), 900))})
    table = pd.crosstab(frame["group"], frame["y"])
    facts = analyst.facts(frame, {"associate": {"column": "y", "by": "group"}})
    assert facts["chi_square"] == close(stats.chi2_contingency(table).statistic)
    # Sonde takes off what chance gives, which is little here.
    assert facts["cramers_v"] == close(stats.contingency.association(table), rel=0.04)


@pytest.mark.parametrize("rows", [25, 800])
def test_a_correlation_has_fishers_interval_and_survives_ties(analyst, rng, rows):
    x = rng.integers(0, 15, rows)
    frame = pd.DataFrame({"x": x, "y": (0.2 * x + rng.standard_t(3, rows)).round(1)})
    facts, pearson = analyst.facts(frame, {"correlate": {"x": "x", "y": "y"}}), stats.pearsonr(x, frame["y"])
    assert (facts["pearson"], *interval(facts, "pearson")) == close((pearson.statistic, *pearson.confidence_interval()))
    assert facts["spearman"] == close(stats.spearmanr(x, frame["y"]).statistic)


@pytest.mark.parametrize(("slope", "pattern"), [(-0.6, "reverses"), (0, "vanishes"), (1, "holds")])
def test_a_slope_within_groups_is_that_of_a_regression_with_their_intercepts(analyst, rng, slope, pattern):
    codes, own = rng.integers(0, 3, 900), rng.normal(size=900)
    y = 3 * codes + slope * own + rng.normal(size=900)
    frame = pd.DataFrame({"group": [f"g{code}" for code in codes], "x": 3 * codes + own, "y": y})
    fit = models.ols("y ~ x + group", frame).fit()
    facts = analyst.facts(frame, {"within": {"x": "x", "y": "y", "by": "group"}})
    assert (facts["effect"], *interval(facts)) == close((fit.params["x"], *fit.conf_int().loc["x"]))
    assert facts["pattern"] == pattern


def test_an_interaction_is_tested_by_walds_statistic(analyst, rng):
    frame = pd.DataFrame({"a": rng.choice(list("pq"), 1200), "b": rng.choice(list("xyz"), 1200)})
    # Bounded values, so that none is clamped, and one spread, so that each cell has the pooled variance.
    noise = pd.Series(rng.integers(0, 5, 1200)).groupby([frame["a"], frame["b"]])
    noise = noise.transform(lambda values: (values - values.mean()) / values.std())
    frame["y"] = noise + 0.5 * ((frame["a"] == "p") & (frame["b"] == "x"))
    full, additive = (models.ols(formula, frame).fit() for formula in ("y ~ a * b", "y ~ a + b"))
    ratio, _, freedom = full.compare_f_test(additive)
    facts = analyst.facts(frame, {"interact": {"measure": "y", "by": "a", "across": "b"}})
    assert facts["wald"] == close(ratio * freedom, rel=1e-5)


def test_a_trends_slope_is_that_of_least_squares_weighted_by_rows(analyst, rng):
    month = rng.integers(0, 36, 3000)
    dates = (np.datetime64("2021-01") + month).astype("datetime64[D]")
    frame = pd.DataFrame({"day": dates, "month": month, "y": 0.05 * month + rng.normal(size=3000)})
    months = frame.groupby("month")["y"].agg(["mean", "size"]).reset_index()
    fit = models.wls("mean ~ month", months, weights=months["size"]).fit()
    facts = analyst.facts(frame, {"trend": {"time": "day", "measure": "y", "period": "month"}})
    assert (facts["shape"], facts["slope"]) == ("rise", close(fit.params["month"]))
    assert interval(facts) == close(tuple(35 * fit.conf_int().loc["month"]))


def test_an_interval_widens_for_clusters_as_the_sandwich_estimate_does(analyst, rng):
    school = rng.integers(0, 60, 3000)
    y = rng.normal(size=60)[school] + rng.normal(size=3000)
    frame = pd.DataFrame({"school": school, "group": np.where(school % 2, "odd", "even"), "y": y})
    model = models.ols("y ~ group", frame)
    robust = model.fit(cov_type="cluster", cov_kwds={"groups": school}, use_t=True)
    plain, clustered = analyst.facts(frame, COMPARE), analyst.facts(frame, COMPARE | {"clusters": ["school"]})
    assert np.ptp(interval(plain)) == close(np.ptp(model.fit().conf_int().iloc[1]), rel=0.01)
    # Sonde's ratio of variances comes from ranks, so it is near the regression's and not equal to it.
    assert np.ptp(interval(clustered)) == close(np.ptp(robust.conf_int().iloc[1]), rel=0.1)


def test_two_series_that_only_share_a_trend_are_not_related(analyst, rng):
    x, y = (rng.normal(0.3, 1, 600).cumsum() for _ in range(2))
    frame = pd.DataFrame({"day": pd.date_range("2022-01-01", periods=600), "x": x, "y": y})
    facts = analyst.facts(frame, {"correlate": {"x": "x", "y": "y"}, "order": "day"})
    assert facts["pearson"] > 0.9
    assert facts["p_value"] > 0.05
