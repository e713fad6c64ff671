//! The report as HTML, Markdown and JSON.

use anyhow::Result;
use base64::prelude::*;
use itertools::Itertools;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::json;
use sonde_protocol::{Chart, FORMAT_VERSION, Value};

use crate::{File, Report, Setting, Trial, Work, chart};

impl Report<'_> {
    /// The documents, the charts that the Markdown shows, and the logs.
    pub fn files(&self, setting: Setting) -> Result<Vec<File>> {
        let (mut files, mut views) = (Vec::new(), Vec::new());
        for (finding, number) in self.findings.iter().zip(1..) {
            let mut view = json!({"summary": finding.insight.summary, "takeaways": finding.insight.takeaways});
            if let Some(chart) = finding.chart {
                match chart {
                    Chart::Plot(plot) => {
                        view["svg"] = chart::draw(plot)?.themed().into();
                        view["shows_rows"] = plot.series.iter().any(chart::is_scatter).into();
                    }
                    Chart::Png(png) => view["png"] = png.as_str().into(),
                }
                let (extension, bytes) = image(chart)?;
                let name = format!("charts/finding-{number}.{extension}");
                view["image"] = name.as_str().into();
                files.push(File { name, bytes });
            }
            views.push(view);
        }
        let (templates, values) = (
            templates()?,
            context! {report => Serde(self), views => Serde(&views), narrative => Serde(self.narrative_view())},
        );
        let documents = [("report.html", "report.html"), ("report.md", "report.md"), ("findings.html", "report.html")];
        for (name, template) in documents {
            let values = context! {is_whole => name == template, ..values.clone()};
            files.push(File {
                name: name.into(),
                bytes: templates.get_template(template)?.render(values)?.into_bytes(),
            });
        }
        files.push(File { name: "report.json".into(), bytes: serde_json::to_vec_pretty(self)? });
        files.extend(self.steps(setting)?);
        Ok(files)
    }

    /// The narrative's spans, each with the number of the finding that holds its fact.
    fn narrative_view(&self) -> Vec<serde_json::Value> {
        let spans = self.work.narrative.text.iter().flat_map(|text| &text.0);
        let place = |fact: &str| {
            let asked = self.work.asked.get(fact.split_once('.')?.0.parse::<usize>().ok()?.checked_sub(1)?)?;
            Some(self.findings.iter().position(|finding| finding.question == asked.run.question.text)? + 1)
        };
        spans.map(|span| json!({"text": span.text, "finding": span.fact.as_deref().and_then(place)})).collect()
    }

    /// Every step's input and output: those of each run, and those about the Dataset as a whole.
    fn steps(&self, setting: Setting) -> Result<[File; 2]> {
        let Work { plan, asked, narrative, .. } = self.work;
        let mut trials =
            asked.iter().map(|asked| Trial::of(&asked.run, asked.author, setting, self.profile)).collect_vec();
        if let Some(first) = trials.first_mut() {
            first.overhead = plan.calls.iter().chain(&narrative.calls).collect();
        }
        let lines: Vec<_> = trials.iter().map(serde_json::to_string).try_collect()?;
        let whole = json!({"version": FORMAT_VERSION, "plan": plan, "narrative": narrative});
        Ok([
            File {
                name: "trials.jsonl".into(),
                bytes: lines.into_iter().map(|line| line + "\n").collect::<String>().into(),
            },
            File { name: "steps.json".into(), bytes: serde_json::to_vec_pretty(&whole)? },
        ])
    }
}

pub(crate) fn extension(chart: &Chart) -> &'static str {
    if matches!(chart, Chart::Plot(_)) { "svg" } else { "png" }
}

/// A chart as a file of its own, and that file's extension.
pub fn image(chart: &Chart) -> Result<(&'static str, Vec<u8>)> {
    drawn(chart, chart::Drawing::on_white)
}

/// The same for a page, whose colours it takes.
pub fn themed_image(chart: &Chart) -> Result<(&'static str, Vec<u8>)> {
    drawn(chart, chart::Drawing::themed)
}

fn drawn(chart: &Chart, finish: fn(&chart::Drawing) -> String) -> Result<(&'static str, Vec<u8>)> {
    let bytes = match chart {
        Chart::Plot(plot) => finish(&chart::draw(plot)?).into_bytes(),
        Chart::Png(png) => BASE64_STANDARD.decode(png)?,
    };
    Ok((extension(chart), bytes))
}

fn templates() -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    templates.add_filter(
        "spell",
        |Serde(value): Serde<Value>| if value.is_null() { String::new() } else { sonde_analyst::spell(&value) },
    );
    templates.add_filter("json", |Serde(value): Serde<serde_json::Value>| value.to_string());
    templates.add_filter("md", |text: String| markdown_text(&text));
    templates.add_filter("fenced", |code: String, language: String| fenced(&code, &language));
    templates.add_template("report.html", include_str!("../templates/report.html"))?;
    templates.add_template("report.css", crate::STYLE)?;
    templates.add_template("report.md", include_str!("../templates/report.md"))?;
    Ok(templates)
}

/// Text that Markdown shows as it is: no markup, link, mention or table cell can start in it.
fn markdown_text(text: &str) -> String {
    let shown = text.replace(|mark: char| mark.is_control() && !mark.is_whitespace(), "");
    let line = shown.split_whitespace().join(" ");
    let mut escaped = String::new();
    let is_word = |side: Option<char>| side.is_some_and(char::is_alphanumeric);
    for (index, mark) in line.char_indices() {
        let (before, after) = (&line[..index], &line[index + mark.len_utf8()..]);
        let opens_list =
            matches!(mark, '.' | ')') && after.starts_with(' ') && before.bytes().all(|byte| byte.is_ascii_digit());
        match mark {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Hosts make links and mentions of these even when they are escaped, but not across a word joiner.
            '@' => escaped.push_str("@\u{2060}"),
            ':' if after.starts_with("//") => escaped.push_str(":\u{2060}"),
            '.' if before.ends_with("www") => escaped.push_str("\u{2060}."),
            '_' if is_word(before.chars().next_back()) && is_word(after.chars().next()) => escaped.push(mark),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '!' => escaped.extend(['\\', mark]),
            '-' | '+' | '=' if index == 0 && !after.starts_with(|next: char| next.is_ascii_digit()) => {
                escaped.extend(['\\', mark])
            }
            _ if opens_list => escaped.extend(['\\', mark]),
            _ => escaped.push(mark),
        }
    }
    escaped
}

fn fenced(code: &str, language: &str) -> String {
    let longest = code.split(|mark| mark != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{}\n{}\n{fence}", if language == "recipe" { "json" } else { language }, code.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_makes_no_markdown() {
        assert_eq!(markdown_text("# a|b\n<i>[x](y) order_id _z_"), r"\# a\|b &lt;i&gt;\[x\](y) order_id \_z\_");
        assert_eq!(markdown_text("\u{1}- http:\u{1}//x"), "\\- http:\u{2060}//x");
        assert_eq!(fenced("x = '```'", "python"), "````python\nx = '```'\n````");
    }
}
