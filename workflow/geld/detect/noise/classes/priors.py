"""What the model of wrong class labels assumes, and why.

Labels alone barely tell an unsure model from a careless labeller: trading one for the other moves
the likelihood by less than the model's own flaws do. So the priors decide, and several of them are
paid for each row.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """A width is that of a Student's t prior around zero. A width of zero leaves its term out."""

    sharpening: float = 1.5
    """Models that learnt some wrong labels are too unsure of the true class by this factor."""
    most_sharpening: float = 5
    """The fit stays within this factor of that, since more would discard the models' own doubt."""
    decisiveness: float = 0.02
    """The reward, for each row, for a sure verdict on its true class. It is paid only where the
    rows fall into clusters, and is the assumption that a cluster is one class."""
    decisiveness_if_apart: float = 0.3
    """A further reward where no rows lie between the clusters, since no doubt is then left."""
    removes_floor: bool = True
    """Whether the probability that wrong labels give a class on every row is taken out first."""
    class_width: float = 0.5
    """Of the log-odds by which one true class, or one given label, has more errors than usual."""
    pair_width: float = 0.2
    """Of the log-odds by which a class gets one particular label. Most pairs are ordinary."""
    least_concentration: float = 0.6
    """Pairs have terms only if this share of the rows have one of the two commonest labels of
    their kind. Grades spread over many neighbours, and such terms would call all of that noise."""
    unequal_rates: float = 0.1
    """The cost, for each row, of error rates that differ by class, which overlap would otherwise
    pass for. Where the rows fall into clusters, it is a tenth of this."""
    mixing_width: float = 0.02
    """Of the terms that undo one class's logit leaking into another's."""
    flow_width: float = 1
    """Of the two terms that undo the leaks of all one-way errors at once. Few rows afford them."""
    most_resemblance: float = 2.5
    """How strongly people may err towards what a row looks like. Without a limit, every mistake
    of the models could pass for a mistake of the labeller."""
    cost_of_resemblance: float = 15
    """In log-likelihood, so that the reward for decisiveness alone does not bring it in."""
    clean_prior: float = 0.5
    """Without clusters, the noise is weighed against a fit with none. It must gain this much
    log-likelihood for each of its terms, which is what a term gains by chance."""

    pattern_share: float = 0.45
    """The probability that a dispute which the mixture cannot explain is the labeller's fault and
    not the models'. The data cannot tell, so it is just under a half."""
    most_pattern_rate: float = 0.2
    """Such errors are expected on at most this share of the rows, so weak models prove less."""
    rows_a_bit: float = 24
    """With this many rows of a class for each bit of the choice among classes, the models are at
    fault twice as often, and the probability is halved."""
    share_correction: float = 0.75
    """Rules and people overuse some labels, so the true classes are taken to be more even than the
    labels: the shares are divided out to this power. Two classes are left as they are, since one
    of two is often truly rare."""
    split_clusters: bool = True
    """Whether both labels of a cluster that is split between them are in doubt."""


DEFAULT_PRIORS = Priors()
