use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use sonde_analyst::{Change, Insight, Narrative, Plan, Run, grouped};
use sonde_llm::Step;
use sonde_protocol::{
    Analysis, Candidate, Chart, FORMAT_VERSION, Facts, Failure, Figure, Meaning, Profile, Program, Reason, Rows,
    SIGNIFICANCE, Screening, Snapshot, Value, Warning,
};

use crate::meaning;
use crate::run_view::{self, AttemptView, Usage};

/// Who asked a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Person,
    Sonde,
}

/// A question that has settled.
pub struct Asked {
    pub author: Author,
    pub run: Run,
    /// Why it has no answer, where its run cannot say.
    pub failure: Option<Failure>,
    /// The messages of the expectations that its answer misses.
    pub missed: Vec<String>,
    /// Its AnalysisRun's name, on a cluster.
    pub resource: Option<String>,
}

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    dataset: &'a str,
    snapshot: &'a str,
    /// What is missing from the report, and why.
    notices: Vec<String>,
    /// How each read of the data differed from the one before, newest first.
    changes: &'a [Change],
    /// What most readers look for first.
    headline: Vec<HeadlineFigure<'a>>,
    /// A model's few sentences about Sonde's own findings.
    narrative: Option<String>,
    pub(crate) findings: Vec<Finding<'a>>,
    failed: Vec<Failed<'a>>,
    warnings: Vec<TableWarning<'a>>,
    /// For each table, how it was understood.
    meanings: Vec<Understood<'a>>,
    hypotheses_screened: usize,
    suggestions: Vec<String>,
    usage: BTreeMap<Step, Usage>,
    pub(crate) profile: &'a Profile,
    #[serde(skip)]
    pub(crate) work: Work<'a>,
}

/// All that was asked and answered about a snapshot.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub plan: &'a Plan,
    /// Sonde's own questions come first, in the order of its plan.
    pub asked: &'a [Asked],
    pub narrative: &'a Narrative,
    pub changes: &'a [Change],
    /// People's questions that there is no room for.
    pub left_out: usize,
}

#[derive(Serialize)]
pub(crate) struct Finding<'a> {
    /// What `questions.mute` takes.
    id: String,
    pub question: &'a str,
    summary: String,
    takeaways: Vec<String>,
    columns: &'a [String],
    significant: Option<bool>,
    q_value: Option<f64>,
    asked_by: Author,
    worded_by: &'static str,
    facts: &'a Facts,
    table: Option<&'a Rows>,
    /// None for an answer from the profile or from an earlier result.
    program: Option<&'a Program>,
    category: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'a str>,
    attempts: Vec<AttemptView<'a>>,
    #[serde(skip)]
    source: &'a Run,
    #[serde(skip)]
    pub insight: &'a Insight,
    #[serde(skip)]
    pub chart: Option<&'a Chart>,
}

#[derive(Serialize)]
struct Failed<'a> {
    question: &'a str,
    reason: Reason,
    message: &'a str,
    attempts: Vec<AttemptView<'a>>,
}

#[derive(Serialize)]
struct HeadlineFigure<'a> {
    label: String,
    value: String,
    detail: String,
    #[serde(flatten)]
    figure: Option<&'a Figure>,
}

#[derive(Serialize)]
struct Understood<'a> {
    table: &'a str,
    sentences: Vec<String>,
    #[serde(flatten)]
    meaning: &'a Meaning,
}

#[derive(Serialize)]
struct TableWarning<'a> {
    table: &'a str,
    #[serde(flatten)]
    warning: &'a Warning,
}

impl<'a> Report<'a> {
    pub fn new(dataset: &'a str, snapshot: &'a Snapshot, work: Work<'a>) -> Self {
        let Work { plan, asked, narrative, changes, left_out } = work;
        let (shortfall, calls) = (plan.shortfall.as_ref(), asked.iter().flat_map(|asked| &asked.run.calls));
        let findings = asked.iter().filter_map(|asked| Finding::of(asked, snapshot));
        let Screening { candidates, meanings, tests, .. } = &snapshot.screening;
        // People's questions come first. The rest keep the plan's order, but for plain descriptions, which come last.
        let is_filler = |finding: &Finding| matches!(finding.program, Some(Program::Recipe(recipe)) if matches!(recipe.analysis, Analysis::Describe { .. }) && recipe.weight.is_none() && recipe.derive.is_empty());
        let rank = |finding: &Finding| (finding.asked_by != Author::Person, is_filler(finding));
        let is_relation = |candidate: &Candidate| candidate.q_value.is_some_and(|q| q <= SIGNIFICANCE);
        let nothing = (*tests > 0 && !candidates.iter().any(is_relation)).then(|| {
            format!(
                "No difference, relation or trend in this data stands out from chance. Sonde screened {} hypotheses.",
                grouped(&tests.to_string())
            )
        });
        let shortfall =
            shortfall.map(|failure| format!("Only the built-in analyst's questions were asked, since {failure}."));
        let misses = asked.iter().flat_map(|asked| {
            asked
                .missed
                .iter()
                .map(|message| format!("An expectation of \"{}\" is missed: {message}", asked.run.question.text))
        });
        let older = (left_out > 0)
            .then(|| format!("{left_out} older questions are not in this report. Their answers are kept."));
        let understood = snapshot.profile.tables.iter().zip(meanings).map(|(table, meaning)| Understood {
            table: &table.name,
            sentences: meaning::sentences(table, meaning),
            meaning,
        });
        let warnings = snapshot
            .profile
            .tables
            .iter()
            .flat_map(|table| table.warnings.iter().map(|warning| TableWarning { table: &table.name, warning }));
        Self {
            version: FORMAT_VERSION,
            dataset,
            snapshot: &snapshot.digest,
            notices: misses.chain(nothing).chain(shortfall).chain(older).collect(),
            changes,
            headline: headline(snapshot),
            meanings: understood.collect(),
            findings: findings.sorted_by_key(rank).collect(),
            failed: asked.iter().filter_map(Failed::of).collect(),
            warnings: warnings.collect(),
            hypotheses_screened: *tests,
            narrative: narrative.text.as_ref().map(ToString::to_string),
            suggestions: sonde_analyst::suggestions(&snapshot.profile),
            usage: run_view::usage(calls.chain(&plan.calls).chain(&narrative.calls)),
            work,
            profile: &snapshot.profile,
        }
    }

    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.notices.iter().map(String::as_str)
    }

    /// Those of the findings: Sonde's, best first, and then people's.
    pub fn runs(&self) -> Vec<&'a Run> {
        self.findings
            .iter()
            .sorted_by_key(|finding| finding.asked_by == Author::Person)
            .map(|finding| finding.source)
            .collect()
    }

    /// Each finding's sentence, best first.
    pub fn summaries(&self) -> impl Iterator<Item = &str> {
        self.findings.iter().map(|finding| finding.summary.as_str())
    }
}

