import operator

import numpy as np
import pyarrow as pa
import pytest

from litatlas.errors import InputError
from litatlas.spark.tasks import exchange_rows, fold


@pytest.mark.parametrize(("senders", "receivers"), [(1, 1), (3, 1), (2, 5)])
def test_rows_reach_their_receivers_in_order(spark, senders, receivers):
    def send(sender):
        numbers = np.arange(sender * 10, sender * 10 + 10)
        return pa.table({"texts": [[str(number)] for number in numbers]}), numbers**2 % receivers

    arrived = exchange_rows(spark, send, lambda to, rows: (to, rows["texts"].to_pylist()), receivers, senders)
    expected = [[[str(n)] for n in range(senders * 10) if n**2 % receivers == to] for to in range(receivers)]
    assert arrived == list(enumerate(expected))


def test_a_receivers_fault_of_the_user_reaches_the_driver_as_such(spark):
    def refuse(*_):
        raise InputError("no good")

    with pytest.raises(InputError, match="no good"):
        exchange_rows(spark, lambda _: (pa.table({"a": [1]}), np.array([1])), refuse, 2)


def test_a_fold_counts_each_task_once(spark):
    assert fold(spark, lambda number: 10**number, operator.add, 5) == 11111
