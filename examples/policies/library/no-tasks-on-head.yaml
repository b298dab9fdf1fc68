# yaml-language-server: $schema=../../../docs/policy.schema.json
# A task that exhausts the head's memory takes the whole cluster down.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: no-tasks-on-head
    for: group
    expression: >-
      group.role != 'head' || size.max.pods == 1 ||
      group.spec.?resources.CPU.or(group.spec.?rayStartParams[?'num-cpus']).orValue('') == '0'
    path: rayStartParams.num-cpus
    message: is not 0, so Ray runs tasks on the head
    fix: Set it to "0".
    failing: {}
    passing: {head: {rayStartParams: {num-cpus: "0"}}}
