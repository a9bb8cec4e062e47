"""Finds the accounts in a table of payments that behave like one known money mule.

The table is generated: people pay shops, and eight mules gather small sums and wire them on.
"""

import numpy as np
import pandas as pd

from glassgraph import Embedder

rng = np.random.default_rng(0)
people, shops = [f"person{at}" for at in range(400)], [f"shop{at}" for at in range(30)]
mules = [f"mule{at}" for at in range(8)]


def payments(payers: list[str], payees: list[str], count: int, usual: int, by: str) -> pd.DataFrame:
    ends = {"payer": rng.choice(payers, count), "payee": rng.choice(payees, count)}
    amounts = rng.lognormal(np.log(usual), 0.5, count).round(2)
    return pd.DataFrame({**ends, "amount": amounts, "channel": by})


table = pd.concat(
    [
        payments(people, shops, 3000, 40, "card"),
        payments(people, people, 600, 80, "transfer"),
        payments(people, mules, 160, 200, "transfer"),
        payments(mules, ["offshore0", "offshore1"], 32, 900, "wire"),
    ]
)

found = Embedder().fit(table).embed(table)
print(pd.DataFrame(found.similar("mule0", k=10))[["id", "distance"]], end="\n\n")

# Each of these is a row of the table, with how far mule0's vector moves without it.
reasons = table.assign(influence=found.explanations.by_id("mule0").influence)
print(reasons.nlargest(5, "influence"))

found.report(colour_by=["channel"]).save("accounts.html")
