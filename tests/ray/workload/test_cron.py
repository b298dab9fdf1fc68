import pytest

from webhook.ray.workload.cron import CronError, parse_schedule


@pytest.mark.parametrize(
    "text", ["*/15 0-6 1,15 jan-MAR ?", "@daily", "@every 1h30m", "5/10 * * * 6"]
)
def test_schedules_that_kuberay_takes(text):
    assert parse_schedule(text)


@pytest.mark.parametrize(
    "text", ["", "* * * *", "60 * * * *", "* * * * 7", "*/0 * * * *", "@reboot"]
)
def test_schedules_that_it_refuses(text):
    with pytest.raises(CronError):
        parse_schedule(text)
