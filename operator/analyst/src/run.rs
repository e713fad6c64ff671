//! The record of answering one question, and what comes next for it.

use serde::{Deserialize, Serialize};
use sonde_llm::{Chat, Reply, Request};
use sonde_protocol::{FORMAT_VERSION, Failure, Output, Profile, Program, Reason};

use crate::validate::validate;
use crate::{Insight, Question, conclude, plain_question, write};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub version: u32,
    pub question: Question,
    pub max_attempts: u8,
    pub attempts: Vec<Attempt>,
    pub insight: Option<Insight>,
    /// Why no further program can be written.
    pub halt: Option<Failure>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub program: Program,
    /// None until the program has run.
    pub result: Option<Result<Output, Failure>>,
    /// The validator refused the program, so it never ran.
    pub was_rejected: bool,
    pub job: Option<String>,
}

/// One exchange with a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub request: Request,
    pub reply: Reply,
}

impl Call {
    pub(crate) async fn make(model: &impl Chat, request: Request, calls: &mut Vec<Self>) -> Result<Reply, Failure> {
        let reply = model.complete(&request).await.map_err(|cause| Failure::new(Reason::ModelUnavailable, cause.0))?;
        calls.push(Self { request, reply: reply.clone() });
        Ok(reply)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next<'a> {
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
            attempts: Vec::new(),
            insight: None,
            halt: None,
            calls: Vec::new(),
        }
    }

    pub fn next(&self) -> Next<'_> {
        let last = self.attempts.last().map(|attempt| (&attempt.program, attempt.result.as_ref()));
        match (&self.insight, &self.halt, last) {
            (Some(insight), ..) => Next::Answered(insight),
            (_, Some(halt), _) => Next::Failed(halt),
            (.., Some((program, None))) => Next::Execute(program),
            (.., Some((_, Some(Ok(output))))) => Next::Conclude(output),
            (.., Some((program, Some(Err(failure))))) if !self.can_correct(program, failure) => Next::Failed(failure),
            _ => Next::Write,
        }
    }

    /// Only what a model wrote is rewritten. A person who gives a program means that program.
    fn can_correct(&self, program: &Program, failure: &Failure) -> bool {
        let is_written = self.question.program.is_none() && !matches!(program, Program::Recipe(_));
        is_written && failure.reason.is_program_fault() && self.attempts.len() < self.max_attempts.into()
    }

    /// Whether [`Run::think`] would call the model if it had one, and so take long.
    pub fn wants_model(&self) -> bool {
        match self.next() {
            Next::Write => self.question.program.is_none(),
            Next::Conclude(_) => !matches!(self.program(), Some(Program::Recipe(_))),
            _ => false,
        }
    }

    /// Writes, corrects or concludes, until there is a program to run or the run has ended.
    pub async fn think(&mut self, profile: &Profile, model: Option<&impl Chat>) {
        loop {
            let model = model.filter(|_| self.wants_model());
            match self.next() {
                Next::Write => match self.write(profile, model).await {
                    Ok((program, fault)) => {
                        let result = fault.or_else(|| validate(&program, profile).err()).map(Err);
                        self.attempts.push(Attempt { program, was_rejected: result.is_some(), result, job: None });
                    }
                    Err(halt) => self.halt = Some(halt),
                },
                Next::Conclude(_) => self.insight = conclude::conclude(self, profile, model).await,
                _ => return,
            }
        }
    }

    /// The next program, and what is already known to be wrong with it.
    async fn write(
        &mut self,
        profile: &Profile,
        model: Option<&impl Chat>,
    ) -> Result<(Program, Option<Failure>), Failure> {
        match (&self.question.program, model) {
            (Some(program), _) => Ok((program.clone(), None)),
            (None, Some(model)) => write::write(self, profile, model).await,
            (None, None) => Ok((Program::Recipe(plain_question::recipe(&self.question.text, profile)?.into()), None)),
        }
    }

    pub fn record(&mut self, result: Result<Output, Failure>, job: Option<String>) {
        if let Some(attempt) = self.attempts.last_mut() {
            (attempt.result, attempt.job) = (Some(result), job);
        }
    }

    pub fn program(&self) -> Option<&Program> {
        self.attempts.last().map(|attempt| &attempt.program)
    }

    pub fn output(&self) -> Option<&Output> {
        self.attempts.last()?.result.as_ref()?.as_ref().ok()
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
