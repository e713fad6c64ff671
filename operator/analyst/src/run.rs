//! The record of answering one question, and what comes next for it.

use serde::{Deserialize, Serialize};
use sonde_llm::{Chat, Message, Reply, Request, Step, Unavailable};
use sonde_protocol::{Chart, FORMAT_VERSION, Failure, Output, Program, Reason, head};

use crate::briefing::View;
use crate::stated::Stated;
use crate::validate::validate;
use crate::{
    Briefing, Insight, Question, Route, Turn, Way, conclude, gather, known, plain_question, route, sketch, write,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub version: u32,
    pub question: Question,
    pub max_attempts: u8,
    /// The conversation that it follows.
    pub earlier: Vec<Turn>,
    /// Those that the model is shown.
    pub tables: Vec<String>,
    pub route: Option<Route>,
    pub plan: Option<String>,
    pub attempts: Vec<Attempt>,
    /// What answers it with no program.
    pub known: Option<Output>,
    pub insight: Option<Insight>,
    /// Why no further program can be written. Beside an insight, why the model has not worded that yet.
    pub halt: Option<Failure>,
    pub calls: Vec<Call>,
    /// How many of the calls are in the trial log, so that a run which ends twice shows each once.
    pub logged_calls: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub program: Program,
    /// None until the program has run.
    pub result: Option<Result<Output, Failure>>,
    /// The validator refused the program, so it never ran.
    pub was_rejected: bool,
    pub job: Option<String>,
    /// From the start of its Job or process to its result.
    pub milliseconds: u64,
}

/// One exchange with a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub request: Request,
    pub reply: Reply,
}

impl Call {
    const TRIES: usize = 2;

    pub(crate) async fn make(model: &impl Chat, request: Request, calls: &mut Vec<Self>) -> Result<Reply, Failure> {
        let reply = model.complete(&request).await.map_err(|cause| no_reply(&cause))?;
        calls.push(Self { request, reply: reply.clone() });
        Ok(reply)
    }

    /// Asks once more, with the objection, after a reply that does not pass. Then it gives up, as it does at once
    /// if the prompt is refused.
    pub(crate) async fn until<T>(
        model: &impl Chat,
        step: Step,
        mut messages: Vec<Message>,
        schema: serde_json::Value,
        calls: &mut Vec<Self>,
        passes: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        for _ in 0..Self::TRIES {
            let request = Request { step, messages: messages.clone(), schema: Some(schema.clone()) };
            let reply = match Self::make(model, request, calls).await {
                Err(failure) if failure.reason == Reason::PromptRefused => break,
                made => made?,
            };
            match passes(&reply.text) {
                Ok(passed) => return Ok(Some(passed)),
                Err(objection) => {
                    messages.extend([Message::Assistant(head(&reply.text, 2000)), Message::User(objection)])
                }
            }
        }
        Ok(None)
    }
}

