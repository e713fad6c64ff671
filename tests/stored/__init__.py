"""All that each version of Sonde stored, in a folder named for it. Every later version must open every folder.

`hack/store-fixture` writes the current version's. Once a version is released, its folder is never changed.

    resources.yaml   a namespace's resources, with their status
    database.sql     Postgres
    artifacts.zip    the operator's volume
    trials.jsonl     what `sonde trials` printed
    local/           a table, the state in the output folder of `sonde run`, and a conversation
    script.jsonl     what the scripted model was told to say
    served.json      what that version gave back, to compare with
"""

from pathlib import Path

STORED = Path(__file__).parent
FOLDERS = sorted(dump.parent for dump in STORED.glob("*/database.sql"))
