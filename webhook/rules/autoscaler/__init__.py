"""What crashes or misleads the autoscaler, which reads the RayCluster by rules of its own."""

from webhook.rules.autoscaler import crashes, scaling
from webhook.rules.rule import family

FAMILY = family("The autoscaler", crashes, scaling)
