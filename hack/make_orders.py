"""Prints examples/orders.csv, a synthetic table with known effects.

Electronics cost the most, the West buys dearer goods, discounts raise quantities, clothing and slow
deliveries come back more often, and the app's share grows through the year. Payment affects nothing.
"""

import csv
import random
import sys
from datetime import date, timedelta

PRICES = {"Books": 18, "Clothing": 42, "Electronics": 120, "Home": 55}
REGIONS = {"East": 1.0, "North": 1.0, "South": 0.9, "West": 1.45}
ORDERS = 1000


def order(rng: random.Random, number: int, day: int) -> dict[str, object]:
    region = rng.choice(list(REGIONS))
    category = rng.choice(list(PRICES))
    channel = rng.choices(["app", "store", "web"], [0.1 + 0.7 * day / 365, 0.25, 0.45])[0]
    discount = rng.choices([0.0, 0.1, 0.2, 0.3], [5, 2, 2, 1])[0]
    quantity = 1 + sum(rng.random() < 0.15 + discount for _ in range(5))
    price = round(PRICES[category] * REGIONS[region] * rng.lognormvariate(0, 0.3), 2)
    delivery_days = 1 + round(rng.gammavariate(3, 1.6 if region == "North" else 1.0))
    return_chance = 0.01 * delivery_days + (0.25 if category == "Clothing" else 0.02)
    rating = min(5, max(1, round(rng.gauss(5 - 0.25 * delivery_days, 0.8))))
    return {
        "order_id": 10001 + number,
        "date": date(2025, 1, 1) + timedelta(days=day),
        "region": region,
        "channel": channel,
        "category": category,
        "payment": rng.choice(["card", "transfer", "wallet"]),
        "quantity": quantity,
        "price": f"{price:.2f}",
        "discount": discount,
        "order_value": f"{quantity * price * (1 - discount):.2f}",
        "delivery_days": delivery_days,
        "rating": rating if rng.random() < 0.88 else None,
        "returned": "true" if rng.random() < return_chance else "false",
    }


def main() -> None:
    rng = random.Random(1)
    days = sorted(rng.choices(range(365), [1 + day / 365 for day in range(365)], k=ORDERS))
    rows = [order(rng, number, day) for number, day in enumerate(days)]
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
