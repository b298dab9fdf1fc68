# yaml-language-server: $schema=../../../docs/policy.schema.json
# Ray's dashboard runs any code that it is sent, so no Service may expose it.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: head-service-type
    expression: >-
      [cluster.headGroupSpec.?serviceType, cluster.headGroupSpec.?headService.spec.type]
      .all(type, type.orValue('') in ['', 'ClusterIP'])
    path: cluster.headGroupSpec
    message: asks for a Service that is reachable from outside
    fix: Use ClusterIP.
    failing: {head: {headService: {spec: {type: LoadBalancer}}}}
    passing: {head: {serviceType: ClusterIP}}
  - name: serve-service-type
    kinds: [RayService]
    expression: object.spec.?serveService.spec.type.orValue('') in ['', 'ClusterIP']
    path: spec.serveService.spec.type
    message: makes the Service reachable from outside
    fix: Use ClusterIP, behind an Ingress or a Gateway.
    failing: {spec: {serveService: {spec: {type: NodePort}}}}
    passing: {}
