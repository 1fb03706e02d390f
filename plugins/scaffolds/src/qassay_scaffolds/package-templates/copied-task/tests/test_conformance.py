import pytest

import qassay.testing


@pytest.mark.parametrize("plugin", qassay.testing.plugins_of("qassay-task-my-name"))
def test_it_conforms(plugin):
    qassay.testing.assert_conforms(plugin)