/// The size of the data and its period, then the figures that screening computed.
fn headline(snapshot: &Snapshot) -> Vec<HeadlineFigure<'_>> {
    let (profile, screening) = (&snapshot.profile, &snapshot.screening);
    let plain = |label: &str, value: String, detail: String| HeadlineFigure {
        label: label.to_owned(),
        value,
        detail,
        figure: None,
    };
    let (rows, columns) =
        profile.tables.iter().fold((0, 0), |(rows, columns), table| (rows + table.rows, columns + table.columns.len()));
    let tables = if profile.tables.len() > 1 { format!(" in {} tables", profile.tables.len()) } else { String::new() };
    let dated = profile
        .tables
        .iter()
        .zip(&screening.meanings)
        .filter_map(|(table, meaning)| Some((table, table.column(meaning.time.as_ref()?)?)));
    let period = dated.max_by_key(|(table, _)| table.rows).filter(|(_, time)| !time.sensitive).map(|(table, time)| {
        let place = if profile.tables.len() > 1 { format!("; in {}", table.name) } else { String::new() };
        let [first, last] = [&time.min, &time.max].map(|end| end.to_string().chars().take(10).collect::<String>());
        plain("Period", format!("{first} to {last}"), format!("by {}{place}", time.name))
    });
    let figures = screening.headline.iter().map(|figure| {
        let words = sonde_analyst::headline(figure, profile);
        HeadlineFigure {
            label: words.label,
            value: words.value,
            detail: words.detail.to_string(),
            figure: Some(figure),
        }
    });
    [plain("Rows", grouped(&rows.to_string()), format!("{columns} columns{tables}"))]
        .into_iter()
        .chain(period)
        .chain(figures)
        .collect()
}

impl<'a> Finding<'a> {
    fn of(Asked { author, run, resource, .. }: &'a Asked, snapshot: &Snapshot) -> Option<Self> {
        let (insight, output, program) = (run.insight.as_ref()?, run.output()?, run.program());
        let recipe = if let Some(Program::Recipe(recipe)) = program { Some(&**recipe) } else { None };
        let q_value = snapshot
            .screening
            .candidates
            .iter()
            .find(|candidate| Some(&candidate.recipe) == recipe)
            .and_then(|candidate| candidate.q_value);
        // A person's recipe was not searched for, so its own test needs no correction.
        let p_value = recipe
            .and(output.facts.get("p_value"))
            .and_then(Value::as_number)
            .filter(|_| *author == Author::Person || run.route.is_some());
        Some(Self {
            id: recipe.map_or_else(|| run.question.text.clone(), sonde_protocol::Recipe::id),
            question: &run.question.text,
            summary: insight.summary.to_string(),
            takeaways: insight.takeaways.iter().map(ToString::to_string).collect(),
            columns: &insight.columns,
            significant: q_value.or(p_value).map(|chance| chance <= SIGNIFICANCE),
            q_value,
            asked_by: *author,
            worded_by: run_view::worded_by(insight),
            facts: &output.facts,
            table: output.table.as_ref(),
            program,
            attempts: run_view::attempts(run),
            insight,
            chart: run.chart(),
            source: run,
            run: resource.as_deref(),
            category: run.question.category.as_deref(),
        })
    }
}

impl<'a> Failed<'a> {
    fn of(Asked { run, failure, .. }: &'a Asked) -> Option<Self> {
        let own = if let sonde_analyst::Next::Failed(own) = run.next() { Some(own) } else { None };
        let failure = own.or(failure.as_ref()).filter(|_| run.insight.is_none())?;
        Some(Self {
            question: &run.question.text,
            reason: failure.reason,
            message: &failure.message,
            attempts: run_view::attempts(run),
        })
    }
}
