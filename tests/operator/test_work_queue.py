from concurrent.futures import ThreadPoolExecutor

from collegium_operator.work_queue import WorkQueue


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_many_wakes_make_one_reconcile():
    queue = WorkQueue(0, Clock())
    for key in "aaba":
        queue.add(key)
    assert queue.overdue() == 2
    assert [queue.poll() for _ in range(3)] == ["a", "b", None]


def test_a_wake_during_a_reconcile_waits_for_its_end_and_the_rest_after_it():
    clock = Clock()
    queue = WorkQueue(1, clock)
    queue.add("a")
    assert queue.poll() == "a"
    queue.add("a")
    clock.now = 10
    assert queue.poll() is None
    queue.done("a")
    assert queue.poll() is None
    clock.now = 11
    assert queue.poll() == "a"


def test_a_resync_never_puts_off_a_wake():
    queue = WorkQueue(0, Clock())
    queue.add("a", 30)
    assert queue.poll() is None
    queue.add("a")
    queue.add("a", 30)
    assert queue.poll() == "a"


def test_a_waiting_worker_gets_a_key_when_it_falls_due():
    queue = WorkQueue(0)
    with ThreadPoolExecutor() as pool:
        taken = pool.submit(queue.take)
        queue.add("a", 0.01)
        assert taken.result() == "a"
