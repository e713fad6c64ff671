// One question, as it goes from waiting to an answer or a failure. Both the findings and the chat are made of these.

import { chart } from "./chart.js";
import { copyLink, copyYaml } from "./copy.js";
import { button, draw, h } from "./dom.js";
import { openEvidence } from "./evidence.js";
import { Latest } from "./latest.js";
import { menu } from "./menu.js";
import { attempt, failure, working } from "./notices.js";
import { href } from "./route.js";
import { sentence, shortened } from "./spell.js";
import { advice, isSondes, reasonInWords, stage, standing } from "./standing.js";
import { resultTable } from "./table.js";

/** A number that wraps with its sentence, which a real button cannot do. */
function citation(span, open) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(span);
  };
  const attributes = { role: "button", tabindex: 0, "aria-haspopup": "dialog", title: "See where this comes from" };
  return h("span.fact", { ...attributes, onclick: () => open(span), onkeydown }, span.text);
}

function answerView(api, answer) {
  const { run, summary, points, table, attempts } = answer;
  const open = (span) => openEvidence(answer, span);
  const prose = (spans) => spans.map((span) => (span.fact ? citation(span, open) : span.text));
  // A recipe's table only repeats its chart.
  const hasTable = table && attempts.at(-1)?.language !== "recipe" && table.rows.length * table.columns.length > 1;
  return [
    h(
      "div.told",
      h(
        "div",
        h("p.summary", prose(summary)),
        points.length > 0 &&
          h(
            "ul",
            points.map((each) => h("li", prose(each))),
          ),
      ),
      answer.chart && chart(api, run, answer.chart, answer.question),
    ),
    hasTable && resultTable(table),
  ];
}

function progressLine(question, run) {
  const [own, ofRun] = [standing(question), run && standing(run)];
  // A question only says that its run is under way.
  const now = own.reason === "Running" && ofRun?.phase === "working" ? ofRun : own;
  const number = run?.status?.attempts?.length ?? 0;
  const again = now.reason === "Running" && number > 1 ? ` (attempt ${number})` : "";
  return [`${stage(now)}${again}…`, now.reason === "Pending" && sentence(now.message)].filter(Boolean).join(" ");
}

function stalledView(own) {
  if (own.reason === "Cancelled") return h("p.soft", "Cancelled.");
  const title = own.reason === "NoModel" ? "This needs a language model" : reasonInWords(own.reason);
  const next = advice(own) ?? "See how it was tried, then ask in another way.";
  return h(
    "div.stalled",
    h("strong", title),
    h("p", own.reason !== "NoModel" && sentence(own.message)),
    h("p.soft", next),
  );
}

/** `extras(question, phase)` gives more `{label, run, isInMenu?}` for the card's foot. */
export function answerCard(page, extras = () => []) {
  const { api, watch } = page;
  const [head, state, body, foot] = [h("header"), h("div", { role: "status" }), h("div"), h("footer.actions")];
  const element = h("article.card.answer", { tabindex: -1 }, head, state, body, foot);
  const loaded = new Latest(load, page.renderSoon);
  let question;

  async function load() {
    const run = question.status.runRef.name;
    const answer = await api.get(`runs/${run}/answer`).catch((problem) => {
      // A run that was stopped before it began has no record.
      if (problem.code !== 404 || standing(question).phase === "ready") throw problem;
    });
    return answer && { ...answer, run, csv: answer.table && api.url(`runs/${run}/table.csv`) };
  }

  function footer(answer, run, isWorking, more) {
    const { name } = question.metadata;
    const cancel = attempt(() => api.post(`runs/${run}/cancel`));
    const tries = answer?.attempts.length ?? 0;
    const how = answer?.status === "succeeded" ? "How this was computed" : tries > 0 && "How it was tried";
    return [
      more.filter((each) => !each.isInMenu).map((each) => button(each.label, each.run, "quiet")),
      isWorking && run && page.canEdit && !isSondes(question) && button("Cancel", cancel, "quiet"),
      how && button(tries > 1 ? `${how} (${tries} attempts)` : how, () => openEvidence(answer), "quiet"),
      answer?.csv && h("a.button.quiet", { href: answer.csv, download: `${name}.csv` }, "Download CSV"),
      menu(
        "More",
        [
          { label: "Copy link", run: () => copyLink(href([api.namespace, page.name], { show: name })) },
          { label: "Copy the question as YAML", run: attempt(() => copyYaml(api, `questions/${name}`)) },
          run && { label: "Copy the run as YAML", run: attempt(() => copyYaml(api, `runs/${run}`)) },
          ...more.filter((each) => each.isInMenu),
        ],
        "quiet",
      ),
    ];
  }

  function update({ question: newest, mayBeChance, follows }) {
    question = newest;
    const { metadata, spec, status = {} } = question;
    const [own, run] = [standing(question), status.runRef?.name];
    const isWorking = own.phase === "working";
    if (run && !isWorking) loaded.follow([run, status.revision, status.record, own.reason].join());
    // While a refresh works on it again, the last answer stays in view.
    const answer = (isWorking || run) && loaded.value?.run === run ? loaded.value : null;
    const isAnswered = answer?.status === "succeeded";
    const line = isWorking ? progressLine(question, watch.runOf(question)) : null;
    const isLoading = own.phase === "ready" && !isAnswered && !loaded.problem;
    const missed = own.phase === "ready" ? (status.missedExpectations ?? []) : [];

    element.dataset.question = metadata.name;
    element.dataset.phase = isLoading ? "working" : own.phase;
    // A spec leaves out words that the administrator keeps from the Kubernetes API.
    const text = (isSondes(question) && answer?.question) || spec.question;
    draw(head, [spec, text, mayBeChance, follows], () => [
      follows && h("small.follows", `Follows “${shortened(follows, 80)}”`),
      h("h2", text, mayBeChance && [" ", h("span.badge", "Could be chance")]),
      !isSondes(question) && spec.program?.sql && h("pre", { tabindex: 0 }, spec.program.sql),
    ]);
    draw(state, [line ?? own, isLoading, missed, loaded.problem?.message], () => [
      line && working(line),
      isLoading && working("Loading the answer…"),
      own.phase === "stalled" && stalledView(own),
      missed.map((text) => h("p.stalled", h("strong", "Expectation missed: "), text)),
      loaded.problem && failure("The answer did not load", loaded.problem, loaded.reload),
    ]);
    draw(body, isAnswered && loaded.key, () => isAnswered && answerView(api, answer));
    const more = extras(question, own.phase);
    const inputs = [answer && loaded.key, run, isWorking, page.canEdit, more];
    draw(foot, inputs, () => footer(answer, run, isWorking, more));
  }

  return { element, update };
}
