apiVersion: v2
name: raygate
description: The admission layer for Ray on Kubernetes
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhooks use matchConditions.
kubeVersion: ">=1.28.0-0"
