"""The verdicts on the paper's claims, from tables whose right answers are known."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from geld.base.errors import GeldError
from geld.paper.claims.statements import CLAIMS, Condition, TrialMean
from geld.paper.claims.table import claims_table, estimate
from geld.paper.experiments.claims import EVIDENCE
from geld.paper.published import PUBLISHED_FILE
from geld.pipeline.config import load_config

COLUMNS = {"dataset": "d", "noise": "n", "r": 1, "mu": 1, "subset": 1, "dropout": math.nan}


def table(*rows, **shared):
    """A method is named after its kind unless it has a name."""
    return pd.DataFrame([COLUMNS | shared | {"method": row["kind"]} | row for row in rows])


def contest(geld, rival, kind="loss", measure="f1", **shared):
    """GELD against one rival, with a hopeless third method."""
    values = {"geld": geld, kind: rival, "random": 0}
    return table(*({"kind": k, f"{measure}_mean": v} for k, v in values.items()), **shared)


def settings(*leads, key="noise", **options):
    return pd.concat(contest(50 + x, 50, **options, **{key: n}) for n, x in enumerate(leads))


def flipped(rate, f1):
    parts = [contest(f1, 99, rate=rate), contest(40, 99, rate=0.1), contest(9, 9, rate=rate, r=2)]
    return pd.concat(parts).assign(noise_kind="pair_flip")


def variants(key, values, measure="f1", **shared):
    rows = ({"kind": "geld", "method": x, key: x, f"{measure}_mean": y} for x, y in values.items())
    return table(*rows, **shared)


def histograms(*f1s):
    rows = [{"kind": "geld", "term": "variance", "f1_mean": f1} for f1 in f1s]
    return table(*rows, {"kind": "geld", "term": "bias", "f1_mean": 0}, chance_mean=40)


def tail(head, tail, rivals_head=10):
    """Five classes of 100 samples and five of 10, each with that many hard ones."""
    counts = [("geld", 10, tail), ("geld", 100, head), ("loss", 10, 0), ("loss", 100, rivals_head)]
    return table(*({"kind": k, "samples_mean": n, "hard_mean": h} for k, n, h in counts * 5))


def timed(workers, seconds):
    rows = [("geld", 1, 500), ("geld", workers, seconds), ("o2u_net", 1, 100)][workers == 1 :]
    return table(*({"kind": k, "workers": w, "seconds_mean": s} for k, w, s in rows))


def form(key, value, seconds):
    whole = 1 if key == "subset" else None
    return variants(key, {whole: 100, value: seconds}, "seconds", workers=1).assign(method=[0, 1])


def symmetric(o2u_net):
    flips = contest(99, 0, "o2u_net", noise="other", noise_kind="pair_flip")
    return pd.concat([contest(80, o2u_net, "o2u_net", noise_kind="symmetric"), flips])


CASES = {
    "GELD mostly": [(settings(2, 3, -40), 2), (settings(-2, -3, 40), -2)],
    "It mostly": [
        (pd.concat([contest(60, 50), contest(60, 99, "co_teaching")]), 10),
        (settings(-1, kind="ave_loss"), -1),
    ],
    "O2U-Net beats": [(symmetric(83), 3), (symmetric(76), -4)],
    **{
        f"F1 is {f1} on CIFAR-10 at pair-flip {rate:.0%}": [
            (flipped(rate, 94), 94),
            (flipped(rate, 89), 89),
        ]
        for rate, f1 in [(0.2, 97.5), (0.4, 95.8), (0.6, 95.8)]
    },
    "GELD finds salt": [(settings(2, 9), 2), (settings(9, 9, -1), -1)],
    "A mu": [
        (variants("mu", {0.5: 99, 1: 50, 1.5: 51, 2: 53}), 2),
        (variants("mu", {0.5: 0, 1: 50, 2: 50}), 0),
    ],
    "Variance": [(histograms(55, 90), 15), (histograms(45, 90), 5)],
    "GELD finds small": [
        (settings(9, -3, key="v"), 3),
        (settings(9, -3, key="dataset"), -3),
    ],
    "GELD finds uncertain": [(settings(9, 1, key="v"), 1), (settings(9, -3, key="v"), -3)],
    "Losses": [(settings(30, 2, key="v"), 16), (settings(12, 2, key="v"), 7)],
    "Tail": [(tail(20, 9), 70), (tail(20, 1), -10)],
    "GELD finds most": [(tail(20, 0), 50), (tail(8, 10), -10)],
    "K and M": [
        (variants("folds", {5: 90, 6: 92, 8: 91}), 2),
        (variants("folds", {5: 90, 6: 80, 8: 91}), 11),
    ],
    **{
        f"GELD is faster than O2U-Net on {n}": [(timed(n, 50), 0.5), (timed(n, 150), 1.5)]
        for n in (1, 4)
    },
    "A subset": [(form("subset", 0.25, 40), 0.4), (form("subset", 0.25, 110), 1.1)],
    "Dropout": [(form("dropout", 0.2, 40), 0.4), (form("dropout", 0.2, 110), 1.1)],
    "Dropping": [(settings(1, measure="accuracy"), 1), (settings(-1, measure="accuracy"), -1)],
}
"""By the start of a claim: a table on which it holds and one on which it fails, with the figure."""


def claim_of(start):
    (claim,) = (each for each in CLAIMS if each.text.startswith(start))
    return claim


def judged(claim, *trials):
    ours = estimate(claim, dict.fromkeys(claim.experiments.split(), trials))
    return ours, claim.condition.verdict(ours)


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text)
def test_each_claim_can_hold_and_can_fail(claim):
    (cases,) = (each for start, each in CASES.items() if claim.text.startswith(start))
    for (results, figure), expected in zip(cases, ("holds", "fails"), strict=True):
        # Only the first of its experiments has rows, so that none counts twice.
        first, *others = claim.experiments.split()
        ours = estimate(claim, {first: [results] * 2} | dict.fromkeys(others, [results[:0]] * 2))
        assert (ours.value, claim.condition.verdict(ours)) == (pytest.approx(figure), expected)


@pytest.mark.parametrize(
    ("leads", "verdict"),
    [([5, 6, 7], "holds"), ([-5, -6, -7], "fails"), ([1, 2, 9], "undecided"), ([40], "undecided")],
)
def test_a_verdict_needs_a_figure_that_stands_clear_of_its_spread(leads, verdict):
    assert judged(claim_of("GELD finds salt"), *map(settings, leads))[1] == verdict


def test_the_interval_of_a_linear_figure_is_students():
    leads = [1, 2, 9, 4]
    ours, _ = judged(claim_of("Losses"), *map(settings, leads))
    assert ours.deviation == pytest.approx(np.std(leads, ddof=1))
    assert ours.interval() == pytest.approx(stats.ttest_1samp(leads, 0).confidence_interval(0.9))


def test_the_smallest_lead_is_that_of_the_means_over_trials():
    trials = [settings(9, -1), settings(-1, 9), settings(9, -1), settings(-1, 9)]
    assert judged(claim_of("GELD finds salt"), *trials)[0].value == 4


def test_a_variant_of_geld_is_neither_geld_nor_its_rival():
    variant = table({"kind": "geld", "method": "warm", "f1_mean": 100})
    ours, _ = judged(claim_of("GELD finds salt"), pd.concat([contest(60, 50), variant]))
    assert ours.value == 10


def test_a_claim_without_its_experiment_or_its_rows_is_not_measured():
    readable = claims_table({}).readable
    assert readable[["Here", "Verdict"]].drop_duplicates().values.tolist() == [
        ["not measured", "undecided"]
    ]
    alone = variants("mu", {1: 50}, noise_kind="symmetric", rate=0.5, workers=1, term="bias")
    alone[["seconds_mean", "chance_mean", "accuracy_mean", "hard_mean", "samples_mean"]] = 1
    for claim in (each for each in CLAIMS if each is not claim_of("Tail")):
        assert judged(claim, alone, alone)[0].trials == 0, claim.text
    assert Condition(above=0).verdict(TrialMean()) == "undecided"


@pytest.mark.parametrize(
    ("start", "name"),
    [("A mu", 1), ("GELD finds uncertain", 3), ("Losses", 3), ("K and M", 4), ("Dropping", 7)],
)
def test_the_papers_own_tables_give_its_figure_and_bear_its_claim_out(start, name):
    theirs = pd.read_csv(PUBLISHED_FILE, comment="#").query(f"table == 'table_{name}'")
    kinds = {"Loss": "loss", "AveLoss": "ave_loss", "O2U-Net": "o2u_net"}
    kinds |= dict.fromkeys(["BNN", "MentorNet", "Co-teaching"], "other")
    theirs = theirs.assign(
        noise=theirs["setting"].fillna(""),
        kind=theirs["method"].map(kinds).fillna("geld"),
        mu=pd.to_numeric(theirs["method"].str.removeprefix("mu = "), errors="coerce"),
        f1_mean=theirs["value"],
        accuracy_mean=theirs["value"],
    )
    ours, verdict = judged(claim := claim_of(start), theirs, theirs)
    assert (ours.value, verdict) == (pytest.approx(float(claim.published), abs=0.051), "holds")


def test_the_claims_read_only_experiments_whose_kind_is_checked():
    assert {name for claim in CLAIMS for name in claim.experiments.split()} == EVIDENCE.keys()
    other = {"kind": "dataset_sizes", "datasets": "digits"}
    with pytest.raises(GeldError, match="reads 'table_1' as an experiment of the kind f1_table"):
        load_config({"experiments": {"claims": {}, "table_1": other}})
