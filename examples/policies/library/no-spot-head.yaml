# yaml-language-server: $schema=../../../docs/policy.schema.json
# A cluster does not outlive its head. These are the labels and taints of GKE, EKS, Karpenter and AKS.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: no-spot-head
    for: group
    expression: >-
      group.role != 'head' || [
        ['cloud.google.com/gke-spot', 'true'], ['eks.amazonaws.com/capacityType', 'SPOT'],
        ['karpenter.sh/capacity-type', 'spot'], ['kubernetes.azure.com/scalesetpriority', 'spot']
      ].all(spot,
        group.pod.spec.?nodeSelector[?spot[0]].orValue('') != spot[1] &&
        !group.pod.spec.?tolerations.orValue([]).exists(t,
          t.?key.orValue('') == spot[0] && t.?value.orValue(spot[1]) == spot[1]))
    path: template.spec
    message: lets the head run on a spot node
    fix: Remove the node selector and the toleration for spot nodes from the head.
    failing: {headPod: {nodeSelector: {karpenter.sh/capacity-type: spot}}}
    passing: {workerPod: {nodeSelector: {karpenter.sh/capacity-type: spot}}}
