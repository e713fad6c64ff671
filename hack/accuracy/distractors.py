"""Tables of other trades, among which a question's own are hidden."""

import random
from collections.abc import Iterator
from typing import Any

from databases import Table

# Each trade's entities, with columns of their own.
TRADES = """
warehouse: pallet weight_kg, bin aisle, forklift capacity, shipment carrier, supplier country, stocktake variance
payroll: employee salary, payslip net_pay, timesheet hours, pension contribution, bonus amount, absence days
farm: crop variety, harvest tonnes, tractor horsepower, herd breed, paddock hectares, fertiliser nitrogen
energy: meter reading_kwh, turbine rotor_size, outage duration, tariff unit_price, substation voltage, battery charge
insurance: policy premium, claim payout, adjuster region, beneficiary share, peril severity, renewal discount
music: album release_year, track length, artist genre, playlist followers, concert attendance, royalty rate
league: team stadium, player position, fixture score, referee cards, season champion, transfer fee
helpdesk: ticket priority, agent shift, queue backlog, escalation reason, survey rating, macro uses
factory: machine model, batch yield, defect severity, inspection outcome, assembly cycle_time, tooling wear
property: building floors, lease rent, tenant deposit, repair cost, landlord address, viewing feedback
marketing: campaign budget, advert impressions, lead source, newsletter opens, audience size, promotion discount
cloud: server memory_gb, deployment version, incident downtime, certificate issuer, backup size_gb, alert threshold
port: vessel tonnage, berth depth, container seal, voyage distance, crane lifts, manifest cargo
museum: exhibit period, gallery wing, curator speciality, loan insured_value, donor amount, visitor age
court: lawsuit docket, hearing room, judge tenure, verdict damages, witness testimony, appeal grounds
telecom: subscriber phone, handset brand, tower coverage, call duration, bundle data_gb, roaming country
""".strip().splitlines()
# What is kept about an entity in a table of its own.
SATELLITES = {
    "history": "changed_at old_value new_value",
    "note": "body written_by created_at",
    "cost": "amount currency year",
    "schedule": "start_date end_date frequency",
    "document": "title file_type uploaded_at",
    "monthly_summary": "month total average",
}
USUAL = ["status", "description", "created_at", "updated_at", "type", "code", "city", "state", "category", "count"]


def tables(count: int, rng: random.Random) -> list[Table]:
    entities = list(_entities(rng))
    satellites = [
        _table(f"{entity.name}_{kind}", kind, columns.split(), entity, rng)
        for entity in entities
        for kind, columns in SATELLITES.items()
    ]
    return entities + rng.sample(satellites, count - len(entities))


def _entities(rng: random.Random) -> Iterator[Table]:
    for line in TRADES:
        trade, _, listed = line.partition(": ")
        made: list[Table] = []
        for noun, column in map(str.split, listed.split(", ")):
            # Some have a prefix and some do not, so that its absence does not mark the tables that are sought.
            name = rng.choice([noun, f"{trade}_{noun}"])
            parent = rng.choice(made) if made else None
            made.append(_table(name, noun, ["name", column, *rng.sample(USUAL, 3)], parent, rng))
        yield from made


def _table(name: str, noun: str, texts: list[str], parent: Table | None, rng: random.Random) -> Table:
    columns = [(f"{noun}_id", "integer"), *((text, "text") for text in texts)]
    keys = [f"PRIMARY KEY ({noun}_id)"]
    rows: list[list[Any]] = [[row, *(f"{text} {rng.randrange(5)}" for text in texts)] for row in range(1, 9)]
    if parent:
        columns.append(parent.columns[0])
        keys.append(f'FOREIGN KEY ({parent.columns[0][0]}) REFERENCES "{parent.name}" ({parent.columns[0][0]})')
        rows = [[*row, rng.choice(parent.rows)[0]] for row in rows]
    return Table(name, columns, keys, rows)
