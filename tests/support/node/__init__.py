"""A small Kubernetes node for tests, which runs a pod's containers as local processes.

Every image is this Python environment. It needs namespaces of its own: see `isolation`.
"""
