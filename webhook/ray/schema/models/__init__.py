"""The ray.io fields, described once. scripts/generate_schema.py turns them into ray.json.

Nothing imports these models at run time, and no user's object passes through them.
"""

from webhook.ray.schema.models.cluster import RayCluster
from webhook.ray.schema.models.job import RayCronJob, RayJob
from webhook.ray.schema.models.service import RayService

RESOURCES = (RayCluster, RayJob, RayService, RayCronJob)
