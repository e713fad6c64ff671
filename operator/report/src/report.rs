use itertools::Itertools;
use serde::Serialize;
use sonde_analyst::{Insight, Run};
use sonde_protocol::{Chart, FORMAT_VERSION, Facts, Failure, Profile, Program, Reason, Rows, Snapshot, Value, Warning};

use crate::run_view::{self, AttemptView};

const SIGNIFICANCE: f64 = 0.05;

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
}

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    dataset: &'a str,
    snapshot: &'a str,
    /// What is missing from the report, and why.
    notices: Vec<String>,
    pub(crate) findings: Vec<Finding<'a>>,
    failed: Vec<Failed<'a>>,
    warnings: Vec<TableWarning<'a>>,
    hypotheses_screened: usize,
    profile: &'a Profile,
}

#[derive(Serialize)]
pub(crate) struct Finding<'a> {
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
    program: &'a Program,
    attempts: Vec<AttemptView<'a>>,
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
struct TableWarning<'a> {
    table: &'a str,
    #[serde(flatten)]
    warning: &'a Warning,
}

impl<'a> Report<'a> {
    /// `asked` has Sonde's own questions in the order of its plan.
    pub fn new(dataset: &'a str, snapshot: &'a Snapshot, asked: &'a [Asked], shortfall: Option<&Failure>) -> Self {
        let findings = asked.iter().filter_map(|asked| Finding::of(asked, snapshot));
        let rank = |finding: &Finding| match (finding.asked_by, finding.significant, finding.program) {
            (Author::Person, ..) => 0,
            (_, Some(true), _) => 1,
            (_, _, Program::Sql(_) | Program::Python(_)) => 2,
            _ => 3,
        };
        let warnings = snapshot
            .profile
            .tables
            .iter()
            .flat_map(|table| table.warnings.iter().map(|warning| TableWarning { table: &table.name, warning }));
        Self {
            version: FORMAT_VERSION,
            dataset,
            snapshot: &snapshot.digest,
            notices: shortfall
                .iter()
                .map(|failure| format!("Only the built-in analyst's questions were asked, since {failure}."))
                .collect(),
            findings: findings.sorted_by_key(rank).collect(),
            failed: asked.iter().filter_map(Failed::of).collect(),
            warnings: warnings.collect(),
            hypotheses_screened: snapshot.screening.tests,
            profile: &snapshot.profile,
        }
    }

    /// Each finding's sentence, best first.
    pub fn summaries(&self) -> impl Iterator<Item = &str> {
        self.findings.iter().map(|finding| finding.summary.as_str())
    }
}

impl<'a> Finding<'a> {
    fn of(Asked { author, run, .. }: &'a Asked, snapshot: &Snapshot) -> Option<Self> {
        let (insight, output, program) = (run.insight.as_ref()?, run.output()?, run.program()?);
        let recipe = if let Program::Recipe(recipe) = program { Some(recipe) } else { None };
        let q_value = snapshot
            .screening
            .candidates
            .iter()
            .find(|candidate| Some(&candidate.recipe) == recipe)
            .and_then(|candidate| candidate.q_value);
        // A person's recipe was not searched for, so its own test needs no correction.
        let p_value =
            recipe.and(output.facts.get("p_value")).and_then(Value::as_number).filter(|_| *author == Author::Person);
        Some(Self {
            question: &run.question.text,
            summary: insight.summary.to_string(),
            takeaways: insight.takeaways.iter().map(ToString::to_string).collect(),
            columns: &insight.columns,
            significant: q_value.or(p_value).map(|chance| chance <= SIGNIFICANCE),
            q_value,
            asked_by: *author,
            worded_by: if insight.is_by_model { "model" } else { "template" },
            facts: &output.facts,
            table: output.table.as_ref(),
            program,
            attempts: run_view::attempts(run),
            insight,
            chart: output.chart.as_ref(),
        })
    }
}

impl<'a> Failed<'a> {
    fn of(Asked { run, failure, .. }: &'a Asked) -> Option<Self> {
        let own = if let sonde_analyst::Next::Failed(own) = run.next() { Some(own) } else { None };
        let failure = own.or(failure.as_ref())?;
        Some(Self {
            question: &run.question.text,
            reason: failure.reason,
            message: &failure.message,
            attempts: run_view::attempts(run),
        })
    }
}
