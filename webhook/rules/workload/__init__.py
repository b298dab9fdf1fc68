"""What goes wrong once the pods run: the job or the application that they are for."""

from webhook.rules.rule import family
from webhook.rules.workload import demand, ignored, submitter

FAMILY = family("Inside the cluster", demand, ignored, submitter)
