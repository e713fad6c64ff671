"""The local commands whose files are stored."""

import contextlib
import json
import threading

from tests.local.command_line import CommandLine
from tests.scripted_model import ScriptedModel

# The model's address is part of the key that work is stored under.
PORT = 8097
TABLE, CONVERSATION = "plants.csv", "conversation.json"


class Commands:
    def __init__(self, sonde, model):
        self.sonde, self.model = sonde, model

    def findings(self):
        return facts_by_question(self.sonde.run(TABLE, "--questions", 3).findings)

    def ask(self, question):
        return self.sonde.ask("--conversation", CONVERSATION, question=question, file=TABLE)

    def trial_figures(self, log):
        figures = json.loads(self.sonde("eval", "trials", log, "--json").stdout)
        return {name: figures[name] for name in ("runs", "first_pass_rate", "eventual_rate", "calls", "tokens")}


@contextlib.contextmanager
def commands(binary, folder, model_folder):
    sonde, model = CommandLine(binary, folder), ScriptedModel(model_folder)
    sonde.use_model(f"http://127.0.0.1:{PORT}/v1", "scripted")
    with model.server("127.0.0.1", PORT) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Commands(sonde, model)
        finally:
            server.shutdown()


def facts_by_question(findings):
    return {finding["question"]: finding["facts"] for finding in findings}
