"""Seeded tables whose rows are not independent, equally weighted observations."""

import numpy as np
import pandas as pd

from tests.tables import days, with_gaps


def tickets(rows=1500):
    """Something for every kind of recipe, with fewer tickets at weekends and a burst on one day."""
    rng = np.random.default_rng(10)
    calendar = pd.date_range("2023-01-01", "2024-12-31")
    busy = np.where(calendar.day_of_week < 5, 3.0, 1.0) + 60 * (calendar == "2024-03-06")
    opened = pd.Series(rng.choice(calendar, rows, p=busy / busy.sum()))
    team, agent = rng.choice(["apps", "desk", "network"], rows, p=[0.5, 0.3, 0.2]), rng.integers(0, 40, rows)
    urgent, load = rng.random(rows) < np.where(team == "network", 0.5, 0.2), rng.uniform(0, 100, rows).round(1)
    frame = pd.DataFrame(
        {
            "opened": opened,
            "closed": opened + pd.to_timedelta(rng.poisson(np.where(urgent, 2, 6)), unit="D"),
            "team": team,
            "agent": [f"agent {number}" for number in agent],
            "site": np.where(agent < 15, "east", "west"),
            "channel": np.where(rng.random(rows) < np.where(team == "desk", 0.6, 0.2), "phone", "mail"),
            "urgent": urgent,
            "load": load,
            "hours": (rng.gamma(9, 1, rows) + 0.04 * load + 5 * (urgent & (team == "apps"))).round(2),
            "queue": (rng.normal(20, 3, rows) + 8 * (load > 70) + 6 * (opened > "2024-05-01")).round(2),
            "comfort": (rng.normal(50, 5, rows) - (load - 50) ** 2 / 150).round(2),
            "cost": np.where(np.arange(rows) % 300 == 0, 900, rng.normal(50, 5, rows)).round(2),
            "score": with_gaps(rng, rng.normal(7, 1, rows).round(2), 0.15),
            "users": rng.integers(0, 6, rows),
            "note": [f"restart of srv{77 if rng.random() < 0.3 else 100 + row} was requested" for row in range(rows)],
        }
    )
    frame = pd.concat([frame, frame.iloc[[3, 3, 3, 8, 9]]], ignore_index=True)
    return frame.assign(ticket_id=frame.index + 1)


def shop(lines=2000):
    """A line is two keys away from its genre. Jazz sells most, and a third of the tracks never sold."""
    rng = np.random.default_rng(11)
    genres = pd.DataFrame({"genre_id": range(1, 6), "genre": ["Jazz", "Folk", "Soul", "Punk", "Opera"]})
    tracks = pd.DataFrame(
        {
            "track_id": range(1, 301),
            "genre_id": rng.choice(genres["genre_id"], 300, p=[0.55, 0.2, 0.1, 0.1, 0.05]),
            "seconds": rng.integers(100, 400, 300),
        }
    )
    sold = pd.DataFrame(
        {
            "line_id": range(1, lines + 1),
            "invoice_id": rng.integers(1, 401, lines),
            "track_id": rng.choice(rng.choice(tracks["track_id"], 200, replace=False), lines),
            "unit_price": rng.choice([0.99, 1.49, 1.99], lines),
            "quantity": rng.integers(1, 4, lines),
        }
    )
    totals = (sold["unit_price"] * sold["quantity"]).groupby(sold["invoice_id"]).sum().round(2)
    invoices = pd.DataFrame(
        {
            "invoice_id": totals.index,
            "issued": days(rng, len(totals), 730),
            "country": rng.choice(["Chile", "Ghana", "Japan"], len(totals)),
            "total": totals.to_numpy(),
        }
    )
    return {"genres": genres, "invoices": invoices, "lines": sold, "tracks": tracks}


def districts(rows=600):
    """Large districts vote yes, so the share of all votes is far above the mean district's."""
    rng = np.random.default_rng(12)
    size = rng.normal(0, 1, rows)
    votes = np.exp(8 + 1.3 * size).astype(int) + 50
    yes = (votes * np.clip(0.35 + 0.11 * size + rng.normal(0, 0.06, rows), 0.02, 0.95)).astype(int)
    names, regions = [f"District {row}" for row in range(rows)], rng.choice(["coast", "hills", "plain"], rows)
    return pd.DataFrame(
        {"district": names, "region": regions, "votes": votes, "yes": yes, "yes_share": (yes / votes).round(6)}
    )


def clinics(count=30, length=120):
    """A row for each clinic and day, at steady levels. Only five clinics have reported the last day."""
    rng = np.random.default_rng(13)
    parts = []
    for number in range(count):
        doses = rng.poisson(rng.uniform(50, 400), length)
        own = {"clinic": f"Clinic {number}", "owner": ["city", "state"][number % 2], "doses": doses}
        part = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=length), **own, "given": doses.cumsum()})
        parts.append(part if number < 5 else part[:-1])
    return pd.concat(parts, ignore_index=True)


def admissions():
    """A table of counts: 12 rows that stand for thousands of applicants."""
    counts = [500, 300, 90, 20, 120, 210, 200, 390, 20, 350, 25, 320]
    index = pd.MultiIndex.from_product(
        [["Arts", "Law", "Medicine"], ["home", "abroad"], ["admitted", "rejected"]],
        names=["faculty", "origin", "decision"],
    )
    return pd.DataFrame({"count": counts}, index).reset_index()


def visits(first="2023-01-25", last="2025-06-04", a_day=6):
    """A steady flow, which starts and ends in the middle of a month."""
    rng = np.random.default_rng(14)
    calendar = pd.date_range(first, last)
    day = calendar.repeat(rng.poisson(a_day, len(calendar)))
    return pd.DataFrame({"day": day, "minutes": rng.gamma(5, 4, len(day)).round(2)})


def readings(rows=900):
    """The hill is colder, and wind and pressure are noise."""
    rng = np.random.default_rng(15)
    place = rng.choice(["harbour", "hill", "town"], rows)
    return pd.DataFrame(
        {
            "place": place,
            "temperature": (rng.normal(15, 3, rows) - 4 * (place == "hill")).round(2),
            "wind": rng.gamma(4, 3, rows).round(2),
            "pressure": rng.normal(1010, 8, rows).round(1),
        }
    )


def customers(rows=2000):
    """Monthly plans churn most. Only those who left have a refund; height and weight are beside the point."""
    rng = np.random.default_rng(16)
    plan, height = rng.choice(["monthly", "yearly"], rows), rng.normal(170, 9, rows)
    churned = rng.random(rows) < np.where(plan == "monthly", 0.4, 0.15)
    region = rng.choice(["north", "south", "west"], rows)
    return pd.DataFrame(
        {
            "plan": plan,
            "churned": churned,
            "refund": (churned * rng.uniform(20, 90, rows)).round(2),
            "height": height.round(1),
            "girth": (0.5 * height + rng.normal(0, 4, rows)).round(1),
            "region": region,
            "latency": (rng.normal(80, 10, rows) + 5 * (region == "west")).round(1),
        }
    )
