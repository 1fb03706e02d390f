"""The search loop, in the seven steps of docs/search.md."""

from qassay import Brood, Mutator
from qassay_discovery._champion import crowned
from qassay_discovery._children import children_of
from qassay_discovery._examiner import Examiner
from qassay_discovery._records import candidate_id
from qassay_discovery._sitting import Sitting


def search(sitting: Sitting, mutator: Mutator) -> None:
    """Take a run on from its stored candidates. However it ends, it can be resumed."""
    population, scoring, workers = sitting.population, sitting.scoring, sitting.workers
    examiner = Examiner(scoring, population, workers)
    sitting.replay()
    with sitting.saving():
        examiner.warm_up(sitting.store.candidate(candidate_id(0)).program)
        with sitting.until_stopped():
            if population.generation < 0:  # 1. seed
                _evaluate(sitting, examiner)
                sitting.archive()
            while not sitting.is_over():  # 6. stop
                brood = population.select()  # 2. select
                _mutate(sitting, examiner, mutator, brood)  # 3. mutate
                _evaluate(sitting, examiner)  # 4. evaluate
                sitting.archive()  # 5. archive
        if sitting.status == "completed":  # 7. confirm
            sitting.run = crowned(sitting.store, sitting.run, scoring, workers, sitting.events)


def _mutate(sitting: Sitting, examiner: Examiner, mutator: Mutator, brood: Brood) -> None:
    """A child that was stored before a crash is kept as it is."""
    if any(request.id not in sitting.children for request in brood.requests):
        for child in children_of(brood, mutator, sitting.population):
            if child.id not in sitting.children:
                sitting.keep(child)
                examiner.begin(child)


def _evaluate(sitting: Sitting, examiner: Examiner) -> None:
    for child in examiner.scored(list(sitting.children.values())):
        sitting.keep(child)
    for child in examiner.audited(list(sitting.children.values())):
        sitting.keep_audited(child)
