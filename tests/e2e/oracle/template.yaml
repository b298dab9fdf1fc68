# A valid template that uses most of a pod's structure, for small edits to start from.
metadata:
  labels: {a: b}
  annotations: {a: b}
spec:
  initContainers:
  - {name: setup, image: a, resources: {requests: {cpu: "1"}}}
  - {name: sidecar, image: a, restartPolicy: Always, startupProbe: {grpc: {port: 80}}}
  containers:
  - name: ray
    image: rayproject/ray:2.52.0
    resources: {limits: {cpu: "2", memory: 4Gi}, requests: {cpu: "1"}, claims: [{name: a}]}
    ports: [{name: a, containerPort: 80}]
    env:
    - {name: A, value: b}
    - {name: B, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
    - {name: C, valueFrom: {secretKeyRef: {name: a, key: b}}}
    - {name: D, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
    envFrom: [{configMapRef: {name: a}}]
    volumeMounts: [{name: a, mountPath: /a}, {name: shared-mem, mountPath: /b}]
    volumeDevices: [{name: data, devicePath: /dev/a}]
    livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: A, value: b}]}}
    readinessProbe: {exec: {command: ["true"]}}
    lifecycle: {preStop: {sleep: {seconds: 1}}}
    resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
    securityContext: {capabilities: {add: [A]}, seccompProfile: {type: RuntimeDefault}}
  - {name: b, image: a, ports: [{containerPort: 81, hostPort: 81}]}
  resourceClaims: [{name: a, resourceClaimName: a}]
  volumes:
  - {name: a, configMap: {name: a, items: [{key: a, path: a}]}}
  - {name: data, persistentVolumeClaim: {claimName: a}}
  - {name: bare}
  - {name: plain}
  - name: projected
    projected:
      sources:
      - secret: {name: a, items: [{key: a, path: a}]}
      - downwardAPI: {items: [{path: b, fieldRef: {fieldPath: metadata.labels}}]}
      - serviceAccountToken: {path: token}
  - name: scratch
    ephemeral:
      volumeClaimTemplate:
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  securityContext: {sysctls: [{name: net.core.somaxconn, value: "1"}]}
  dnsConfig: {nameservers: [10.0.0.1], searches: [a.b]}
  hostAliases: [{ip: 10.0.0.1, hostnames: [a]}]
  nodeSelector: {a: b}
  tolerations: [{key: a, operator: Exists}, {key: a, value: b, effect: NoExecute}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchFields: [{key: metadata.name, operator: In, values: [a]}]}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: a, labelSelector: {matchExpressions: [{key: c, operator: Exists}]}}
