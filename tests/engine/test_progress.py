"""Work under a progress bar can be stopped, and can outrun it."""

import signal
import time

import pytest

from hardtack.engine.progress import Meter, progress_bar


def test_an_interrupt_that_comes_while_garbage_is_collected_still_stops_the_work(request):
    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    # A shell starts a background job with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with pytest.raises(KeyboardInterrupt), progress_bar(1, "Simulating", shown=True):
        Interrupted()
        for _ in range(1000):
            time.sleep(0.01)


def test_a_bar_can_be_drawn_when_more_was_done_than_is_expected():
    with progress_bar(100, "Searching", shown=True) as bar:
        meter = Meter(bar)
        meter.finished(90)
        meter.expect(-50)
        assert "90 of 90 runs" in str(bar)
        meter.finished(30)
        assert "120 of 120 runs" in str(bar)
