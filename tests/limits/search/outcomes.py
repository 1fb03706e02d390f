"""Each script here prints one JSON mapping, from its cases' names to what came of them."""

import json

import numpy as np

import qassay

_outcomes = {}


def note(name, outcome):
    _outcomes[name] = outcome


def attempt(name, function, *arguments, **options):
    """Only an expected error is caught, and the kits' own are all `ValueError`s."""
    try:
        function(*arguments, **options)
    except (qassay.QassayError, qassay.Rejected, ValueError) as error:
        note(name, str(error))
    else:
        note(name, "accepted")


def score(name, kind, config, artifact):
    evaluator_type = qassay.load("evaluators", kind)
    evaluator = evaluator_type(qassay.parse(evaluator_type.config_type, config))
    attempt(name, evaluator.score, [artifact], "full", np.random.default_rng(0))


def finish():
    print(json.dumps(_outcomes))
