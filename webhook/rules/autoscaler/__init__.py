"""What crashes or misleads the autoscaler, which reads the RayCluster by rules of its own."""
