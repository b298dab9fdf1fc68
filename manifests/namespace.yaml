apiVersion: v1
kind: Namespace
metadata:
  name: raygate-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
