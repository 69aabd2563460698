"""The scores by which methods can be compared. Higher is better."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from chameleon import metrics
from chameleon.experiments.design import Named
from chameleon.runtime.arrays import Ints

Agreement = Callable[[Ints, Ints], float]  # of the reference and the labels found
_OTHER_COLUMNS = ("problem", "method", "protocol", "error")


class Score(NamedTuple):
    name: str  # of its column
    title: str
    function: Agreement
    of_tree: bool = False  # then the function takes a linkage, and the reference second

    def best(self, references: Iterable[Ints], labels: Ints) -> float:
        """Against the reference that suits the labels best, with noise treated as in `ari`."""
        return max(self.function(*metrics.scored_rows(each, labels)) for each in references)


ARI = Score("ari", "ARI", adjusted_rand_score)
SCORES = {
    score.name: score
    for score in (
        ARI,
        Score("ami", "AMI", adjusted_mutual_info_score),
        Score("dendrogram_purity", "dendrogram purity", metrics.dendrogram_purity, of_tree=True),
    )
}


def as_score(score: str | Agreement | Named) -> Score:
    chosen = score.value if isinstance(score, Named) else score
    if isinstance(chosen, str) and chosen in SCORES:
        found = SCORES[chosen]
    elif not callable(chosen):
        raise ValueError(
            f"score must be one of {', '.join(SCORES)}, or a function of the reference and the "
            f"labels found; got {chosen!r}"
        )
    elif known := [each for name, each in SCORES.items() if chosen is getattr(metrics, name)]:
        found = known[0]
    else:
        name = getattr(chosen, "__name__", "")
        name = name if name.isidentifier() else "score"
        found = Score(name, name, chosen)
    if isinstance(score, Named):
        found = found._replace(name=score.name, title=score.name)
    if found.name in _OTHER_COLUMNS:
        raise ValueError(f"a score cannot be called {found.name!r}; rename it with Named")
    return found
