"""What KubeRay demands of a cluster's spec, in whichever kind embeds it."""
