//! Chooses the way to a question's answer.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sonde_llm::{Chat, Request, Step};
use sonde_protocol::{Failure, Routing, words};

use crate::briefing::View;
use crate::prompts::{json_in, messages, object_schema};
use crate::{Call, Run};

const CHART_WORDS: &str =
    "plot chart graph histogram visualise visualize visualisation visualization draw heatmap scatterplot boxplot";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Python,
    Sql,
    Recipe,
    /// From the profile or an earlier result, with no program.
    Known,
    /// The model doubts that the data can answer. It must say so again when it is asked for a program.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub way: Way,
    /// A chart is asked for.
    #[serde(default)]
    pub plot: bool,
}

pub fn names_chart(question: &str) -> bool {
    words(question).iter().any(|word| CHART_WORDS.split(' ').any(|own| own == word))
}

pub async fn choose(run: &mut Run, view: View<'_>, model: &impl Chat) -> Result<Route, Failure> {
    let names_chart = names_chart(&run.question.text);
    let way = match view.briefing.approach.route {
        Routing::Auto => None,
        Routing::Sql => Some(Way::Sql),
        Routing::Python => Some(Way::Python),
    };
    if let Some(way) = way {
        return Ok(Route { way, plot: names_chart });
    }
    let ways = json!({"type": "string", "enum": ["python", "sql", "recipe", "known", "none"]});
    let request = Request {
        step: Step::Route,
        messages: messages("route.md", &view.of_run(run, json!({}))),
        schema: Some(object_schema(&json!({"way": ways, "plot": {"type": "boolean"}}))),
    };
    let chosen = json_in::<Route>(&Call::make(model, request, &mut run.calls).await?.text);
    let plot = names_chart || chosen.is_some_and(|chosen| chosen.plot);
    let way = match chosen.map(|chosen| chosen.way) {
        Some(Way::Known) if !plot && !view.briefing.is_live => Way::Known,
        Some(Way::None) => Way::None,
        // Only SQL sees a live database as it is now.
        _ if view.briefing.is_live => Way::Sql,
        Some(Way::Known) | None => usual(run, view),
        Some(way) => way,
    };
    Ok(Route { way, plot })
}

/// The language for a question that no other way suits.
pub fn usual(run: &Run, view: View) -> Way {
    match run.earlier.iter().rev().find_map(|turn| turn.program.as_ref()) {
        _ if view.briefing.is_live => Way::Sql,
        Some(sonde_protocol::Program::Sql(_)) => Way::Sql,
        None if view.briefing.snapshot.profile.tables.len() > 1 => Way::Sql,
        _ => Way::Python,
    }
}
