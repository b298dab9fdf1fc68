"""A RayJob, and the RayCronJob that makes one on a schedule."""
