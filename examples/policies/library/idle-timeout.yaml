# yaml-language-server: $schema=../../../docs/policy.schema.json
# An idle worker goes within 15 minutes.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: idle-timeout
    for: group
    expression: >-
      group.role == 'head' || !cluster.?enableInTreeAutoscaling.orValue(false) ||
      group.spec.?idleTimeoutSeconds.or(cluster.?autoscalerOptions.idleTimeoutSeconds).orValue(60) <= 900
    message: keeps idle workers for more than 15 minutes
    fix: Set idleTimeoutSeconds to at most 900, in the group and in autoscalerOptions.
    failing: {cluster: {enableInTreeAutoscaling: true, autoscalerOptions: {idleTimeoutSeconds: 3600}}}
    passing:
      cluster: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2, idleTimeoutSeconds: 3600}}
      worker: {idleTimeoutSeconds: 300}
