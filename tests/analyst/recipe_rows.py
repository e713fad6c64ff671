"""The rows that a recipe's analysis should see, worked out with pandas."""

import numpy as np
import pandas as pd

WEIGHT = "(weight)"


def equals(values, text):
    """Missing where the value is."""
    if pd.api.types.is_bool_dtype(values):
        same = values == (text == "true")
    else:
        same = values == (float(text) if pd.api.types.is_numeric_dtype(values) else text)
    return same.astype("boolean").mask(values.isna())


def derived(tables, source, frame, formula):
    match formula:
        case {"daysBetween": [start, end]}:
            return (frame[end] - frame[start]) / pd.Timedelta(days=1)
        case {"isBefore": [first, second]}:
            is_before = frame[first].dt.floor("D") < frame[second].dt.floor("D")
            return is_before.astype("boolean").mask(frame[first].isna() | frame[second].isna())
        case {"product": [left, right]}:
            return frame[left] * frame[right]
        case {"ratio": [above, below]}:
            return (frame[above] / frame[below]).replace([np.inf, -np.inf], np.nan)
        case {"isMissing": column}:
            return frame[column].isna()
        case {"equals": {"column": column, "is": text}}:
            return equals(frame[column], text)
        case {"repeats": ignored}:
            return source.drop(columns=ignored).duplicated()
        case {"rowsPer": column}:
            return frame.groupby(column)[column].transform("size")
        case {"latest": [total, entity]}:
            return frame.groupby(entity)[total].transform("max")
        case {"hasNo": link}:
            return ~frame[link["from"]].isin(tables[link["table"]][link["to"]])
        case {"lookup": {"via": links, "column": column}}:
            for link in links:
                frame = tables[link["table"]].set_index(link["to"], drop=False).reindex(frame[link["from"]])
            return frame[column].to_numpy()
    raise AssertionError(f"no such formula: {formula}")


def by_entity(frame, entity, groupings):
    entities, weights = frame.groupby(entity), frame[WEIGHT]
    collapsed = entities.first()
    for name in frame.select_dtypes(["number", "bool"]).columns.difference([entity, WEIGHT, *groupings]):
        values = frame[name].astype(float)
        sums = pd.DataFrame({"above": values * weights, "below": weights.where(values.notna())}).groupby(frame[entity])
        collapsed[name] = sums["above"].sum() / sums["below"].sum()
    return collapsed.assign(**{WEIGHT: entities[WEIGHT].sum()}).reset_index()


def rows_of(tables, recipe, groupings):
    """Each has a weight. A row with a count is repeated that often."""
    source = tables[recipe.get("table")] if recipe.get("table") in tables else next(iter(tables.values()))
    frame = source.copy()
    for formula in recipe.get("derive", []):
        frame[formula["name"]] = derived(tables, source, frame, formula)
    for rule in recipe.get("omit", []):
        frame = frame[~equals(frame[rule["column"]], rule["is"]).fillna(False)]
    if rule := recipe.get("only"):
        frame = frame[equals(frame[rule["column"]], rule["is"]).fillna(False)]
    if "count" in recipe:
        frame = frame.loc[frame.index.repeat(frame[recipe["count"]])]
    frame = frame.assign(**{WEIGHT: frame[recipe["weight"]] if "weight" in recipe else 1.0})
    frame = frame[frame[WEIGHT] > 0]
    if "entity" in recipe:
        frame = by_entity(frame, recipe["entity"], groupings)
        if not {"weight", "count"} & set(recipe):
            frame[WEIGHT] = 1.0
    return frame.reset_index(drop=True)
