"""A RayJob, and the RayCronJob that makes one on a schedule."""

from webhook.rules.job import deletion, lifecycle, schedule, submission
from webhook.rules.rule import family

FAMILY = family("RayJob and RayCronJob", deletion, lifecycle, schedule, submission)
