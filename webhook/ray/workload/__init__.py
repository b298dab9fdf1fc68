"""What runs on a cluster, and when."""
