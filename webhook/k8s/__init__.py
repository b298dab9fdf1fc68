"""What Kubernetes itself says: quantities, names, kinds and a pod's size."""
