"""Seeded tables, each with effects planted in it."""

import numpy as np
import pandas as pd


def days(rng, rows, span):
    return pd.Timestamp("2023-01-01") + pd.to_timedelta(np.sort(rng.integers(0, span, rows)), unit="D")


def with_gaps(rng, values, share):
    return pd.Series(values).mask(rng.random(len(values)) < share)


def orders(rows=600):
    """The west spends most, shipping follows weight, and ratings are noise."""
    rng = np.random.default_rng(1)
    region = rng.choice(["east", "north", "south", "west"], rows, p=[0.4, 0.25, 0.2, 0.15])
    weight = rng.gamma(6, 1.5, rows).round(2)
    return pd.DataFrame(
        {
            "order_id": np.arange(1, rows + 1),
            "placed": days(rng, rows, 730),
            "region": region,
            "amount": (rng.normal(100, 15, rows) + 40 * (region == "west")).round(2),
            "weight": weight,
            "shipping": (3 + 0.8 * weight + rng.normal(0, 2, rows)).round(2),
            "rating": with_gaps(rng, rng.uniform(1, 5, rows).round(2), 0.1),
            "gift": rng.random(rows) < 0.3,
        }
    )


def weather(rows=500):
    """It grows warmer, and humidity falls with the temperature."""
    rng = np.random.default_rng(2)
    temperature = (np.linspace(8, 20, rows) + rng.normal(0, 3, rows)).round(1)
    return pd.DataFrame(
        {
            "day": pd.date_range("2023-01-01", periods=rows),
            "temperature": temperature,
            "humidity": with_gaps(rng, (90 - 1.5 * temperature + rng.normal(0, 8, rows)).round(1), 0.05),
        }
    )


def plants(rows=300):
    """Compost makes plants taller."""
    rng = np.random.default_rng(3)
    soil = rng.choice(["clay", "compost", "sand"], rows, p=[0.5, 0.3, 0.2])
    height = rng.normal(30, 5, rows) + 9 * (soil == "compost")
    return pd.DataFrame({"soil": soil, "height": height.round(1), "water": rng.uniform(1, 9, rows).round(2)})


def machines(rows=2000):
    """The night shift has more faults, and vibration rises with load."""
    rng = np.random.default_rng(4)
    shift = rng.choice(["day", "night"], rows, p=[0.6, 0.4])
    load = rng.uniform(10, 90, rows).round(1)
    return pd.DataFrame(
        {
            "shift": shift,
            "load": load,
            "vibration": (0.05 * load + rng.normal(2, 1, rows)).round(3),
            "faulty": rng.random(rows) < np.where(shift == "night", 0.35, 0.1),
        }
    )


def trips(rows=800):
    """Longer trips take longer, and names are not ASCII."""
    rng = np.random.default_rng(5)
    distance = rng.gamma(4, 2, rows).round(2)
    return pd.DataFrame(
        {
            "started": days(rng, rows, 365),
            "city": rng.choice(["Malmö", "São Paulo", "Washington, D.C.", "京都"], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "distance km": distance,
            "minutes": (4 + 2.5 * distance + rng.normal(0, 6, rows)).round(1),
        }
    )
