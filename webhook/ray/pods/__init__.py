"""What KubeRay makes of a cluster: pods, Services and RBAC, and their sizes."""
