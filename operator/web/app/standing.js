// A resource's conditions, in the words of someone who knows no Kubernetes.

import { h } from "./dom.js";

const STAGES = {
  Ingesting: "Reading the data",
  Proposing: "Choosing questions",
  Answering: "Answering questions",
  WaitingForDataset: "Waiting for the data",
  Writing: "Writing a program",
  Running: "Computing the answer",
  Concluding: "Putting it into words",
  Queued: "Waiting for its turn",
  Pending: "Waiting to start",
  Suspended: "Paused",
  Starting: "Starting",
  Deleting: "Being deleted",
};

const ADVICE = {
  SourceNotFound: "Check that the source still exists. If it was an upload, upload the file again.",
  SourceUnavailable: "Check the address and the password. Sonde keeps trying by itself.",
  SourceRefused: "Use another address or database user, or ask your administrator to allow this one.",
  Unreadable: "Check that the file opens and holds a table, then add it again.",
  DatasetStalled: "It will be answered once the data can be read.",
  QuestionNotFound: "The question that this one follows is gone. Ask it again by itself.",
  NotAllowed: "Ask your administrator about this limit.",
  NoModel: "Pick a suggested question, or write SQL.",
  ModelUnavailable: "Sonde keeps trying by itself. If this lasts, tell your administrator.",
  PromptRefused: "Reword the question, or ask it outside this conversation.",
  BudgetSpent: "Suggested questions and SQL still work. Your administrator can raise the budget.",
  Unanswerable: "See the Data tab for the columns that there are, and ask about those.",
  SandboxUnavailable: "Sonde keeps trying by itself. If this lasts, tell your administrator.",
  Infrastructure: "Sonde keeps trying by itself. If this lasts, tell your administrator.",
  UnknownColumn: "See the Data tab for the names of the columns.",
  UnknownTable: "See the Data tab for the names of the tables.",
  EmptyResult: "Try a wider question.",
  Timeout: "Try less data, or ask your administrator for more time.",
  OutOfMemory: "Try less data, or ask your administrator for more memory.",
  DiskFull: "Try less data, or ask your administrator for more space.",
  ExpectationMissed: "Check the data, or change the expectation.",
  BadExpectation: "Correct the rule in the question's YAML.",
};

/** `{phase: "ready" | "working" | "stalled", reason, message}` */
export function standing({ metadata, status }) {
  const find = (type) => status?.conditions?.find((condition) => condition.type === type);
  const ready = status?.observedGeneration === metadata.generation && find("Ready");
  if (metadata.deletionTimestamp) return { phase: "working", reason: "Deleting", message: "" };
  if (!ready) return { phase: "working", reason: "Starting", message: "" };
  const phase = ready.status === "True" ? "ready" : find("Stalled")?.status === "True" ? "stalled" : "working";
  return { phase, reason: ready.reason, message: ready.message };
}

/** While a program is corrected, the reason is that of its failure. */
export const stage = ({ reason }) => STAGES[reason] ?? "Trying again after an error";

export const advice = ({ reason }) => ADVICE[reason];

/** "UnknownColumn" becomes "Unknown column". */
export const reasonInWords = (reason) => reason.replace(/(?!^)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export const isSondes = ({ metadata }) => metadata.labels?.["app.kubernetes.io/managed-by"] === "sonde";

export function badge(own) {
  if (own.reason === "Suspended") return h("span.badge", "Paused");
  const label = { ready: "Ready", stalled: "Needs attention" }[own.phase] ?? stage(own);
  return h(`span.badge.is-${own.phase}`, label);
}
