"""The benchmark's tables. Each is a function of a random generator and a number of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray


def labels(rng: Generator, prefix: str, count: int, rows: int) -> NDArray[np.str_]:
    """Frequencies follow Zipf's law, as those of real categories tend to."""
    weights = 1 / np.arange(1, count + 1)
    return np.array([f"{prefix} {i}" for i in range(count)])[rng.choice(count, rows, p=weights / weights.sum())]


def with_gaps(rng: Generator, values: NDArray[Any], share: float) -> pl.Series:
    return pl.Series(values).scatter(np.flatnonzero(rng.random(len(values)) < share), None)


def trips(rng: Generator, rows: int) -> pl.DataFrame:
    distance = rng.lognormal(1, 0.8, rows).round(2)
    fare = (3 + 2.5 * distance + rng.normal(0, 1, rows)).round(2)
    started = np.datetime64("2024-01-01", "ms") + rng.integers(0, 366 * 86400, rows) * 1000
    return pl.DataFrame(
        {
            "trip_id": np.arange(rows),
            "started": started,
            "billed": started.astype("datetime64[D]") + rng.integers(0, 30, rows),
            "vendor": labels(rng, "vendor", 4, rows),
            "zone": labels(rng, "zone", 260, rows),
            "rider": labels(rng, "rider", 200_000, rows),
            "payment": with_gaps(rng, labels(rng, "method", 5, rows), 0.03),
            "shared": rng.random(rows) < 0.2,
            "passengers": with_gaps(rng, rng.integers(1, 7, rows), 0.02),
            "seconds": (distance * 200 + rng.exponential(200, rows)).astype(int),
            "distance": distance,
            "fare": fare,
            "tip": with_gaps(rng, (fare * rng.beta(2, 10, rows)).round(2), 0.1),
            "toll": np.where(rng.random(rows) < 0.05, 6.55, 0.0),
            "latitude": rng.normal(40.7, 0.05, rows).round(6),
            "longitude": rng.normal(-73.9, 0.05, rows).round(6),
        }
    )


def wide(rng: Generator, rows: int) -> pl.DataFrame:
    factor = rng.normal(size=rows)
    numbers = {
        f"x{i}": with_gaps(rng, (rng.random() * factor + rng.normal(size=rows)).round(4), 0.01) for i in range(250)
    }
    return pl.DataFrame(numbers | {f"c{i}": labels(rng, "level", 3 + i, rows) for i in range(50)})


def long_text(rng: Generator, rows: int) -> pl.DataFrame:
    letters = list("abcdefghijklmnopqrstuvwxyzé")
    words = ["".join(rng.choice(letters, size)) for size in rng.integers(2, 10, 5000)]
    # These make a CSV writer quote the cell.
    vocabulary = pl.Series(words + ["so,", '"quoted"', "end.\n"] * 50)

    def prose(length: int) -> pl.Series:
        drawn = vocabulary.gather(rng.integers(0, len(vocabulary), rows * length))
        return drawn.reshape((rows, length)).arr.join(" ")

    return pl.DataFrame(
        {
            "review_id": np.arange(rows),
            "product": labels(rng, "product", 2000, rows),
            "stars": rng.integers(1, 6, rows),
            "price": rng.lognormal(3, 1, rows).round(2),
            "title": prose(6),
            "body": prose(90),
        }
    )


def many_categories(rng: Generator, rows: int) -> pl.DataFrame:
    counts = [2, 5, 20, 100, 1000, 5000, 20_000, 100_000, 500_000, 1_000_000]
    categories = {f"c{count}": labels(rng, "level", count, rows) for count in counts}
    return pl.DataFrame(categories | {"amount": rng.lognormal(3, 1, rows).round(2), "units": rng.poisson(30, rows)})


def many_nulls(rng: Generator, rows: int) -> pl.DataFrame:
    shares = np.linspace(0.5, 0.99, 20)
    numbers = {f"x{i}": with_gaps(rng, rng.normal(size=rows).round(3), share) for i, share in enumerate(shares)}
    categories = {f"c{i}": with_gaps(rng, labels(rng, "level", 30, rows), share) for i, share in enumerate(shares[::2])}
    return pl.DataFrame({"row_id": np.arange(rows)} | numbers | categories)


def readings(rng: Generator, rows: int) -> pl.DataFrame:
    seconds = np.sort(rng.integers(0, 730 * 86400, rows))
    site, firmware = labels(rng, "site", 12, rows), labels(rng, "build", 6, rows)
    temperature = 15 - 9 * np.cos(seconds / 86400 / 365 * 2 * np.pi) + 4 * (site == "site 2") + rng.normal(0, 3, rows)
    parts, faults = ["fan", "valve", "door seal", "filter"], ["replaced", "noisy, to be checked", "cleaned", "stuck"]
    notes = np.array([f"{part} {fault} in bay {bay}" for part in parts for fault in faults for bay in range(200)])
    return pl.DataFrame(
        {
            "reading_id": np.arange(rows) + 5_000_000,
            "taken": np.datetime64("2022-01-01", "ms") + seconds * 1000,
            "device": labels(rng, "unit", 5000, rows),
            "site": site,
            "firmware": firmware,
            "status": with_gaps(rng, labels(rng, "status", 4, rows), 0.04),
            "alarm": rng.random(rows) < np.where(temperature > 25, 0.3, 0.05),
            "temperature": temperature.round(1),
            "humidity": with_gaps(rng, (80 - temperature + rng.normal(0, 8, rows)).round().astype(int), 0.08),
            "power": (rng.lognormal(4, 0.6, rows) * np.where(firmware == "build 3", 1.5, 1)).round(2),
            "note": with_gaps(rng, rng.choice(notes, rows), 0.7),
        }
    )


# Each with its rows at scale 1.
SHAPES: dict[str, tuple[Callable[[Generator, int], pl.DataFrame], int]] = {
    "small": (trips, 1000),
    "medium": (trips, 200_000),
    "large": (trips, 500_000),
    "tall": (trips, 2_000_000),
    "wide": (wide, 20_000),
    "text": (long_text, 200_000),
    "categories": (many_categories, 1_000_000),
    "nulls": (many_nulls, 1_000_000),
    "readings": (readings, 1000),
}