fn no_reply(cause: &Unavailable) -> Failure {
    let reason = match cause {
        Unavailable::Fault(_) => Reason::ModelUnavailable,
        Unavailable::Refused(_) => Reason::PromptRefused,
        Unavailable::Budget { .. } => Reason::BudgetSpent,
    };
    Failure::new(reason, cause.to_string())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next<'a> {
    Route,
    Write,
    /// The driver runs this and passes the result to [`Run::record`].
    Execute(&'a Program),
    Conclude(&'a Output),
    Answered(&'a Insight),
    Failed(&'a Failure),
}

impl Run {
    pub fn new(question: Question, max_attempts: u8) -> Self {
        Self {
            version: FORMAT_VERSION,
            question,
            max_attempts,
            earlier: Vec::new(),
            tables: Vec::new(),
            route: None,
            plan: None,
            attempts: Vec::new(),
            known: None,
            insight: None,
            halt: None,
            calls: Vec::new(),
            logged_calls: 0,
        }
    }

    pub fn next(&self) -> Next<'_> {
        let last = self.attempts.last().map(|attempt| (&attempt.program, attempt.result.as_ref()));
        match (&self.insight, &self.halt, last) {
            (Some(insight), ..) => Next::Answered(insight),
            (_, Some(halt), _) => Next::Failed(halt),
            (.., Some((program, None))) => Next::Execute(program),
            (.., Some((_, Some(Ok(output))))) => Next::Conclude(output),
            (.., Some((_, Some(Err(failure))))) if !self.can_correct(failure) => Next::Failed(failure),
            (.., None) if self.question.program.is_none() && self.route.is_none() => Next::Route,
            _ => self.known.as_ref().map_or(Next::Write, Next::Conclude),
        }
    }

    /// Only what a model wrote is rewritten. A person who gives a program means that program.
    fn can_correct(&self, failure: &Failure) -> bool {
        self.route.is_some() && failure.reason.is_program_fault() && self.attempts.len() < self.max_attempts.into()
    }

    /// Whether [`Run::think`] would call the model if it had one, and so take long.
    pub fn wants_model(&self) -> bool {
        match self.next() {
            Next::Route | Next::Write => self.question.program.is_none(),
            Next::Conclude(_) => matches!(self.program(), Some(Program::Sql(_) | Program::Python(_))),
            _ => false,
        }
    }

    /// Goes back to where the model was unavailable, if it was.
    pub fn resume(&mut self) {
        if self.halt.take_if(|halt| halt.reason.awaits_model()).is_some() {
            self.insight = None;
        }
    }

    /// Takes the next step, unless that is to run a program or the run has ended.
    pub async fn think(&mut self, briefing: Briefing<'_>, model: Option<&impl Chat>) {
        let (model, profile) = (model.filter(|_| self.wants_model()), &briefing.snapshot.profile);
        let done = match (self.next(), model, self.question.program.clone()) {
            (Next::Route, Some(model), _) => self.choose_route(View::new(briefing, model), model).await,
            (Next::Route, None, _) => self.without_model(briefing),
            (Next::Write, _, Some(program)) => {
                self.attempt(validate(&program, profile).err(), program);
                Ok(())
            }
            (Next::Write, Some(model), _) => self.write(View::new(briefing, model), model).await,
            (Next::Write, None, _) => Err(Failure::new(Reason::NoModel, "the model that began this answer is gone")),
            (Next::Conclude(_), ..) => conclude::conclude(self, briefing, model).await,
            _ => return,
        };
        self.halt = done.err();
    }

    fn without_model(&mut self, briefing: Briefing) -> Result<(), Failure> {
        let (text, profile) = (&self.question.text, &briefing.snapshot.profile);
        if let Some(known) = known::from_profile(text, profile).filter(|_| !briefing.is_live) {
            (self.known, self.route) = (Some(known), Some(Route { way: Way::Known, plot: false }));
        } else {
            self.attempt(None, Program::Recipe(plain_question::recipe(text, profile)?.into()));
        }
        Ok(())
    }

    async fn choose_route(&mut self, view: View<'_>, model: &impl Chat) -> Result<(), Failure> {
        self.tables = gather::tables(self, view.briefing).await;
        let mut route = route::choose(self, view, model).await?;
        if route.way == Way::Known {
            if let Some(earlier) = known::from_earlier(&self.question.text, &self.earlier).cloned() {
                self.insight = conclude::by_model(self, &earlier, view, model).await?;
                self.known = self.insight.as_ref().map(|_| earlier);
            } else if self.earlier.is_empty() {
                self.known = known::from_profile(&self.question.text, &view.briefing.snapshot.profile);
            }
            route.way = if self.known.is_some() { Way::Known } else { route::usual(self, view) };
        }
        self.route = Some(route);
        Ok(())
    }

    async fn write(&mut self, view: View<'_>, model: &impl Chat) -> Result<(), Failure> {
        let (program, fault) = write::write(self, view, model).await?;
        let fault = fault.or_else(|| validate(&program, &view.briefing.snapshot.profile).err());
        self.attempt(fault.or_else(|| Stated::of(&program).refusal()), program);
        Ok(())
    }

    pub(crate) fn attempt(&mut self, fault: Option<Failure>, program: Program) {
        self.attempts.push(Attempt {
            program,
            was_rejected: fault.is_some(),
            result: fault.map(Err),
            job: None,
            milliseconds: 0,
        });
    }

    pub fn record(&mut self, mut result: Result<Output, Failure>, job: Option<String>, milliseconds: u64) {
        let may_correct = self.attempts.len() < self.max_attempts.into();
        let Some(attempt) = self.attempts.last_mut() else { return };
        if self.route.is_some() {
            let asked = self.earlier.iter().fold(self.question.text.clone(), |text, turn| text + " " + &turn.question);
            result = result.and_then(|output| Stated::of(&attempt.program).taken_from(output, &asked));
            let has_chart =
                |output: &Output| output.chart.is_some() || output.table.as_ref().and_then(sketch::chart).is_some();
            if may_correct
                && route::names_chart(&self.question.text)
                && result.as_ref().is_ok_and(|output| !has_chart(output))
            {
                result = Err(Failure::new(
                    Reason::MalformedResult,
                    "a chart was asked for, and the result has nothing to draw",
                ));
            }
        }
        (attempt.result, attempt.job, attempt.milliseconds) = (Some(result), job, milliseconds);
    }

    pub fn program(&self) -> Option<&Program> {
        self.attempts.last().map(|attempt| &attempt.program)
    }

    /// The program behind the output, which may be an earlier question's.
    pub(crate) fn source_program(&self) -> Option<&Program> {
        self.program().or(self.earlier.last().and_then(|turn| turn.program.as_ref()))
    }

    pub fn output(&self) -> Option<&Output> {
        self.known.as_ref().or_else(|| self.attempts.last()?.result.as_ref()?.as_ref().ok())
    }

    pub fn chart(&self) -> Option<&Chart> {
        self.output()?.chart.as_ref().or(self.insight.as_ref()?.chart.as_ref())
    }
}

impl Attempt {
    pub fn failure(&self) -> Option<&Failure> {
        self.result.as_ref()?.as_ref().err()
    }

    pub fn reason(&self) -> Reason {
        self.result.as_ref().map_or(Reason::Running, |result| {
            result.as_ref().map_or_else(|failure| failure.reason, |_| Reason::Succeeded)
        })
    }
}
